"""Shapes that are no one's logo. A reference is tested against them, and so is every match."""

from functools import cache

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.boxes import as_boxes
from logoscope.recognition.describe.embedder import Embedder

_SIDE = 96
_AROUND = np.linspace(0, 2 * np.pi, 96, endpoint=False)


def _rounded(power: float) -> Floats:
    ring = np.column_stack([np.cos(_AROUND), np.sin(_AROUND)])
    return ring / np.linalg.norm(ring, power, axis=1, keepdims=True)


_OUTLINES = {
    "disc": _rounded(2),
    "rounded plate": _rounded(5),
    "rectangle": _rounded(60),
    "diamond": _rounded(1),
    "triangle": np.array([[0, -1], [1, 1], [-1, 1]]),
    "shield": np.array([[-1, -1], [1, -1], [0.95, 0.1], [0.6, 0.65], [0, 1], [-0.6, 0.65], [-0.95, 0.1]]),
}
NAMES = [name for name in _OUTLINES for _ in range(4)]


def _drawings(outline: Floats) -> list[Pixels]:
    """Filled and open, light on dark and dark on light."""
    points = [((outline * 0.47 + 0.5) * _SIDE).astype(np.int32)]
    filled = cv2.fillPoly(np.zeros((_SIDE, _SIDE, 3), np.uint8), points, (255, 255, 255), cv2.LINE_AA)
    drawn = cv2.polylines(np.zeros_like(filled), points, True, (255, 255, 255), 4, cv2.LINE_AA)
    return [filled, 255 - filled, drawn, 255 - drawn]


@cache
def plain_shapes(embedder: Embedder) -> Floats:
    """An embedding for each of `NAMES`."""
    whole = as_boxes([0, 0, _SIDE, _SIDE])
    crops = [embedder.cut(drawing, whole) for outline in _OUTLINES.values() for drawing in _drawings(outline)]
    return embedder.embed(np.concatenate(crops))[0]
