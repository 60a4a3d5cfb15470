"""Resizing pictures and cutting boxes from them, the same way in training and in use."""

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Pixels


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Resize without aliasing. Halving first is several times faster than OpenCV's area filter."""
    while True:
        rows, columns = pixels.shape[:2]
        half = (columns // 2 if columns >= 2 * width else columns, rows // 2 if rows >= 2 * height else rows)
        if half == (columns, rows):
            return cv2.resize(pixels, (width, height))
        pixels = cv2.resize(pixels, half)


def cut(pixels: Pixels, boxes: Boxes, width: int, height: int) -> Pixels:
    """Each box's content stretched to one size, as (count, height, width, 3). Boxes are clipped to the picture."""
    rows, columns = pixels.shape[:2]
    crops = np.empty((len(boxes), height, width, 3), np.uint8)
    for crop, (left, top, right, bottom) in zip(crops, np.rint(boxes).astype(int).tolist(), strict=True):
        left, top = min(max(left, 0), columns - 1), min(max(top, 0), rows - 1)
        crop[:] = resize(pixels[top : max(bottom, top + 1), left : max(right, left + 1)], width, height)
    return crops


def fit(pixels: Pixels, long_side: int) -> Pixels:
    """Resize, up or down, so that the longer side is `long_side`."""
    scale = long_side / max(pixels.shape[:2])
    return resize(pixels, *(max(1, round(side * scale)) for side in pixels.shape[1::-1]))


def shrink(pixels: Pixels, long_side: int) -> Pixels:
    """Like `fit`, but a picture that is small enough stays as it is."""
    return fit(pixels, long_side) if max(pixels.shape[:2]) > long_side else pixels
