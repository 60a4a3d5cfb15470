"""How likely it is that a line which the reader has read holds a given word (CTC's forward algorithm)."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.recognition.spelling import BLANK, SPACE

_RUN_ON = -6.0  # The log-odds allowed to a word with a letter right beside it, which may be a symbol that was misread.
_FLOOR = -40.0
_SLACK = 2  # Ends within this many frames are one place.


class Occurrence(NamedTuple):
    start: int  # the first frame
    stop: int
    cost: float  # minus the log-probability that these frames spell the word, and no more


def _hold(arriving: Floats, staying: Floats) -> Floats:
    """For each frame, the sum over the paths that arrived in a state at it or before, and stayed in it since."""
    total = np.cumsum(staying)
    return total + np.logaddexp.accumulate(arriving - total + staying)


def _later(values: Floats, first: float = -np.inf) -> Floats:
    return np.concatenate([[first], values[:-1]])


def _free(frames: Floats) -> Floats:
    """For each frame, that no letter comes before it, or that the last is followed by a space."""
    blanks = np.concatenate([[0], np.cumsum(frames[:-1, BLANK])])
    return np.logaddexp(blanks + np.logaddexp.accumulate(_later(frames[:, SPACE], 0) - blanks), _RUN_ON)


def _ends(frames: Floats, word: list[int], starts: Floats) -> Floats:
    """For each frame, that the word ends there, given the odds of its start at each. Spaces may part letters."""
    gaps = np.logaddexp(frames[:, BLANK], frames[:, SPACE])
    state = _hold(starts, frames[:, word[0]])
    for before, letter in pairwise(word):
        gap = _hold(_later(state), gaps)
        state = _hold(_later(gap if letter == before else np.logaddexp(gap, state)), frames[:, letter])
    return state


def occurrences(frames: Floats, word: list[int], most_cost: float) -> list[Occurrence]:
    """The places, likeliest first, where (frames, classes) of log-probabilities may spell `word`, given as classes."""
    frames = np.maximum(frames, _FLOOR, dtype=np.float64)
    starts = _free(frames)
    ends = _ends(frames, word, starts) + _free(frames[::-1])[::-1]
    found: list[Occurrence] = []
    while ends[last := int(ends.argmax())] > -most_cost:
        backwards = _ends(frames[last::-1], word[::-1], np.where(np.arange(last + 1), -np.inf, 0))
        first = last - int((backwards + starts[last::-1]).argmax())
        cost = -np.logaddexp.reduce(ends[max(last - _SLACK, 0) : last + _SLACK + 1])
        if not any(first < other.stop and other.start <= last for other in found):
            found.append(Occurrence(first, last + 1, max(float(cost), 0)))
        ends[first : last + _SLACK + 1] = -np.inf
    return found
