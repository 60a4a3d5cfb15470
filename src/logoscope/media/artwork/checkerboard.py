"""Removing the grey squares that stand for transparency in an editor, where a download has them baked in."""

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.media.artwork.matting import NOISE, lift

_MOST_CONTRAST = 100  # Black and white squares are a flag, and so a logo.
_FEWEST_SQUARES = 6  # along a side


def _is_grey(rgb: Pixels) -> Pixels:
    return np.ptp(rgb, axis=-1) <= 2 * NOISE


def _two_greys(rgb: Pixels) -> tuple[float, float] | None:
    """The dark and the light level, if the border is made of two."""
    border = np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]])
    levels = border[_is_grey(border)].mean(axis=1)
    if len(levels) < 0.6 * len(border):
        return None
    dark, light = np.percentile(levels, [25, 75]).tolist()
    on_either = np.minimum(np.abs(levels - dark), np.abs(levels - light)) <= (light - dark) / 4
    return (dark, light) if NOISE / 2 < light - dark <= _MOST_CONTRAST and on_either.mean() > 0.6 else None


def _square_side(signs: Floats) -> float | None:
    """Of a row of squares, given as 1 and -1; None unless they are even."""
    runs = np.diff(np.flatnonzero(np.diff(signs)))
    side = float(np.median(runs)) if len(runs) >= _FEWEST_SQUARES - 2 else 0
    return side if side >= 3 and np.mean(np.abs(runs - side) <= 1 + side / 8) > 0.8 else None


def without_checkerboard(rgb: Pixels) -> Pixels | None:
    """RGBA of what lies on the squares; None where there are none."""
    if (greys := _two_greys(rgb)) is None:
        return None
    middle, swing = sum(greys) / 2, (greys[1] - greys[0]) / 2
    shade = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32) - np.float32(middle)
    could_be_ground = _is_grey(rgb) & (np.abs(shade) <= swing + NOISE)
    seen = np.sign(shade) * could_be_ground

    # The pattern is a row's signs times a column's, whatever the squares' size. Each is voted on by the other.
    across = seen[np.abs(np.diff(seen, axis=1)).sum(axis=1).argmax()]
    down = np.where(seen @ across >= 0, np.float32(1), np.float32(-1))
    across = np.where(down @ seen >= 0, np.float32(1), np.float32(-1))
    width, height = _square_side(across), _square_side(down)
    if width is None or height is None or abs(width - height) > 1 + width / 8:
        return None

    # White ink hides on the light squares, but shows on the dark ones around them.
    wrong = (could_be_ground & (shade * np.outer(down, across) < -swing / 2)).view(np.uint8)
    wrong = cv2.morphologyEx(wrong, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
    reach = np.ones((int(width) // 2 * 2 + 3,) * 2, np.uint8)
    closed = cv2.morphologyEx(wrong | ~could_be_ground, cv2.MORPH_CLOSE, reach) > 0
    solid = closed & (cv2.dilate(wrong, reach, iterations=2) > 0)
    ground = np.full(3, round(middle), np.uint8)
    logo = lift(np.where(could_be_ground[..., None], ground, rgb), ground)
    logo[solid, :3], logo[solid, 3] = rgb[solid], 255
    return logo
