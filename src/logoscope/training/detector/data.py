"""Where the detector's training pictures come from."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from logoscope.core.arrays import Boxes, Indices, Pixels
from logoscope.core.boxes import area, as_boxes, clip
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.crowds import hide_crowds
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.detector.framing import Framing
from logoscope.media.photos import read_photo
from logoscope.synthesis.chance import Rng

_CACHE_BYTES = 1_500_000_000
_SMALL_LOGO = 22  # pixels across; nine logos in ten should be at least this large when the detector sees them
_LONG_SIDES = (384, 1536)
_LONG_SIDE_STEP = 64


class Example(NamedTuple):
    pixels: Pixels  # RGB
    boxes: Boxes
    labels: Indices  # into the source's `brands`


class Source(Protocol):
    @property
    def brands(self) -> tuple[str, ...]: ...

    def draw(self, rng: Rng) -> Example:
        """A picture of any size, with logos as large as the detector should see them. It is never written to."""


def framing_for(labelled: LabelledSet) -> Framing:
    """The smallest size at which the set's small logos are still large enough to tell apart."""
    shares = [
        np.sqrt(area(sample.boxes[~sample.crowd])) / max(sample.width, sample.height) for sample in labelled.samples
    ]
    needed = _SMALL_LOGO / max(float(np.quantile(np.concatenate(shares), 0.1)), 1e-6)
    return Framing(long_side=round(float(np.clip(needed, *_LONG_SIDES)) / _LONG_SIDE_STEP) * _LONG_SIDE_STEP)


def digest(labelled: LabelledSet) -> str:
    """Changes with the pictures' names and labels, but not when their folder is moved."""
    total = hashlib.sha256()
    for sample in labelled.samples:
        total.update(ascii((sample.path.name, sample.boxes.tolist(), sample.labels.tolist())).encode())
    return total.hexdigest()[:16]


class PhotoSource:
    """Labelled photos, each once in an epoch. As many as fit `cache_bytes` are decoded only once."""

    def __init__(self, labelled: LabelledSet, framing: Framing, cache_bytes: int = _CACHE_BYTES) -> None:
        require_boxes(labelled)
        self.brands = labelled.brands
        self._samples: Sequence[Sample] = labelled.samples
        self._framing, self._room = framing, cache_bytes
        self._cache: dict[int, Example] = {}
        self._epoch: list[int] = []

    def __len__(self) -> int:
        return len(self._samples)

    def draw(self, rng: Rng) -> Example:
        self._epoch = self._epoch or rng.permutation(len(self)).tolist()
        index = self._epoch.pop()
        if index in self._cache:
            return self._cache[index]
        example = self._read(self._samples[index])
        if example.pixels.nbytes <= self._room:
            self._room -= example.pixels.nbytes
            self._cache[index] = example
        return example

    def _read(self, sample: Sample) -> Example:
        pixels = self._framing.fit(read_photo(sample.path, self._framing.long_side).pixels)
        height, width = pixels.shape[:2]
        boxes = clip(as_boxes(sample.boxes * ([width / sample.width, height / sample.height] * 2)), width, height)
        if sample.crowd.any():
            pixels = hide_crowds(pixels, boxes, sample.crowd)
        single = ~sample.crowd & (area(boxes) > 0)
        return Example(pixels, boxes[single], sample.labels[single])


def require_boxes(labelled: LabelledSet) -> None:
    if all(sample.crowd.all() for sample in labelled.samples):
        raise LogoscopeError("the training photos have no labelled logo")
