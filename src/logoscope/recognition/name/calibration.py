"""From the evidence for a brand in a box to the probability that it is there: five small logistic models."""

import hashlib
import math
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save

from logoscope.core.arrays import Floats
from logoscope.core.files import atomic_path
from logoscope.runtime.session import SHIPPED

USUAL_BRANDS = 8  # in the galleries that the models are fitted on
PLAUSIBLE, SURE = -2.5, 3.0  # logits


class ShapeEvidence(NamedTuple):
    """The finder's and the embedder's. Like the others, it has one value for each box."""

    nearest: Floats  # similarity to the brand's nearest view
    consensus: Floats  # the same over all its references, weighted to the near ones
    unusual_pose: Floats  # 1 where that view is mirrored or far from upright
    part: Floats  # 1 where it is only the name or the symbol
    reference_cohort: Floats  # how like that view the nearest things that are not the brand are
    box_cohort: Floats  # how like the box they are
    plain: Floats  # by how much a plain shape is nearer than the view
    stretch: Floats  # how far the box's proportions are from the view's
    smallness: Floats
    wholeness: Floats
    finder: Floats  # the logarithm of the finder's score
    fragment: Floats  # how plainly the box cuts through a word


class PlacementEvidence(NamedTuple):
    """That a box fits the logo which it lies on, beside the box that is most like the brand."""

    behind: Floats  # the logits by which it is less like the brand
    larger: Floats  # the logarithm of the ratio of their areas, where that is above 1
    smaller: Floats
    finder: Floats
    wholeness: Floats
    stretch: Floats
    part: Floats
    fragment: Floats
    completes: Floats  # 1 for a plausible whole logo around a leader that is only its name or its symbol
    letters_alone: Floats  # 1 for the box of a name that was read


class VerifierEvidence(NamedTuple):
    nearest: Floats
    reference_cohort: Floats
    box_cohort: Floats
    lead: Floats  # over the nearest other brand
    shape: Floats  # the logit of the shape evidence
    fragment: Floats
    wholeness: Floats


class NameEvidence(NamedTuple):
    """For a box in which one of the brand's words was sighted."""

    shape: Floats  # the logit so far, within bounds: a name in another style is still the name
    cost: Floats
    letters: Floats  # the logarithm of their number
    missing: Floats  # the share of the name that the word lacks
    guessed: Floats


class MisspellingEvidence(NamedTuple):
    """That a box which looks like a wordmark spells another word."""

    excess: Floats  # how much less likely the brand's words are than the reader's own guess
    clarity: Floats
    both: Floats


@dataclass(frozen=True)
class Calibration:
    """A model is its weights and then its bias. A cohort is vectors of other logos and of clutter, to compare with."""

    shape: Floats
    placed: Floats
    verified: Floats
    named: Floats
    misspelt: Floats
    rarity: Floats  # (1,): the logits that a brand loses for each e-fold of the gallery's size
    embedder_cohort: Floats
    verifier_cohort: Floats

    def prior(self, brands: int) -> float:
        """Among more brands each is rarer, and there are more to be mistaken for."""
        return -float(self.rarity[0]) * math.log(max(1, brands / USUAL_BRANDS))

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(array.tobytes() for array in vars(self).values())).hexdigest()[:12]

    @classmethod
    def load(cls, path: Path = SHIPPED / "calibration.safetensors") -> "Calibration":
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        tensors = {
            name: array.astype(np.float16 if array.ndim > 1 else np.float32) for name, array in asdict(self).items()
        }
        with atomic_path(path) as partial:
            partial.write_bytes(save(tensors))


def logits_of(model: Floats, evidence: tuple[Floats, ...] | Floats) -> Floats:
    return model[:-1] @ np.asarray(evidence) + model[-1]


def probability(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(np.asarray(logits, np.float64), -50, 50)))
