"""Geometry of axis-aligned boxes, all as x0, y0, x1, y1."""

import numpy as np
from numpy.typing import ArrayLike

from logoscope.core.arrays import Boxes, Floats, Indices, Pixels


def as_boxes(boxes: ArrayLike) -> Boxes:
    """A (count, 4) array, also for an empty list or a single box."""
    return np.asarray(boxes, np.float32).reshape(-1, 4)


def area(boxes: Boxes) -> Floats:
    sizes = np.maximum(boxes[:, 2:] - boxes[:, :2], 0)
    return sizes[:, 0] * sizes[:, 1]


def log_aspect(boxes: Boxes) -> Floats:
    """The logarithm of width over height."""
    return np.log((boxes[:, 2] - boxes[:, 0]) / (boxes[:, 3] - boxes[:, 1]))


def clip(boxes: Boxes, width: float, height: float) -> Boxes:
    return np.clip(boxes, 0, np.array([width, height, width, height], boxes.dtype))


def with_margin(boxes: Boxes, share: float) -> Boxes:
    """Larger on each side by a share of the square root of their area."""
    return boxes + np.sqrt(area(boxes))[:, None] * share * np.array([-1, -1, 1, 1], np.float32)


def hull(boxes: Boxes) -> Boxes:
    """The one box, of shape (4,), around them all."""
    return np.concatenate([boxes[:, :2].min(axis=0), boxes[:, 2:].max(axis=0)])


def intersection(first: Boxes, second: Boxes) -> Floats:
    """The shared area of every pair."""
    width = np.minimum(first[:, None, 2], second[:, 2]) - np.maximum(first[:, None, 0], second[:, 0])
    height = np.minimum(first[:, None, 3], second[:, 3]) - np.maximum(first[:, None, 1], second[:, 1])
    return np.maximum(width, 0) * np.maximum(height, 0)


def iou(first: Boxes, second: Boxes) -> Floats:
    """Intersection over union of every pair."""
    shared = intersection(first, second)
    return shared / np.maximum(area(first)[:, None] + area(second) - shared, 1e-9)


def containment(first: Boxes, second: Boxes) -> Floats:
    """Intersection over the smaller area of every pair: 1 where one box lies inside the other."""
    return intersection(first, second) / np.maximum(np.minimum(area(first)[:, None], area(second)), 1e-9)


def suppress(clashes: Indices, scores: Floats, limit: int | None = None) -> Indices:
    """Greedy suppression: indices, best first, of the items that clash with no better one that was kept."""
    dropped = np.zeros(len(scores), bool)
    kept: list[int] = []
    for index in np.argsort(-scores, kind="stable").tolist():
        if len(kept) == limit:
            break
        if not dropped[index]:
            kept.append(index)
            dropped |= clashes[index]
    return np.array(kept, np.intp)


def mask_box(mask: Pixels) -> tuple[int, int, int, int] | None:
    """The tight box around a mask's non-zero pixels, or None where it has none."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not len(rows):
        return None
    return int(columns[0]), int(rows[0]), int(columns[-1]) + 1, int(rows[-1]) + 1
