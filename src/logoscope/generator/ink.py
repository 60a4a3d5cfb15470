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
_SOLID = 0.65  # A silhouette that fills more of its hull is a badge, with the design inside it.
_EDGE_LEVEL = 0.45  # A little under half keeps hairlines whole.


def coverage(rgb: Pixels, ground: Colour) -> Pixels:
    """A mask with soft edges of what stands out from the ground."""
    contrast = np.sqrt(np.square(rgb - np.array(ground, np.float32)).mean(axis=2)).astype(np.uint8)
    level = cv2.threshold(contrast, 0, 255, cv2.THRESH_OTSU)[0]
    if not (strong := contrast[contrast > level]).size:
        return np.zeros_like(contrast)
    level = max(level, (float(np.median(strong)) + level) / 4)  # Where there are no half-tones, Otsu's is the lowest.
    faint = min(level, 0.4 * float(np.percentile(strong, 90)))
    points = cv2.findNonZero((contrast > faint).view(np.uint8))
    if len(points) < _SOLID * cv2.contourArea(cv2.convexHull(points)):
        level = faint
    return np.clip(((contrast - level) / (0.8 * level) + 0.5) * 255, 0, 255).astype(np.uint8)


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
