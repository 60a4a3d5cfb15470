"""A guess at the embedder's vectors for a tenth of the cost, so that a gallery can pick the boxes worth embedding."""

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area
from logoscope.recognition.describe.embedder import Embedder

WIDTH, HEIGHT = 48, 32
_ACROSS, _DOWN = ((np.arange(side, dtype=np.float32) + 0.5) / side for side in (WIDTH, HEIGHT))


def _sampled(pixels: Pixels, boxes: Boxes) -> Pixels:
    left, top, right, bottom = boxes.T[..., None] - 0.5
    x, y = np.empty((2, len(boxes), HEIGHT, WIDTH), np.float32)
    x[:], y[:] = (left + (right - left) * _ACROSS)[:, None], (top + (bottom - top) * _DOWN)[..., None]
    x, y = x.reshape(len(boxes), -1), y.reshape(len(boxes), -1)
    return cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE).reshape(-1, HEIGHT, WIDTH, 3)


class Scout(Embedder):
    BATCH = 64

    def embed(self, crops: Pixels) -> tuple[Floats, Floats]:
        """Blank crops round the count up: each new one would cost the runtime a set-up."""
        blank = np.zeros((-len(crops) % 8, HEIGHT, WIDTH, 3), np.uint8)
        embeddings, wholeness = super().embed(np.concatenate([crops, blank]))
        return embeddings[: len(crops)], wholeness[: len(crops)]

    @staticmethod
    def cut(pixels: Pixels, boxes: Boxes) -> Pixels:
        """All boxes of about one size are cut in one call, from the picture halved as often as suits them."""
        crops = np.empty((len(boxes), HEIGHT, WIDTH, 3), np.uint8)
        halvings = (np.log2(area(boxes).clip(1) / (WIDTH * HEIGHT)) / 2 + 0.6).astype(int).clip(0)
        size = np.array(pixels.shape[1::-1] * 2)
        for level in range(halvings.max(initial=-1) + 1):
            if level:
                pixels = cv2.resize(pixels, [max(side // 2, 1) for side in pixels.shape[1::-1]])
            if len(rows := np.flatnonzero(halvings == level)):
                crops[rows] = _sampled(pixels, boxes[rows] * (pixels.shape[1::-1] * 2) / size)
        return crops
