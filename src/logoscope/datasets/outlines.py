"""The upright box around the shapes that labelling tools draw. Angles are in degrees, clockwise on the screen."""

import math
from collections.abc import Sequence

from logoscope.datasets.frames import Corners


def around_points(values: Sequence[float]) -> Corners:
    """`values` are x, y, x, y and so on."""
    if not values or len(values) % 2:
        raise ValueError("its points are not pairs of numbers")
    return min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2])


def centred(x: float, y: float, width: float, height: float) -> Corners:
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


def around_turned(corners: Corners, angle: float, pivot: tuple[float, float] | None = None) -> Corners:
    """A rectangle that is turned about `pivot`, by default its centre."""
    if not angle:
        return corners
    left, top, right, bottom = corners
    x, y = pivot or ((left + right) / 2, (top + bottom) / 2)
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    offsets = [(across - x, down - y) for across in (left, right) for down in (top, bottom)]
    return around_points([value for dx, dy in offsets for value in (x + dx * cos - dy * sin, y + dx * sin + dy * cos)])


def around_ellipse(x: float, y: float, radius_x: float, radius_y: float, angle: float = 0) -> Corners:
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return centred(x, y, 2 * math.hypot(radius_x * cos, radius_y * sin), 2 * math.hypot(radius_x * sin, radius_y * cos))
