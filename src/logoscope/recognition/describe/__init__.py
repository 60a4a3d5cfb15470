"""What a photo shows, with no gallery: regions that may be logos, and the lettering in it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices, Pixels
from logoscope.core.boxes import as_boxes
from logoscope.recognition.describe.embedder import WHOLENESS, Embedder
from logoscope.recognition.describe.finder import Finder
from logoscope.recognition.describe.reader import Reader, Reading
from logoscope.recognition.plans import DEFAULT_PLAN, Plan


class Regions(NamedTuple):
    """A row for each box."""

    boxes: Boxes
    finder_scores: Floats
    embeddings: Floats
    wholeness: Floats  # the logit that the box holds a whole logo, within bounds

    @classmethod
    def embedded(cls, pixels: Pixels, boxes: Boxes, finder_scores: Floats, embedder: Embedder) -> "Regions":
        embeddings, wholeness = embedder.embed(embedder.cut(pixels, boxes))
        return cls(boxes, finder_scores, embeddings, wholeness.clip(*WHOLENESS))

    @classmethod
    def joined(cls, groups: Iterable["Regions"]) -> "Regions":
        return cls(*map(np.concatenate, zip(*groups, strict=True)))

    def take(self, rows: Indices | list[int]) -> "Regions":
        return Regions(*(field[rows] for field in self))


class Description(NamedTuple):
    regions: Regions
    readings: list[Reading]

    def word_boxes(self) -> Boxes:
        """Of the words that are surely words."""
        return as_boxes([box for reading in self.readings if reading.clarity > 0.15 for box in reading.word_boxes(4)])


def describe(
    pixels: Pixels, finder: Finder, embedder: Embedder, reader: Reader, plan: Plan = DEFAULT_PLAN, full_side: int = 0
) -> Description:
    """Boxes and lines are in `pixels`. `full_side` is the picture's longer side before any reduction.

    A search gives the scout as `embedder`: naming embeds the promising boxes again.
    """
    found = finder.propose(pixels, full_side, plan)
    return Description(Regions.embedded(pixels, found.boxes, found.scores, embedder), reader.read(pixels, found.lines))
