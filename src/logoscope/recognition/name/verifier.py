"""A second opinion on a box, from a network made of SigLIP. It knows more than the embedder, at many times the cost."""

import math

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.media.crops import cut
from logoscope.runtime.networks import Network

SIDE, DIMENSIONS = 96, 320
_BATCH = 4


def square_crop(pixels: Pixels, box: Boxes, side: int = SIDE) -> Pixels:
    """A box's content, stretched half of the way to a square and padded with the colour of its edge."""
    left, top, right, bottom = box.ravel().tolist()
    aspect = math.sqrt(max(right - left, 1) / max(bottom - top, 1))
    width, height = (max(side // 4, round(side * min(1, share))) for share in (aspect, 1 / aspect))
    (crop,) = cut(pixels, box.reshape(1, 4), width, height)
    edge = np.median(np.concatenate([crop[0], crop[-1], crop[:, 0], crop[:, -1]]), axis=0).tolist()
    above, before = (side - height) // 2, (side - width) // 2
    margins = above, side - height - above, before, side - width - before
    return cv2.copyMakeBorder(crop, *margins, cv2.BORDER_CONSTANT, value=edge)


class Verifier:
    def __init__(self, network: Network) -> None:
        self._network = network

    def embed(self, crops: Pixels) -> Floats:
        """Unit vectors for at least one `square_crop`."""
        return np.concatenate([self._network.run(crops[at : at + _BATCH])[0] for at in range(0, len(crops), _BATCH)])
