"""How a logo is made on a surface: printed, stitched, embossed, cast in metal or raised as a sign."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from logoscope.core.arrays import Floats
from logoscope.synthesis.chance import LUMA, Rng, contrasting, grain, log_uniform, pick, smooth_noise, waves
from logoscope.synthesis.paint import blur, flat, mean_colour, over, shifted, spread
from logoscope.synthesis.warp import Warped

# A finish takes the ground, the paint and the paint's alpha, and the size in pixels of a fine detail such as an edge.
Finish = Callable[[Floats, Floats, Floats, float, Rng], Floats]

_MEAN_OF_CHANNELS = np.full((1, 3), 1 / 3, np.float32)


def _relief(alpha: Floats, detail: float, rng: Rng) -> Floats:
    """Light and shade, about -1 to 1, on the edges of a raised shape."""
    height, angle = blur(alpha, detail * 0.7), rng.uniform(0, 2 * math.pi)
    return (shifted(height, detail * math.cos(angle), detail * math.sin(angle)) - height) * 2


def overlay(ground: Floats, paint: Floats, alpha: Floats, detail: float, rng: Rng) -> Floats:
    """Graphics laid on the picture, as in an advert or a broadcast."""
    return over(ground, paint, alpha)


def printed(ground: Floats, paint: Floats, alpha: Floats, detail: float, rng: Rng) -> Floats:
    """Ink that takes the surface's light and texture, and may be worn."""
    grey = cv2.cvtColor(ground, cv2.COLOR_RGB2GRAY) + 40
    light = np.clip(grey / float(grey.mean()), 0.5, 1.4) ** rng.uniform(0.3, 1)
    if rng.random() < 0.15:
        alpha = alpha * np.clip(blur(grain(rng, *alpha.shape), detail * 0.4) * 2 + rng.uniform(0.9, 1.5), 0, 1)
    return over(ground, paint * spread(light * rng.uniform(0.8, 1)), alpha * rng.uniform(0.8, 1))


def stitched(ground: Floats, paint: Floats, alpha: Floats, detail: float, rng: Rng) -> Floats:
    threads = (
        waves(rng, alpha.shape[0], alpha.shape[1], rng.uniform(2.3, 2.6 + detail)) + grain(rng, *alpha.shape) * 0.6
    )
    alpha = np.clip((blur(alpha, detail * 0.4) - 0.4 + threads * 0.06) * 2.5 + 0.5, 0, 1) * (blur(alpha, 0.6) > 0.05)
    sewn = over(ground, paint + spread(threads * rng.uniform(6, 20)), alpha)
    return sewn + spread(_relief(alpha, detail, rng) * rng.uniform(10, 45))


def embossed(ground: Floats, paint: Floats, alpha: Floats, detail: float, rng: Rng) -> Floats:
    """Pressed into leather or rubber: mostly the ground's own colour."""
    tinted = over(ground, paint, alpha * rng.uniform(0.15, 0.45))
    return tinted + spread(_relief(alpha, detail, rng) * rng.uniform(40, 90))


def metal(ground: Floats, paint: Floats, alpha: Floats, detail: float, rng: Rng) -> Floats:
    shine = (
        smooth_noise(rng, alpha.shape[0], alpha.shape[1], int(rng.integers(2, 7)), 3) * 35
        + _relief(alpha, detail, rng) * 70
    )
    shadowed = ground * spread(1 - blur(shifted(alpha, 0, detail), detail) * 0.6)
    return over(shadowed, paint * 0.85 + spread(shine + 15), alpha)


def sign(ground: Floats, paint: Floats, alpha: Floats, detail: float, rng: Rng) -> Floats:
    """Letters that stand off a wall, with sides and a shadow, or a glow."""
    if rng.random() < 0.3:
        return over(over(ground, paint, blur(alpha, detail * 2) * 0.7), paint + 30, alpha)
    right, down = rng.normal(0, detail, 2)
    ground = ground * spread(1 - blur(shifted(alpha, 2 * right, 2 * down), detail) * rng.uniform(0.2, 0.6))
    sides = np.maximum(shifted(alpha, right, down), shifted(alpha, right / 2, down / 2))
    return over(over(ground, paint * rng.uniform(0.3, 0.7), sides), paint, alpha)


