"""Random draws that the parts of a scene share. Everything follows from the generator that is passed in."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TypeAlias, TypeVar

import cv2
import numpy as np

from logoscope.core.arrays import Floats

Rng: TypeAlias = np.random.Generator
Item = TypeVar("Item")

LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_GRAIN_SIDE = 768


def pick(rng: Rng, items: Sequence[Item]) -> Item:
    return items[int(rng.integers(len(items)))]


def log_uniform(rng: Rng, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def colour(rng: Rng) -> Floats:
    """An RGB colour as products have them: often near black or white, otherwise of any hue."""
    draw = rng.random()
    if draw < 0.25:
        rgb = rng.uniform(5, 50) + rng.normal(0, 5, 3)
    elif draw < 0.5:
        rgb = rng.uniform(210, 255) + rng.normal(0, 5, 3)
    elif draw < 0.62:
        rgb = rng.uniform(50, 210) + rng.normal(0, 10, 3)
    else:
        rgb = rng.beta(0.7, 0.8, 3) * 255
    return rgb.clip(0, 255).astype(np.float32)


def contrasting(rng: Rng, ground: Floats, gap: float) -> Floats:
    """A colour whose brightness differs from `ground` by at least `gap` (at most 127)."""
    for _ in range(8):
        drawn = colour(rng)
        if abs((drawn - ground) @ LUMA) >= gap:
            return drawn
    return np.full(3, 255 if ground @ LUMA < 128 else 0, np.float32)


def smooth_noise(rng: Rng, height: int, width: int, rows: int, columns: int) -> Floats:
    """A smooth field of about unit spread, with `rows` × `columns` bumps."""
    return cv2.resize(rng.standard_normal((rows, columns), np.float32), (width, height), interpolation=cv2.INTER_CUBIC)


@cache
def _grain_sheet() -> Floats:
    return np.random.default_rng(0).standard_normal((_GRAIN_SIDE, _GRAIN_SIDE), np.float32)


def grain(rng: Rng, height: int, width: int) -> Floats:
    """White noise of unit spread, cut from one sheet because drawing it anew costs more than the rest of a scene."""
    sheet = _grain_sheet()
    if max(height, width) >= _GRAIN_SIDE:
        sheet = np.tile(sheet, (height // _GRAIN_SIDE + 2, width // _GRAIN_SIDE + 2))
    top, left = rng.integers(sheet.shape[0] - height), rng.integers(sheet.shape[1] - width)
    return sheet[top : top + height, left : left + width]


def waves(rng: Rng, height: int, width: int, period: float) -> Floats:
    """Parallel waves between -1 and 1, in a random direction."""
    angle, step = rng.uniform(0, math.pi), 2 * math.pi / period
    across = np.arange(width, dtype=np.float32) * (step * math.cos(angle))
    down = np.arange(height, dtype=np.float32) * (step * math.sin(angle))
    return np.sin(across + down[:, None])
