"""What a lens, a sensor and a JPEG encoder do to a scene."""

import math

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.synthesis.chance import Rng, grain
from logoscope.synthesis.paint import blur, spread, to_pixels


def _motion_blur(pixels: Pixels, rng: Rng) -> Pixels:
    reach, angle = int(rng.integers(1, 3)), rng.normal(0, 0.7)
    right, down = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    cv2.line(kernel, (reach - right, reach - down), (reach + right, reach + down), (1,))
    return cv2.filter2D(pixels, -1, kernel / kernel.sum())


def expose(scene: Floats, rng: Rng) -> Pixels:
    """`scene` with random exposure, white balance, blur or sharpening, and noise."""
    if rng.random() < 0.3:
        scene = cv2.add(scene, spread(grain(rng, *scene.shape[:2]) * rng.uniform(1, 7)), dtype=cv2.CV_8U)
    pixels = to_pixels(scene)
    draw = rng.random()
    if draw < 0.35:
        pixels = blur(pixels, rng.uniform(0.4, 0.9))
    elif draw < 0.41:
        pixels = _motion_blur(pixels, rng)
    elif draw < 0.55:
        pixels = cv2.addWeighted(pixels, 1.7, blur(pixels, 1.0), -0.7, 0)
    if rng.random() < 0.6:
        tones = np.linspace(0, 1, 256)[:, None, None] ** math.exp(rng.normal(0, 0.2))
        black, white = rng.uniform(0, 35) * rng.random(), 255 * rng.uniform(0.7, 1.1) * rng.normal(1, 0.04, 3)
        pixels = cv2.LUT(pixels, (black + tones * (white - black)).clip(0, 255).astype(np.uint8))
    return pixels


def draw_quality(rng: Rng) -> int | None:
    """The JPEG quality of a photo, or None for one whose compression doesn't show."""
    return int(rng.integers(35, 92)) if rng.random() < 0.65 else None


def compress(pixels: Pixels, quality: int | None) -> Pixels:
    if quality is None:
        return pixels
    _, data = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))


def photograph(scene: Floats, rng: Rng) -> Pixels:
    return compress(expose(scene, rng), draw_quality(rng))
