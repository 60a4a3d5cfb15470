"""Cutting a line of lettering from a picture, level and at the reader's size."""

import math

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.media.crops import resize

HEIGHT = 32
FRAME = 4  # pixels of a strip for each of the reader's outputs
END_MARGIN = 0.4  # in heights of the letters
_LETTERS = 22  # of the strip's height
_MOST_FRAMES = 250


def straighten(pixels: Pixels, line: Floats, wider: float = 1) -> Pixels:
    """A strip at full contrast, whose width is whole frames. Stubby lines are widened: they are often squashed."""
    x0, y0, x1, y1, tall = line.tolist()
    length = max(math.hypot(x1 - x0, y1 - y0), 1e-3)
    span, widening = length + 2 * END_MARGIN * tall, min(max(math.sqrt(4 * tall / length), 1.15), 2)
    width = min(max(round(span / tall * _LETTERS * widening * wider / FRAME), 3), _MOST_FRAMES) * FRAME
    zoom = min(max(round(tall / _LETTERS), 1), 4)  # Large letters are cut large and then reduced, against aliasing.
    cos, sin = (x1 - x0) / length, (y1 - y0) / length
    axes = np.array([[cos, -sin], [sin, cos]]) * [span / width, tall / _LETTERS] / zoom
    size = width * zoom, HEIGHT * zoom
    origin = np.array([x0 + x1 - 1, y0 + y1 - 1]) / 2 - axes @ (np.array(size) - 1) / 2
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    strip = cv2.warpAffine(pixels, np.column_stack([axes, origin]), size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    strip = resize(strip, width, HEIGHT)
    return cv2.normalize(strip, strip, 0, 255, cv2.NORM_MINMAX)


def pack(strips: list[Pixels], width: int) -> tuple[Pixels, list[slice]]:
    """Strips end to end in rows of one width, which none may pass; and each one's frames among those of all rows."""
    filled: list[int] = []
    places = []
    for strip in strips:
        row = next((row for row, used in enumerate(filled) if used + strip.shape[1] <= width), len(filled))
        filled += [0] * (row == len(filled))
        places.append((row, filled[row]))
        filled[row] += strip.shape[1] + 2 * FRAME
    rows, frames = np.full((len(filled), HEIGHT, width, 3), 128, np.uint8), []
    for strip, (row, left) in zip(strips, places, strict=True):
        rows[row, :, left : left + strip.shape[1]] = strip
        frames.append(slice((row * width + left) // FRAME, (row * width + left + strip.shape[1]) // FRAME))
    return rows, frames
