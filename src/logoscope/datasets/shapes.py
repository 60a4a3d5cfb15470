"""The classes of size and shape that statistics and scores are broken down by."""

import math

import numpy as np

from logoscope.core.arrays import Boxes, Floats

SIZES = {"small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, math.inf)}  # COCO's, in square pixels
ASPECTS = {"1–2.9": (1, 3), "3–4.9": (3, 5), "5+": (5, math.inf)}  # the DSFP-GA paper's


def aspect(boxes: Boxes) -> Floats:
    """The longer side over the shorter."""
    sides = np.maximum(boxes[:, 2:] - boxes[:, :2], 1e-6)
    return sides.max(axis=1) / sides.min(axis=1)
