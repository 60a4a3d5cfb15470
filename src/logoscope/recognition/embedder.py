"""Crops to vectors that are close for the same logo."""

from functools import cache
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.media.crops import cut
from logoscope.runtime.device import Device
from logoscope.runtime.networks import open_network
from logoscope.runtime.session import SHIPPED

_BATCH = 16


class Embedder:
    def __init__(self, path: Path = SHIPPED / "embedder.onnx", device: Device = Device.CPU) -> None:
        self._path, self.device = path, device
        self._session = open_network(path, device)
        self.digest = self._session.digest
        _, height, width, _ = self._session.input_shape()
        assert width and height
        self._size = width, height

    def on(self, device: Device) -> "Embedder":
        """The same weights on that device."""
        return self if device == self.device else Embedder(self._path, device)

    def cut(self, pixels: Pixels, boxes: Boxes) -> Pixels:
        return cut(pixels, boxes, *self._size)

    def embed(self, crops: Pixels) -> tuple[Floats, Floats]:
        """For at least one crop: unit vectors, and a logit for each that it shows a whole logo."""
        outputs = [self._session.run(crops[start : start + _BATCH]) for start in range(0, len(crops), _BATCH)]
        embeddings, wholeness = zip(*outputs, strict=True)
        return np.concatenate(embeddings), np.concatenate(wholeness)


@cache
def shipped_embedder() -> Embedder:
    return Embedder()
