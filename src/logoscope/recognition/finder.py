"""Where in a picture there may be logos, of any brand."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import clip, iou, suppress
from logoscope.media.crops import resize
from logoscope.runtime.session import WEIGHTS, Session

DETAIL = 512  # Pictures up to this size are searched as they are; larger ones at the geometric mean of the two.
MAX_SIDE = 2048
_OVERVIEW = 224  # The network learnt logos up to about this size, so one look takes in the whole picture at it.
_WIDEST_STEP = 4.5
_MIN_SCORE = 0.06
_MIN_SIDE = 4
_OVERLAP = 0.6
_BOXES_AT_DETAIL = 32


def look_sides(long_side: int, detail: int) -> list[int]:
    """The longer sides at which a picture is looked at, largest first."""
    finest = min(max(long_side, _OVERVIEW), math.sqrt(long_side * detail) if long_side > detail else detail, MAX_SIDE)
    if finest < 1.3 * _OVERVIEW:
        return [_OVERVIEW]
    steps = math.ceil(math.log(finest / _OVERVIEW, _WIDEST_STEP))
    return [round(side) for side in np.geomspace(finest, _OVERVIEW, steps + 1)]


def network_size(width: int, height: int, long_side: int) -> tuple[int, int]:
    """The nearest size that the network takes. Steps are coarse because each new size costs the runtime a set-up."""
    step, scale = 32 if long_side <= _OVERVIEW else 64, long_side / max(width, height)
    return max(1, round(width * scale / step)) * step, max(1, round(height * scale / step)) * step


class Finder:
    def __init__(self, path: Path = WEIGHTS / "finder.onnx") -> None:
        self._session = Session(path)
        self.digest = self._session.digest

    def propose(self, pixels: Pixels, full_side: int | None = None, detail: int = DETAIL) -> tuple[Boxes, Floats]:
        """Boxes in `pixels` and their scores, best first. `full_side` is the longer side before any reduction."""
        height, width = pixels.shape[:2]
        sides = look_sides(full_side or max(width, height), detail)
        limit = round(_BOXES_AT_DETAIL * max(1, sides[0] / DETAIL))
        found = []
        for side in sides:
            size = network_size(width, height, side)
            pixels = resize(pixels, *size)
            (boxes,), (scores,) = self._session.run(pixels[None])
            likely = scores > _MIN_SCORE
            found.append((boxes[likely] * np.tile(np.float32([width / size[0], height / size[1]]), 2), scores[likely]))
        boxes, scores = (np.concatenate(column) for column in zip(*found, strict=True))
        boxes = clip(boxes, width, height)
        best = np.argsort(-scores, kind="stable")[: 8 * limit]
        best = best[(boxes[best, 2:] - boxes[best, :2]).min(axis=1) >= _MIN_SIDE]
        best = best[suppress(iou(boxes[best], boxes[best]) > _OVERLAP, scores[best], limit)]
        return boxes[best], scores[best]


@cache
def shipped_finder() -> Finder:
    return Finder()
