"""A video of one brand's appearances, one after another."""

from bisect import bisect_right
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.exposure.appearances import Appearance
from logoscope.exposure.findings import Findings
from logoscope.exposure.spans import ROUNDING
from logoscope.media.crops import resize
from logoscope.media.drawing import brand_colour, draw_caption
from logoscope.media.video import Frame
from logoscope.media.video.annotation import ENCODING, LONG_SIDE, boxes_between
from logoscope.media.video.decoding import clock
from logoscope.media.video.seeking import frames_within
from logoscope.media.video.writing import writing_video


def _outlined(frame: Frame, appearance: Appearance) -> Pixels:
    photo, sampled = frame.photo(LONG_SIDE), appearance.frames
    index = max(bisect_right(sampled, frame.time + ROUNDING, key=lambda one: one.time or 0) - 1, 0)
    before, *after = sampled[index : index + 2]
    pixels = photo.pixels.copy()
    for found in boxes_between(before, after[0], frame.time) if after else before.detections:
        left, top, right, bottom = (round(edge * pixels.shape[1] / photo.width) for edge in found.box)
        cv2.rectangle(pixels, (left - 3, top - 3), (right + 3, bottom + 3), brand_colour(appearance.brand), 2)
    return pixels


def _fitted(pixels: Pixels, width: int, height: int) -> Pixels:
    """With black bars where its shape differs."""
    if pixels.shape[:2] == (height, width):
        return pixels
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    across, down = (max(round(side * scale), 1) for side in pixels.shape[1::-1])
    canvas, x, y = np.zeros((height, width, 3), np.uint8), (width - across) // 2, (height - down) // 2
    canvas[y : y + down, x : x + across] = resize(pixels, across, down)
    return canvas


def write_reel(path: Path, findings: Findings, brand: str) -> None:
    """H.264 without sound, with the brand's logos outlined and each frame's time. The brand must have been seen."""
    shown = ([one for one in video.appearances if one.brand == brand] for video in findings.videos.values())
    try:
        _write(path, findings, [(findings.originals.path(own[0].best.picture), own) for own in shown if own])
    except UnreadableFileError as error:
        raise LogoscopeError(f"the reel of {brand} needs {error.source}, but {error.cause}") from error


def _write(path: Path, findings: Findings, videos: Sequence[tuple[Path, Sequence[Appearance]]]) -> None:
    largest = max((own[0].best.picture for _, own in videos), key=lambda frame: frame.width * frame.height)
    scale = min(1.0, LONG_SIDE / max(largest.width, largest.height))
    width, height = (max(round(side * scale), 1) for side in (largest.width, largest.height))
    names, played = findings.video_names(), 0.0
    with writing_video(path, width, height, options=ENCODING) as writer:
        for file, own in videos:
            with closing(frames_within(file, [(one.start, one.end) for one in own])) as frames:
                for index, frame in frames:
                    one = own[index]
                    pixels = _fitted(_outlined(frame, one), width, height)
                    draw_caption(pixels, [one.brand, names[one.source], clock(int(frame.time))[:-2]])
                    seconds = min(frame.end, one.end) - max(frame.time, one.start)
                    writer.write(pixels, played, played + seconds)
                    played += seconds
