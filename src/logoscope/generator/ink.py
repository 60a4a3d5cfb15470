"""A logo as ink: how much of each pixel it covers, stretched to fill one canvas whatever its proportions.

Position, proportions, colours and ground are then no longer the network's work, and all of it goes into shapes.
"""

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.generator.card import Colour
from logoscope.media.crops import resize

FILL = 0.84  # the share of a square picture's side that a logo's longer side takes
_MARGIN = 1 / 16  # of the canvas's height, on every side
_SOLID = 0.8  # A silhouette that fills more of its hull is a badge, with the design inside it.
_EDGE_LEVEL = 0.45  # A little under half keeps hairlines whole.


def _two_tones(levels: Pixels) -> tuple[Pixels, Pixels]:
    """The lower and the higher levels, split by Otsu's method."""
    higher = levels > cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0]
    return levels[~higher], levels[higher]


def _badge_tones(contrast: Pixels, silhouette: Pixels) -> tuple[float, float] | None:
    """The contrasts of a badge and of the design on it, where the silhouette is solid and holds two."""
    points = cv2.findNonZero(silhouette)
    inside = contrast[cv2.erode(silhouette, np.ones((5, 5), np.uint8)) > 0]
    if not inside.size or len(points) < _SOLID * cv2.contourArea(cv2.convexHull(points)):
        return None
    lower, higher = _two_tones(inside)
    if min(lower.size, higher.size) < 0.04 * inside.size or lower.mean() > 0.75 * higher.mean():
        return None
    return float(lower.mean()), float(higher.mean())


def coverage(rgb: Pixels, ground: Colour) -> Pixels:
    """A mask with soft edges of what stands out from the ground."""
    contrast = np.sqrt(np.square(rgb - np.array(ground, np.float32)).mean(axis=2)).astype(np.uint8)
    if not (strong := _two_tones(contrast)[1]).size:
        return np.zeros_like(contrast)
    peak = float(np.percentile(strong, 90))
    low, high = _badge_tones(contrast, (contrast > 0.2 * peak).view(np.uint8)) or (0, 0.7 * peak)
    return (np.clip((contrast - np.float32(low)) / (high - low) * 1.6 - 0.3, 0, 1) * 255).astype(np.uint8)


def ink_colour(rgb: Pixels, mask: Pixels) -> Colour:
    """The commonest colour under a mask, away from its edges where the strokes are thick enough."""
    core = cv2.erode(mask, np.ones((3, 3), np.uint8))
    colours = rgb[core > 127] if (core > 127).any() else rgb[mask == mask.max()]
    cells = (colours >> 6) @ np.array([16, 4, 1])
    red, green, blue = np.median(colours[cells == np.bincount(cells).argmax()], axis=0).astype(int).tolist()
    return red, green, blue


def margin(canvas_height: int) -> int:
    return round(canvas_height * _MARGIN)


def to_canvas(mask: Pixels, width: int, height: int) -> Pixels:
    """A tightly cropped mask, stretched over the canvas inside its margin."""
    rim = margin(height)
    return np.pad(resize(mask, width - 2 * rim, height - 2 * rim), rim)


def fitted(aspect: float, size: int) -> tuple[int, int]:
    """The width and height of a logo in a square picture."""
    return max(1, round(size * FILL * min(aspect, 1))), max(1, round(size * FILL / max(aspect, 1)))


def centred(pixels: Pixels, size: int, ground: Colour | int) -> Pixels:
    square = np.empty((size, size, *pixels.shape[2:]), np.uint8)
    square[:] = ground
    top, left = (size - pixels.shape[0]) // 2, (size - pixels.shape[1]) // 2
    square[top : top + pixels.shape[0], left : left + pixels.shape[1]] = pixels
    return square


def from_canvas(canvas: Floats, aspect: float, size: int) -> Pixels:
    """A canvas (0 to 1) in its true proportions as a square mask. Edges are a pixel wide at any size."""
    rows, columns = canvas.shape
    width, height = fitted(aspect, size)
    across, down = width / (columns - 2 * margin(rows)), height / (rows - 2 * margin(rows))
    shape = min(size, max(1, round(columns * across))), min(size, max(1, round(rows * down)))
    # The edge is cut on a finer grid and then averaged down, which anti-aliases it.
    fine = cv2.resize(canvas, (max(3 * shape[0], columns), max(3 * shape[1], rows)), interpolation=cv2.INTER_CUBIC)
    mask = (fine > _EDGE_LEVEL).view(np.uint8) * np.uint8(255)
    return centred(cv2.resize(mask, shape, interpolation=cv2.INTER_AREA), size, 0)
