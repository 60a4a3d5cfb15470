"""Crowd regions, for those who have no mark for them."""

import numpy as np

from logoscope.core.arrays import Boxes, Indices, Pixels

_GREY = 114  # what detectors pad with


def hide_crowds(pixels: Pixels, boxes: Boxes, crowd: Indices) -> Pixels:
    """Grey out crowd regions, whose logos would otherwise be taught as background. Single logos in them stay."""
    hidden = np.zeros(pixels.shape[:2], bool)
    for at in np.argsort(~crowd):
        left, top, right, bottom = np.rint(boxes[at]).astype(int).clip(0)
        hidden[top:bottom, left:right] = crowd[at]
    return np.where(hidden[..., None], np.uint8(_GREY), pixels)
