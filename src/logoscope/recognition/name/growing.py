"""Trying promising boxes larger. The finder doesn't know the logo, so it often stops short of a thin tail."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

import numpy as np

from logoscope.core.arrays import Boxes, Floats
from logoscope.recognition.describe import Regions
from logoscope.recognition.name.matcher import Matches

Judged: TypeAlias = tuple[Regions, Matches, Floats]  # boxes, and their logits

_ROUNDS = 4
_OUTWARDS = np.diag([-1, -1, 1, 1])
_STEPS = np.concatenate([0.12 * _OUTWARDS, 0.28 * _OUTWARDS])  # of each edge, in shares of the box's size
_LEAST_GAIN = 0.2  # Less may be only noise, which would make boxes unsteady.


def grown(box: Boxes, logit: float, judge: Callable[[Boxes], Judged]) -> Iterator[Judged]:
    """Versions of `box`, each larger and more like the brand than the last."""
    moves = _STEPS * np.tile(box[2:] - box[:2], 2)
    for _ in range(_ROUNDS):
        regions, matches, logits = judge(box + moves)
        row = np.array([logits.argmax()])
        if logits.max() < logit + _LEAST_GAIN:
            return
        yield regions.take(row), matches.take(row), logits[row]
        box, logit = regions.boxes[row[0]], logits.max()
