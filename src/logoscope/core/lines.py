"""Geometry of lines of lettering, each as x0, y0, x1, y1 of its centre line's ends, and its height."""

import numpy as np
from numpy.typing import ArrayLike

from logoscope.core.arrays import Boxes, Floats, Lines


def as_lines(lines: ArrayLike) -> Lines:
    """A (count, 5) array, also for an empty list or a single line."""
    return np.asarray(lines, np.float32).reshape(-1, 5)


def lengths(lines: Lines) -> Floats:
    return np.maximum(np.hypot(lines[:, 2] - lines[:, 0], lines[:, 3] - lines[:, 1]), 1e-3)


def directions(lines: Lines) -> Floats:
    """Unit vectors from each line's start to its end."""
    return (lines[:, 2:4] - lines[:, :2]) / lengths(lines)[:, None]


def normals(lines: Lines) -> Floats:
    """Unit vectors from the top of the letters to their foot."""
    return directions(lines)[:, ::-1] * np.array([-1, 1], np.float32)


def line_boxes(lines: Lines) -> Boxes:
    reach = np.abs(normals(lines)) * lines[:, 4:] / 2
    starts, ends = lines[:, :2], lines[:, 2:4]
    return np.concatenate([np.minimum(starts, ends) - reach, np.maximum(starts, ends) + reach], axis=1)


def stretches(lines: Lines, starts: ArrayLike, ends: ArrayLike) -> Lines:
    """The part of each line between two shares of its length, which may lie beyond its ends or in reverse order."""
    along = lines[:, 2:4] - lines[:, :2]
    points = (lines[:, :2] + along * np.reshape(share, (-1, 1)) for share in (starts, ends))
    return as_lines(np.column_stack([*points, lines[:, 4]]))


def moved(lines: Lines, scale: ArrayLike = 1, shift: ArrayLike = 0) -> Lines:
    """In a picture that is scaled, by one factor or one for each axis, and then shifted."""
    scale_xy, shift_xy = np.broadcast_to(scale, 2), np.broadcast_to(shift, 2)
    placed = as_lines(np.column_stack([lines[:, :4] * np.tile(scale_xy, 2) + np.tile(shift_xy, 2), lines[:, 4]]))
    placed[:, 4] *= scale_xy.prod() * lengths(lines) / lengths(placed)
    return placed
