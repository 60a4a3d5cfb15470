"""The ways in which naming may look at a photo again."""

from collections.abc import Callable
from typing import NamedTuple

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.recognition.describe import Regions
from logoscope.recognition.describe.embedder import Embedder
from logoscope.recognition.networks import Networks
from logoscope.recognition.plans import Plan


class Senses(NamedTuple):
    scout: Embedder
    embedder: Embedder
    verify: Callable[[Pixels], Floats]  # the verifier's vectors for crops
    look_further: Callable[[Pixels, Boxes, float, Plan], Regions]  # as `Finder.propose_further`

    @classmethod
    def of(cls, networks: Networks) -> "Senses":
        """The verifier is opened when it is first asked."""

        def look_further(pixels: Pixels, known: Boxes, smallest: float, plan: Plan) -> Regions:
            boxes, scores = networks.finder.propose_further(pixels, known, smallest, plan)
            return Regions.embedded(pixels, boxes, scores, networks.scout)

        return cls(networks.scout, networks.embedder, lambda crops: networks.verifier.embed(crops), look_further)
