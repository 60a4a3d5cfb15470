"""What logos appear on: cuts from photos, cloth, panelled goods and product shots."""

import math
from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.synthesis.chance import Rng, colour, grain, log_uniform, pick, smooth_noise, waves
from logoscope.synthesis.invent import contour
from logoscope.synthesis.paint import blur, flat, over, to_pixels

_ACROSS = np.cos(np.linspace(0, math.pi, 32))  # From 1 to -1, closer together at the ends.


def photo_cut(rng: Rng, photo: Pixels, height: int, width: int, zoom: tuple[float, float] = (0.55, 1.4)) -> Pixels:
    """A random part of `photo`, enlarged by a factor within `zoom`, or by more where the photo is too small."""
    scale = max(log_uniform(rng, *zoom), height / photo.shape[0], width / photo.shape[1])
    rows, columns = max(1, int(height / scale)), max(1, int(width / scale))
    top, left = rng.integers(photo.shape[0] - rows + 1), rng.integers(photo.shape[1] - columns + 1)
    cut = cv2.resize(photo[top : top + rows, left : left + columns], (width, height))
    return cv2.flip(cut, 1, cut) if rng.random() < 0.5 else cut


def cloth(rng: Rng, height: int, width: int) -> Floats:
    """One colour with folds and a weave, a mesh or stripes."""
    light = 1 + smooth_noise(rng, height, width, *rng.integers(2, 7, 2)) * rng.uniform(0.01, 0.14)
    texture, draw = grain(rng, height, width) * rng.uniform(0, 7), rng.random()
    if draw < 0.25:
        period = rng.uniform(2.5, 9)
        texture += waves(rng, height, width, period) * waves(rng, height, width, period) * rng.uniform(6, 35)
    elif draw < 0.35:
        texture += np.clip(waves(rng, height, width, log_uniform(rng, 3, 40)) * 3, -1, 1) * rng.uniform(4, 25)
    return cv2.merge([light * level + texture for level in colour(rng)])


def _panel(rng: Rng, height: int, width: int, reach: float) -> tuple[Floats, Pixels]:
    """A large irregular region: its mask and its outline."""
    outline = contour(rng) * reach * max(height, width) + rng.uniform(0.1, 0.9, 2) * [width, height]
    points = outline.astype(np.int32)
    mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [points], (255,), cv2.LINE_AA)
    return mask * np.float32(1 / 255), points


def panelled(rng: Rng, ground: Floats) -> Floats:
    """Sewn-on panels, piping, laces and eyelets, as on shoes, bags and jackets."""
    height, width = ground.shape[:2]
    for _ in range(rng.integers(1, 3)):
        mask, points = _panel(rng, height, width, rng.uniform(0.6, 1.3))
        ground = over(ground, cloth(rng, height, width), mask)
        if rng.random() < 0.6:
            cv2.polylines(ground, [points], True, colour(rng).tolist(), int(rng.integers(1, 4)))
    start, step, rgb = rng.random(2) * [width, height], rng.normal(0, 14, 2), colour(rng).tolist()
    stroke, thickness = rng.normal(0, pick(rng, (0.1, 25)), 2), int(rng.integers(2, 7))
    for index in range(pick(rng, (0, 0, 4, 6, 9))):
        at = start + step * index
        cv2.line(ground, at.astype(int).tolist(), (at + stroke + rng.normal(0, 1)).astype(int).tolist(), rgb, thickness)
    return blur(ground, 0.6)


def product_shot(rng: Rng, goods: Floats) -> Floats:
    """`goods` cut out on a plain studio ground."""
    height, width = goods.shape[:2]
    mask, _ = _panel(rng, height, width, rng.uniform(0.6, 1.1))
    studio = np.full(3, rng.uniform(235, 255), np.float32) if rng.random() < 0.7 else colour(rng)
    return over(flat(studio, height, width), goods, mask)


def lay_goods(rng: Rng, ground: Pixels) -> None:
    """Draw something of cloth, such as a shoulder, a shoe or a bag, reaching into `ground` from below."""
    height, width = (max(1, int(side * rng.uniform(0.4, 0.8))) for side in ground.shape[:2])
    left = pick(rng, (0, ground.shape[1] - width, rng.integers(ground.shape[1] - width + 1)))
    goods = cloth(rng, height, width)
    if rng.random() < 0.3:
        goods = panelled(rng, goods)
    rise = np.sqrt(1 - np.abs(_ACROSS) ** rng.uniform(2.5, 8)) * (0.85 + 0.15 * rng.uniform(-1, 1) * _ACROSS)
    outline = np.stack([(_ACROSS + 1) / 2 * (width - 1), (1 - rise) * height], axis=1).astype(np.int32)
    mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline], (1,))
    cv2.copyTo(to_pixels(goods), mask, ground[-height:, left : left + width])


def any_ground(rng: Rng, photos: Sequence[Pixels], height: int, width: int, from_photo: float = 0.6) -> Floats:
    """A ground of any kind; a share `from_photo` starts from a photo."""
    if rng.random() < from_photo:
        ground = photo_cut(rng, pick(rng, photos), height, width).astype(np.float32)
    else:
        ground = cloth(rng, height, width)
        if rng.random() < 0.45:
            ground = panelled(rng, ground)
    return product_shot(rng, ground) if rng.random() < 0.15 else ground


@cache
def _plateau(length: int) -> Floats:
    return np.minimum(np.sin(np.linspace(0, math.pi, length, dtype=np.float32)) * 3, 1)


def calm(rng: Rng, patch: Floats) -> Floats:
    """Even out the middle of a busy patch: real logos sit on one surface, not across several objects."""
    height, width = patch.shape[:2]
    window = np.outer(_plateau(height), _plateau(width))
    even = cv2.resize(cv2.resize(patch, (2, 2), interpolation=cv2.INTER_AREA), (width, height))
    return over(patch, even, window * rng.uniform(0.55, 0.9))
