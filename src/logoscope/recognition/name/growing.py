"""Trying promising boxes larger. The finder doesn't know the logo, so it often stops short of a thin tail."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from logoscope.core.arrays import Boxes, Floats
from logoscope.recognition.describe import Regions
from logoscope.recognition.name.matcher import Matches

Judged: TypeAlias = tuple[Regions, Matches, Floats]  # boxes, and their logits

_ROUNDS = 3
_STEP = 0.18 * np.diag([-1, -1, 1, 1])  # Each edge outwards, by a share of the box's size.
_LEAST_GAIN = 0.2  # Less may be only noise, which would make boxes unsteady.


def _best(judged: Judged) -> Judged:
    row = np.array([judged[2].argmax()])
    return judged[0].take(row), judged[1].take(row), judged[2][row]


def grown(box: Boxes, logit: float, judge: Callable[[Boxes], Judged]) -> Iterator[Judged]:
    """Versions of `box`, each larger and more like the brand than the last."""
    moves = _STEP * np.tile(box[2:] - box[:2], 2)
    for _ in range(_ROUNDS):
        tried = judge(box + moves)
        moves = moves[tried[2] > logit + _LEAST_GAIN]  # An edge that gained nothing is not tried again.
        if not len(moves):
            return
        best = _best(tried)
        if len(moves) > 1:
            best = max(best, judge(box + moves.sum(axis=0, keepdims=True)), key=lambda one: one[2][0])
        yield best
        box, logit = best[0].boxes[0], best[2][0]
