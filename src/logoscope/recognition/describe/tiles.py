"""Cutting long screenshots and panoramas into pictures of a usual shape."""

import math

import numpy as np

LONGEST = 2.5  # A picture may be this many times as long as it is wide.
_SHAPE = 1.8
_LEAST_LENGTH = 768
_OVERLAP = 0.25


def tiles(width: int, height: int) -> list[tuple[int, int, int, int]]:
    """The whole picture and then, if it is long, overlapping parts of it."""
    long, short = max(width, height), min(width, height)
    length = max(round(_SHAPE * short), _LEAST_LENGTH)
    if long <= LONGEST / _SHAPE * length:
        return [(0, 0, width, height)]
    starts = (
        np.linspace(0, long - length, math.ceil((long - length) / length / (1 - _OVERLAP)) + 1).astype(int).tolist()
    )
    parts = [(at, 0, at + length, height) if width > height else (0, at, width, at + length) for at in starts]
    return [(0, 0, width, height), *parts]
