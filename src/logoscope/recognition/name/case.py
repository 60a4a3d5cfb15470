"""What is known of a photo while it is named."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices, Pixels
from logoscope.recognition.describe import Description, Regions
from logoscope.recognition.name import by_name
from logoscope.recognition.name.lexicon import Sighting
from logoscope.recognition.name.matcher import Matches

_WORTH_A_BOX = -4.0  # the logit of a sighting by itself


class Weighed(NamedTuple):
    """What one of the calibration's models was given; for fitting it."""

    model: str
    boxes: Boxes
    brands: Indices
    evidence: Floats  # (boxes, fields)


@dataclass(frozen=True)
class Case:
    pixels: Pixels
    description: Description
    words: Boxes
    sightings: list[Sighting]
    alone: Floats  # each sighting's logit with no shape to support it
    record: list[Weighed] | None

    def worthy(self, running: bool) -> Indices:
        fitting = [bool(one.word.share) and one.running == running for one in self.sightings]
        return np.flatnonzero(np.array(fitting, bool) & (self.alone > _WORTH_A_BOX))

    @cached_property
    def names(self) -> list[Sighting]:
        """The sightings that may be logos."""
        return [self.sightings[at] for at in self.worthy(running=False)]

    @cached_property
    def name_logits(self) -> Floats:
        return self.alone[self.worthy(running=False)]

    @cached_property
    def shown(self) -> Indices:
        """For each of `names`, whether it is known to be in the logo, and not guessed."""
        return np.array([not name.word.guessed for name in self.names], bool)

    def read_in(self, boxes: Boxes, brands: Indices, counting: Indices | bool = True) -> Floats:
        """For each box, the logits by which the best sighting of its brand in it is better than none."""
        if not self.names:
            return np.zeros(len(boxes))
        sighted = by_name.sighted_in(boxes, brands, self.names) & counting
        return (sighted * (self.name_logits - _WORTH_A_BOX)).max(axis=1)

    def note(self, model: str, boxes: Boxes, brands: Indices, evidence: Floats, rows: Indices) -> None:
        if self.record is not None:
            self.record.append(Weighed(model, boxes[rows], brands[rows], evidence[rows]))


class Places(NamedTuple):
    """One row for each logo that may be there. The verifier changes them in place."""

    regions: Regions
    matches: Matches
    logits: Floats  # of the shape
    fits: Floats  # the logit that the box fits the logo
    claims: Floats  # Where two places turn out to be one logo, the box of the higher stands.
    read: Floats  # as `Case.read_in` gives
