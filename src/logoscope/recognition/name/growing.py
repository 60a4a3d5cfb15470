"""Trying promising boxes larger. The finder doesn't know the logo, so it often stops short of a thin tail."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from logoscope.core.arrays import Boxes, Floats
from logoscope.recognition.describe import Regions

Judge: TypeAlias = Callable[[Boxes], tuple[Regions, Floats]]  # boxes, described, and their logits

_ROUNDS = 3
_STEP = 0.18 * np.diag([-1, -1, 1, 1])  # Each edge outwards, by a share of the box's size.
_LEAST_GAIN = 0.2  # Less may be only noise, which would make boxes unsteady.


def grown(box: Boxes, logit: float, judge: Judge) -> Iterator[Regions]:
    """Versions of `box`, each larger and more like the brand than the last."""
    moves = _STEP * np.tile(box[2:] - box[:2], 2)
    for _ in range(_ROUNDS):
        tried, logits = judge(box + moves)
        moves = moves[logits > logit + _LEAST_GAIN]  # An edge that gained nothing is not tried again.
        if not len(moves):
            return
        if len(moves) > 1:
            together, both = judge(box + moves.sum(axis=0, keepdims=True))
            tried, logits = Regions.joined([tried, together]), np.append(logits, both)
        best = tried.take([int(logits.argmax())])
        yield best
        box, logit = best.boxes[0], logits.max()
