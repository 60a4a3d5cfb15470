"""From the evidence for a brand in a box to the probability that it is there."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load_file, save

from logoscope.core.arrays import Floats
from logoscope.core.files import atomic_path
from logoscope.runtime.session import SHIPPED


class Evidence(NamedTuple):
    """One value for each box, for the brand that it is most like."""

    nearest: Floats  # similarity to the brand's nearest reference, in its nearest pose
    consensus: Floats  # the same over all its references, weighted to the near ones
    unusual_pose: Floats  # 1 where that pose is mirrored, far from upright or only a part
    reference_crowd: Floats  # how like that reference the nearest things that are not the brand are
    box_crowd: Floats  # how like the box they are
    wholeness: Floats  # the embedder's logit that the box holds a whole logo
    finder: Floats  # the logarithm of the finder's score


@dataclass(frozen=True)
class Calibration:
    """A logistic model of `Evidence`, and the crowd: embeddings of other logos and clutter to compare with."""

    weights: Floats
    bias: Floats  # (1,)
    crowd: Floats

    @property
    def digest(self) -> str:
        return hashlib.sha256(b"".join(part.tobytes() for part in (self.weights, self.bias, self.crowd))).hexdigest()[
            :12
        ]

    def logits(self, evidence: Evidence) -> Floats:
        return self.weights @ np.array(evidence) + self.bias

    @classmethod
    def load(cls, path: Path = SHIPPED / "calibration.safetensors") -> "Calibration":
        return cls(**load_file(path))

    def save(self, path: Path) -> None:
        with atomic_path(path) as partial:
            tensors = {"weights": self.weights, "bias": self.bias, "crowd": self.crowd.astype(np.float16)}
            partial.write_bytes(save(tensors))


def probability(logits: Floats) -> Floats:
    return 1 / (1 + np.exp(-np.clip(logits.astype(np.float64), -50, 50)))
