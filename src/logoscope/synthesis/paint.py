"""Whole-picture arithmetic on float RGB. OpenCV does it several times faster than NumPy's broadcasting."""

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels


def flat(rgb: Floats, height: int, width: int) -> Floats:
    return cv2.repeat(np.asarray(rgb, np.float32).reshape(1, 1, 3), height, width)


def spread(field: Floats) -> Floats:
    """One value a pixel, repeated for the three channels."""
    return cv2.cvtColor(np.asarray(field, np.float32), cv2.COLOR_GRAY2RGB)


def over(ground: Floats, paint: Floats, alpha: Floats) -> Floats:
    """`paint`, a picture or one colour, laid over `ground`."""
    if paint.ndim == 1:
        paint = flat(paint, *ground.shape[:2])
    mixed = paint - ground
    mixed *= spread(alpha)
    mixed += ground
    return mixed


def blur(picture: Floats, radius: float) -> Floats:
    if radius < 2.5:
        return cv2.GaussianBlur(picture, (0, 0), max(radius, 0.3))
    side = int(radius * 1.2) * 2 + 1
    return cv2.blur(cv2.blur(picture, (side, side)), (side, side))


def shifted(field: Floats, right: float, down: float) -> Floats:
    return cv2.warpAffine(field, np.array([[1.0, 0, right], [0, 1, down]]), field.shape[1::-1])


def mean_colour(picture: Floats, where: Floats | None = None) -> Floats:
    return np.array(cv2.mean(picture, None if where is None else where.view(np.uint8))[:3], np.float32)


def to_pixels(picture: Floats) -> Pixels:
    if picture.dtype == np.uint8:
        return picture
    return cv2.addWeighted(picture, 1, picture, 0, 0, dtype=cv2.CV_8U)  # The quickest way to round and clip.