FINISHES: tuple[Finish, ...] = (*[overlay] * 3, *[printed] * 7, stitched, stitched, embossed, metal, sign, sign)


def _board(ground: Floats, warped: Warped, rgb: Floats, margin: float, rng: Rng) -> Floats:
    """A label, patch or advertising board under the logo."""
    width, height = warped.flat_size
    spare = margin * min(width, height)
    across = np.abs(warped.u - 0.5) * width - width / 2 - spare * rng.uniform(0.5, 1)
    down = np.abs(warped.v - 0.5) * height - height / 2 - spare * rng.uniform(0.4, 1)
    rounding = spare * pick(rng, (0, 0, 0.5, 1.5))
    outside = cv2.magnitude(np.maximum(across + rounding, 0), np.maximum(down + rounding, 0)) - rounding
    light = 1 + smooth_noise(rng, outside.shape[0], outside.shape[1], 2, 3) * 0.06
    return over(ground, flat(rgb, *outside.shape) * spread(light), np.clip(1 - outside, 0, 1))


def _inks(warped: Warped, under: Floats, own_colours: bool, detail: float, rng: Rng) -> tuple[Floats, Floats]:
    """The paint and its alpha: the artwork's own colours, or one of the ways in which brands vary them."""
    shape = warped.alpha.shape
    if own_colours:
        return warped.colour / spread(np.maximum(warped.alpha, 1e-3)), warped.alpha
    rgb = contrasting(rng, under, pick(rng, (35, 60, 90, 110)))
    paint, alpha, draw = flat(rgb, *shape), warped.ink, rng.random()
    if draw < 0.1:  # a gradient or a pattern
        bumps = int(log_uniform(rng, 2, 14))
        paint = over(paint, contrasting(rng, under, 40), smooth_noise(rng, shape[0], shape[1], bumps, bumps).clip(0, 1))
    elif draw < 0.24 and min(warped.flat_size) > 14:  # a keyline, filled or open
        side = 2 * round(detail * rng.uniform(0.6, 1.1)) + 1
        alpha = cv2.dilate(warped.ink, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(side, 3),) * 2))
        if rng.random() < 0.35:
            return paint, alpha - warped.ink
        paint = over(paint, contrasting(rng, rgb, 60), warped.ink)
    return paint, alpha


def apply_logo(
    ground: Floats, warped: Warped, rng: Rng, board: float = 0.0, own_colours: float = 0.45
) -> tuple[Floats, Floats]:
    """`ground`, a patch of the same size as `warped`, with the logo made on it; and by how much that changed it.

    `board` is the margin of a board under the logo, in short sides; `own_colours` is the chance that the artwork
    keeps its colours, where they show on this ground. At 1 it keeps them on any ground.
    """
    solid = warped.alpha > 0.5
    own, keep = mean_colour(warped.colour, solid), rng.random() < own_colours
    if board:
        under = contrasting(rng, own, 70)
        ground = _board(ground, warped, under, board, rng)
    else:
        under = mean_colour(ground, solid)
    detail = max(0.8, math.sqrt(warped.flat_size[0] * warped.flat_size[1]) * rng.uniform(0.012, 0.028))
    visible = abs((own - under) @ LUMA) > 45 or np.abs(own - under).max() > 110
    paint, alpha = _inks(warped, under, bool(keep and visible) or own_colours == 1, detail, rng)
    finish = pick(rng, FINISHES) if min(warped.flat_size) > 12 else pick(rng, (overlay, printed))
    made = finish(ground, paint, alpha, detail, rng)
    contrast = cv2.transform(cv2.absdiff(made, ground), _MEAN_OF_CHANNELS)
    if warped.folds is not None:
        near = np.minimum(blur(warped.alpha, detail * 3) * 3, 1)
        made *= spread(1 + np.clip(warped.folds * 0.3, -0.35, 0.25) * near)
    return made, contrast
