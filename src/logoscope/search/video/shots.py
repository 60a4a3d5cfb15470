"""What the camera did between two sampled frames: it moved, or the director cut."""

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.media.crops import resize

_WIDTH, _HEIGHT = 128, 72
_WINDOW = cv2.createHanningWindow((_WIDTH, _HEIGHT), cv2.CV_32F)
_CHANGED_LEVELS = 24  # a pixel has changed when one of its channels differs by more
_CUT_SHARE = 0.5  # a cut changes more of the picture than this


def glance(pixels: Pixels) -> Pixels:
    """The small copy of a frame that `camera_shift` compares."""
    return cv2.GaussianBlur(resize(pixels, _WIDTH, _HEIGHT), (3, 3), 0)


def camera_shift(before: Pixels, after: Pixels) -> Floats | None:
    """How far the scene moved right and down, as shares of the frame's width and height; None at a cut."""
    (right, down), _ = cv2.phaseCorrelate(_windowed(before), _windowed(after))
    still = _changed_share(before, after, 0, 0)
    if abs(right) < _WIDTH / 2 and abs(down) < _HEIGHT / 2:
        moved = _changed_share(before, after, round(right), round(down))
        if moved < min(still, _CUT_SHARE):
            return np.array([right / _WIDTH, down / _HEIGHT])
    return np.zeros(2) if still <= _CUT_SHARE else None


def _windowed(pixels: Pixels) -> Floats:
    grey = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32)
    return (grey - grey.mean()) * _WINDOW


def _changed_share(before: Pixels, after: Pixels, right: int, down: int) -> float:
    def overlap(pixels: Pixels, x: int, y: int) -> Pixels:
        return pixels[max(y, 0) : _HEIGHT + min(y, 0), max(x, 0) : _WIDTH + min(x, 0)]

    difference = cv2.absdiff(overlap(before, -right, -down), overlap(after, right, down))
    return float((difference.max(axis=2) > _CHANGED_LEVELS).mean())
