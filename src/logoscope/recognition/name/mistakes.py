"""Keeping down what a reviewer has rejected."""

import math
from collections.abc import Sequence

import numpy as np

from logoscope.core.arrays import Floats, Indices
from logoscope.recognition.enrolment import Appearance

_UNLIKE = 0.65  # A counter-example with less similarity says nothing.
_SAME_THING = 0.88  # One with more counts however near a reference is: the box shows what was rejected.
_STEEPNESS = 25
_REJECTED = 0.02


class Mistakes:
    """The counter-examples of each brand."""

    def __init__(self, counter_examples: Sequence[Sequence[Appearance]]) -> None:
        self._vectors = {
            brand: np.concatenate([one.views for one in own]).astype(np.float32)
            for brand, own in enumerate(counter_examples)
            if own
        }

    def concern(self, brands: Indices) -> Indices:
        """The rows whose brand has any."""
        return np.flatnonzero([brand in self._vectors for brand in brands.tolist()])

    def share_kept(self, brand: int, embedding: Floats, nearest_reference: float) -> float:
        """Of a box's score. It falls as a counter-example gets nearer than the brand's references."""
        similarity = float((self._vectors[brand] @ embedding).max())
        bar = min(max(nearest_reference - 0.02, _UNLIKE), _SAME_THING)
        return max(math.exp(-_STEEPNESS * max(similarity - bar, 0)), _REJECTED)
