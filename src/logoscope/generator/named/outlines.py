"""A field's zero level, as pixels and as curves."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from contourpy import contour_generator

from logoscope.core.arrays import Floats, Pixels
from logoscope.generator.ink import FILL
from logoscope.generator.tracing import TRACED_SIDE, filled_path

_SPECK = 0.7  # the area, in cells, of the least island or hole that is kept
_TOLERANCE = 0.5  # how far the SVG's polygon may lie from the outline, in its own units
_SHIFT = 4  # OpenCV draws at so many binary places.


def _zero_level(distances: Floats, zoom: int) -> list[Floats]:
    rimmed = cv2.copyMakeBorder(distances, 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=-1)
    found = contour_generator(z=rimmed, line_type="Separate", corner_mask=False).lines(0)
    lines = [np.asarray(line[:-1], np.float32) for line in found]
    return [line for line in lines if cv2.contourArea(line) > _SPECK * zoom**2] or lines


class Outline(NamedTuple):
    """Closed lines within a unit square, with the logo in its middle."""

    lines: Sequence[Floats]

    @classmethod
    def of_layers(cls, layers: Sequence[Floats], zoom: int) -> list["Outline"]:
        """Of distances on one grid, with `zoom` pixels to a cell. They are framed together."""
        traced = [_zero_level(distances, zoom) for distances in layers]
        points = np.concatenate([line for lines in traced for line in lines])
        low, high = points.min(axis=0), points.max(axis=0)
        scale = np.float32(FILL / (high - low).max())
        return [cls([(line - (low + high) / 2) * scale + 0.5 for line in lines]) for lines in traced]

    def _polygons(self, side: int, tolerance: float) -> list[Floats]:
        return [cv2.approxPolyDP(line * side, tolerance, True)[:, 0] for line in self.lines]

    def mask(self, size: int) -> Pixels:
        """Filled on a finer grid and averaged down, which anti-aliases it."""
        zoom = min(max(4096 // size, 2), 16)
        polygons = self._polygons(size * zoom, 0.25)
        top = int(min(min(one[:, 1].min(), size * zoom - one[:, 1].max()) for one in polygons)) // zoom
        fine = np.zeros(((size - 2 * top) * zoom, size * zoom), np.uint8)
        points = [((polygon - (0.5, top * zoom + 0.5)) * 2**_SHIFT).round().astype(np.int32) for polygon in polygons]
        cv2.fillPoly(fine, points, 255, shift=_SHIFT)
        return np.pad(cv2.resize(fine, (size, size - 2 * top), interpolation=cv2.INTER_AREA), ((top, top), (0, 0)))

    def path(self, colour: Sequence[int]) -> str:
        return filled_path(self._polygons(TRACED_SIDE, _TOLERANCE), colour, rounding=6)
