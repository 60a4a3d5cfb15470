"""Close-ups of logos, kept in the run's folder so that a report needs no video."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Mapping

import cv2

from logoscope.core.detections import Detection
from logoscope.core.files import atomic_path
from logoscope.core.written import Written
from logoscope.media.crops import resize
from logoscope.media.drawing import encode_picture
from logoscope.media.photos import Photo
from logoscope.search.folder.pictures import thumbnails_name

_SURROUNDINGS = 2.2  # a close-up is this many times as wide or as high as its box
_OUTLINE = (255, 214, 10)
_REFRESH_SECONDS = 20.0


def close_up(photo: Photo, found: Detection, size: tuple[int, int] = (288, 162)) -> bytes:
    """A JPEG, at most `size` wide and high, of an outlined box with some of its surroundings."""
    rows, columns = photo.pixels.shape[:2]
    left, top, right, bottom = (edge * columns / photo.width for edge in found.box)
    step = max(_SURROUNDINGS * (right - left) / size[0], _SURROUNDINGS * (bottom - top) / size[1], 0.5)
    width, height = min(round(size[0] * step), columns), min(round(size[1] * step), rows)
    x = min(max(round((left + right - width) / 2), 0), columns - width)
    y = min(max(round((top + bottom - height) / 2), 0), rows - height)
    zoom = min(size[0] / width, size[1] / height)
    pixels = resize(photo.pixels[y : y + height, x : x + width], math.ceil(width * zoom), math.ceil(height * zoom))
    first = round((left - x) * zoom) - 3, round((top - y) * zoom) - 3
    last = round((right - x) * zoom) + 3, round((bottom - y) * zoom) + 3
    cv2.rectangle(pixels, first, last, (0, 0, 0), 3)  # so that the outline also shows on yellow and white
    return encode_picture(cv2.rectangle(pixels, first, last, _OUTLINE, 2), quality=75)


def thumbnail_name(time: float, found: Detection) -> str:
    """Only some detections have a file of this name in their video's folder of thumbnails."""
    return f"{round(time * 1000)}-{found.track}.jpg"


class ThumbnailKeeper:
    """Stores a close-up where an appearance would begin at any likely threshold, and now and then during a long one."""

    def __init__(self, written: Written, source: str, min_score: float) -> None:
        self._written, self._folder = written, thumbnails_name(source)
        self._thresholds = sorted({min_score, *(tenths / 10 for tenths in range(2, 10)), 0.95})
        self._shown: dict[str, tuple[int, float]] = {}  # for each brand: thresholds passed, and the last time stored

    def offer(self, time: float, tracked: Iterable[Detection], close_ups: Mapping[tuple[float, ...], bytes]) -> None:
        """Takes a frame's detections, best first. Bridged ones have no close-up."""
        shown: dict[str, tuple[int, float]] = {}
        for found in tracked:
            passed = bisect_right(self._thresholds, found.score)
            passed_before, stored_at = self._shown.get(found.brand, (0, -math.inf))
            due = passed > passed_before or (passed and time - stored_at >= _REFRESH_SECONDS)
            if found.brand in shown or (due and found.box not in close_ups):
                continue
            if due:
                with atomic_path(self._written.claim(f"{self._folder}/{thumbnail_name(time, found)}")) as partial:
                    partial.write_bytes(close_ups[found.box])
            shown[found.brand] = passed, time if due else stored_at
        self._shown = shown
