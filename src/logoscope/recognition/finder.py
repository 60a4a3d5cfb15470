"""Where in a picture there may be logos, of any brand."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area, as_boxes, clip, iou, mask_box, suppress
from logoscope.media.crops import resize
from logoscope.media.matting import NOISE, distance
from logoscope.runtime.session import WEIGHTS, Session

DETAIL = 512  # Pictures up to this size are searched as they are; larger ones at the geometric mean of the two.
MAX_SIDE = 2048
_OVERVIEW = 192  # One look takes in the whole picture at this size, for the largest logos.
_LARGEST = 150  # In the closer looks, boxes over this size are left to a wider one, which sees them whole.
_WIDEST_STEP = 5
_MIN_SCORE = 0.12
_CONTENT_SCORE = 0.3
_MIN_SIDE = 4
_OVERLAP = 0.6
_BOXES_AT_DETAIL = 32  # Larger looks get more, by their area.
_MOST_BOXES = 128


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


def _content(pixels: Pixels) -> Boxes:
    """The picture less any plain border, in fractions of its size: the picture may be a logo and nothing else."""
    rows, columns = pixels.shape[:2]
    box = mask_box(distance(pixels, pixels[0, 0]) > 2 * NOISE) or (0, 0, 0, 0)
    return as_boxes(box) / as_boxes([columns, rows] * 2)


def _merged(boxes: Boxes, scores: Floats, limit: int) -> tuple[Boxes, Floats]:
    """The best boxes, each averaged with those that it suppresses, which places it better."""
    overlaps = iou(boxes, boxes)
    kept = suppress(overlaps > _OVERLAP, scores, limit)
    votes = np.where(overlaps[kept] > _OVERLAP, overlaps[kept] * scores**2, 0)
    return votes @ boxes / votes.sum(axis=1, keepdims=True), scores[kept]


class Finder:
    def __init__(self, path: Path = WEIGHTS / "finder.onnx") -> None:
        self._session = Session(path)
        self.digest = self._session.digest

    def propose(self, pixels: Pixels, full_side: int | None = None, detail: int = DETAIL) -> tuple[Boxes, Floats]:
        """Boxes in `pixels` and their scores, best first. `full_side` is the longer side before any reduction."""
        height, width = pixels.shape[:2]
        sides = look_sides(full_side or max(width, height), detail)
        limit = min(round(_BOXES_AT_DETAIL * max(1, sides[0] / DETAIL) ** 2), _MOST_BOXES)
        found = []
        for side in sides:
            size = network_size(width, height, side)
            pixels = resize(pixels, *size)
            (boxes,), (scores,) = self._session.run(pixels[None])
            likely = (scores > _MIN_SCORE) & ((area(boxes) < _LARGEST**2) | (side == _OVERVIEW))
            found.append((boxes[likely] * as_boxes([width / size[0], height / size[1]] * 2), scores[likely]))
        found.append((_content(pixels) * as_boxes([width, height] * 2), np.full(1, _CONTENT_SCORE, np.float32)))
        boxes, scores = (np.concatenate(column) for column in zip(*found, strict=True))
        boxes = clip(boxes, width, height)
        best = np.argsort(-scores, kind="stable")[: 8 * limit]
        best = best[(boxes[best, 2:] - boxes[best, :2]).min(axis=1) >= _MIN_SIDE]
        return _merged(boxes[best], scores[best], limit)


@cache
def shipped_finder() -> Finder:
    return Finder()
