"""Probabilities as logits."""

import math


def logit(probability: float) -> float:
    """Infinite at 0 and at 1."""
    if 0 < probability < 1:
        return math.log(probability / (1 - probability))
    return math.copysign(math.inf, probability - 1)
