"""Made-up products, such as shoes and bags, to stand on a studio ground."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.synthesis.chance import Rng, colour, pick, smooth_noise
from logoscope.synthesis.grounds import cloth, panelled, photo_cut
from logoscope.synthesis.paint import blur, flat, spread


def studio(rng: Rng, height: int, width: int) -> Floats:
    """A plain ground, mostly white."""
    return flat(np.full(3, rng.uniform(240, 255)) if rng.random() < 0.7 else colour(rng), height, width)


def goods_surface(rng: Rng, photos: Sequence[Pixels], height: int, width: int) -> Floats:
    """Shaded panels with seams and trim that run across them, or a part of a photo."""
    if rng.random() < 0.3:
        return photo_cut(rng, pick(rng, photos), height, width, zoom=(0.5, 1.2)).astype(np.float32)
    surface, along = panelled(rng, cloth(rng, height, width)), np.linspace(0, 1, 24)
    for _ in range(rng.integers(4)):
        levels = np.polyval(np.polyfit([0, 0.5, 1], rng.uniform(0, 1) + rng.normal(0, 0.3, 3), 2), along)
        points = np.column_stack([along, levels][:: pick(rng, (1, 1, -1))]) * [width, height]
        cv2.polylines(surface, [points.astype(np.int32)], False, colour(rng).tolist(), pick(rng, (1, 2, 3, 5, 9)))
    return blur(surface, 0.6) * spread(1 + smooth_noise(rng, height, width, 3, 4) * 0.13)


def goods_outline(rng: Rng, height: int, width: int, logos: Boxes) -> Floats:
    """The alpha of a lumpy shape that fills much of a rectangle and holds `logos`."""
    angles = np.linspace(0, 2 * math.pi, 64, endpoint=False)
    radius = 1 + sum(rng.normal(0, 0.3 / wave) * np.cos(wave * angles + rng.uniform(0, 7)) for wave in range(2, 9))
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * np.abs(radius)[:, None]
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0) * [width - 1, height - 1]
    mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [points.astype(np.int32)], (255,))
    for left, top, right, bottom in logos.tolist():
        corners = [(x, y) for x in (left - 4, right + 4) for y in (top - 4, bottom + 4)]
        cv2.fillConvexPoly(mask, cv2.convexHull(np.array([*corners, (width / 2, height / 2)], np.int32)), (255,))
    return np.clip((blur(mask.astype(np.float32), 2.4) - 128) / 40 + 0.5, 0, 1)
