"""Crops to vectors that are close for the same logo."""

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.media.crops import cut
from logoscope.runtime.networks import Network

WIDTH, HEIGHT, DIMENSIONS = 96, 64, 192
WHOLENESS = -6, 4  # Logits beyond these say no more.


class Embedder:
    BATCH = 8

    def __init__(self, network: Network) -> None:
        self._network = network

    @staticmethod
    def cut(pixels: Pixels, boxes: Boxes) -> Pixels:
        return cut(pixels, boxes, WIDTH, HEIGHT)

    def embed(self, crops: Pixels) -> tuple[Floats, Floats]:
        """Unit vectors, and a logit for each crop that it shows a whole logo."""
        if not len(crops):
            return np.zeros((0, DIMENSIONS), np.float32), np.zeros(0, np.float32)
        outputs = [self._network.run(crops[start : start + self.BATCH]) for start in range(0, len(crops), self.BATCH)]
        embeddings, wholeness = zip(*outputs, strict=True)
        return np.concatenate(embeddings), np.concatenate(wholeness)
