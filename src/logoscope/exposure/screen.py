"""How much of the screen some boxes cover, and where."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.detections import Detection, Result

HEAT_ROWS, HEAT_COLUMNS = 54, 96
_ZONES = (
    ("top left", "top centre", "top right"),
    ("centre left", "centre", "centre right"),
    ("bottom left", "bottom centre", "bottom right"),
)

Box = tuple[float, float, float, float]  # here as shares of the screen's width and height


def covered_share(boxes: Sequence[Box]) -> float:
    """The area of the union of some boxes."""
    edges = sorted({x for box in boxes for x in (box[0], box[2])})
    total = 0.0
    for left, right in pairwise(edges):
        reached = 0.0
        for top, bottom in sorted((box[1], box[3]) for box in boxes if box[0] <= left and right <= box[2]):
            total += (right - left) * max(bottom - max(top, reached), 0)
            reached = max(reached, bottom)
    return total


def on_screen(found: Detection, frame: Result) -> Box:
    sides = (frame.width, frame.height) * 2
    left, top, right, bottom = (min(max(edge / side, 0.0), 1.0) for edge, side in zip(found.box, sides, strict=True))
    return left, top, right, bottom


def zone_of(box: Box) -> str:
    return _ZONES[min(int(1.5 * (box[1] + box[3])), 2)][min(int(1.5 * (box[0] + box[2])), 2)]


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def area_shares(boxes: Sequence[Box]) -> list[float]:
    """They add up to 1."""
    total = sum(map(area, boxes))
    return [area(box) / total if total else 1 / len(boxes) for box in boxes]


def off_centre(box: Box) -> float:
    """Of its centre: 0 in the middle of the screen, 1 in a corner."""
    return math.hypot(box[0] + box[2] - 1, box[1] + box[3] - 1) / math.sqrt(2)


def empty_heat() -> Floats:
    return np.zeros((HEAT_ROWS, HEAT_COLUMNS), np.float32)


def covered_cells(boxes: Sequence[Box]) -> Floats:
    cells = empty_heat()
    for left, top, right, bottom in boxes:
        rows = slice(int(top * HEAT_ROWS), math.ceil(bottom * HEAT_ROWS))
        cells[rows, int(left * HEAT_COLUMNS) : math.ceil(right * HEAT_COLUMNS)] = 1
    return cells
