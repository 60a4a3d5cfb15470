"""The shapes that ornaments are drawn with."""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.generator.named.thorns import Blade, blade_polygons


class Stroke(NamedTuple):
    """A polygon that is painted over those before it."""

    points: Floats
    inked: bool = True


Strokes: TypeAlias = Iterator[Stroke]


def rays(count: int, turn: float = 0) -> Floats:
    """Unit vectors, the first upwards."""
    angles = 2 * np.pi * (np.arange(count) + turn) / count
    return np.column_stack([np.sin(angles), np.cos(angles)])


def disc(radius: float, y: float = 0, inked: bool = True) -> Stroke:
    return oval(0, y, radius, radius, inked)


def oval(x: float, y: float, across: float, up: float, inked: bool = True) -> Stroke:
    return Stroke(rays(96) * (across, up) + (x, y), inked)


def ring(radius: float, width: float) -> Strokes:
    yield from (disc(radius), disc(radius - width, inked=False))


def bar(start: Floats, end: Floats, width: float, inked: bool = True) -> Stroke:
    aside = (end - start)[::-1] * (-1, 1) * width / 2 / np.hypot(*(end - start))
    return Stroke(np.array([start + aside, end + aside, end - aside, start - aside]), inked)


def mirrored(*half: tuple[float, float], inked: bool = True) -> Stroke:
    """One shape, from the points of its right half."""
    return Stroke(np.vstack([half, np.multiply(half[::-1], (-1, 1))]), inked)


def paired(points: Floats, inked: bool = True) -> Strokes:
    yield from (Stroke(np.multiply(points, (side, 1)), inked) for side in (1, -1))


def blades(*right: Blade) -> Strokes:
    for polygon in blade_polygons(right):
        yield from paired(polygon)


def blade(root: tuple[float, float], angle: float, tip: tuple[float, float], width: float, twigs: float = 0) -> Blade:
    """`angle` is in degrees from upwards."""
    heading = np.array([np.sin(np.radians(angle)), np.cos(np.radians(angle))])
    return Blade(np.array(root), heading, np.array(tip), width, 0.03, twigs)


def spark(reach: float, y: float = 0, inked: bool = True) -> Stroke:
    return Stroke(rays(64) ** 3 * (0.72 * reach, reach) + (0, y), inked)
