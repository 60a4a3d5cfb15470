"""Copies of the photos with their hits drawn on."""

from logoscope.core.arrays import Pixels
from logoscope.core.detections import DEFAULT_MIN_SCORE, Detection, Result
from logoscope.core.written import Written
from logoscope.media.crops import shrink
from logoscope.media.drawing import draw_detections, write_picture
from logoscope.media.photos import Photo
from logoscope.search.folder.pictures import hit_name

LONG_SIDE = 1600
_DRAWN_FROM = DEFAULT_MIN_SCORE / 10  # A run that keeps everything would otherwise bury each photo in boxes.


def _drawn(result: Result) -> list[Detection]:
    return [found for found in result.detections if found.score >= _DRAWN_FROM]


def hit_picture(result: Result, photo: Photo) -> Pixels:
    pixels = shrink(photo.pixels, LONG_SIDE)
    return draw_detections(pixels, _drawn(result), pixels.shape[1] / photo.width)


def write_hit_picture(written: Written, result: Result, photo: Photo) -> None:
    """Nothing for a photo without hits."""
    if _drawn(result):
        write_picture(written.claim(hit_name(result.source)), hit_picture(result, photo), quality=85)
