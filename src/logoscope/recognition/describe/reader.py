"""Reading lines of lettering. A reading keeps the odds of every letter, so that any name can be tested against it."""

import math
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Lines, Pixels
from logoscope.core.lines import directions, lengths, line_boxes, stretches
from logoscope.recognition.describe.straightening import END_MARGIN, pack, straighten
from logoscope.recognition.spelling import ALPHABET, BLANK, SPACE, classes_of
from logoscope.runtime.networks import Network

_ROWS = 256, 1024  # Strips are packed in rows of one of these widths.
_LONGEST, _OVERLAP = 36, 10  # in heights of the letters
# A line under this many heights long may be squashed, and its slope is unsure. It is also read level and widened.
_STUBBY, _WIDER, _SLIGHT = 2.8, 1.7, 0.95
_TWINS = classes_of("il1"), classes_of("o0")  # Many fonts draw these alike, so doubt among them is no lack of clarity.
_STEEP = 0.8  # A line with this sine may run either way.


def _in_pieces(lines: Lines) -> Lines:
    """A row of boards may be one very long line. It is read in pieces that overlap by a long name."""
    pieces = []
    for line, length in zip(lines[:, None], (lengths(lines) / lines[:, 4]).tolist(), strict=True):
        share = min(_LONGEST / length, 1)
        starts = np.linspace(0, 1 - share, math.ceil(max(length - _LONGEST, 0) / (_LONGEST - _OVERLAP)) + 1)
        pieces.append(stretches(line.repeat(len(starts), axis=0), starts, starts + share))
    return np.concatenate(pieces)


def _levelled(lines: Lines) -> Lines:
    """Those with a slight slope lose it."""
    slight = directions(lines)[:, 0] > _SLIGHT
    lines[slight, 1] = lines[slight, 3] = (lines[slight, 1] + lines[slight, 3]) / 2
    return lines


class Reading(NamedTuple):
    line: Floats  # (5,)
    frames: Floats  # (frames, classes) of log-probabilities
    text: str  # the likeliest spelling
    clarity: float  # the probability of its least sure letter

    @classmethod
    def of(cls, line: Floats, frames: Floats) -> "Reading":
        best = frames.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        sureness = frames.max(axis=1)
        for twins in _TWINS:
            sureness = np.maximum(sureness, np.logaddexp.reduce(frames[:, twins], axis=1))
        classes, peaks = best[starts], np.maximum.reduceat(sureness, starts)
        text = " ".join("".join(ALPHABET[letter] for letter in classes.tolist() if letter != BLANK).split())
        return cls(line, frames, text, float(np.exp(peaks[classes > SPACE].min(initial=0))))

    def box(self, start: int, stop: int) -> Boxes:
        """Around some frames' letters. The reader marks a letter near its middle, so each side gets half of one."""
        length, count = float(lengths(self.line[None])[0]), len(self.frames)
        margin, spoken = END_MARGIN * self.line[4] / length, self.frames.argmax(axis=1) > SPACE
        half = 0.5 / max(len(self.text), 1)
        first, last = np.array([start + 0.5, stop - 0.5]) / count * (1 + 2 * margin) - margin + [-half, half]
        first, last = first if spoken[:start].any() else 0, last if spoken[stop:].any() else 1
        return line_boxes(stretches(self.line[None], first, max(last, first + half)))[0]

    def word_boxes(self, least_letters: int) -> list[Boxes]:
        best = self.frames.argmax(axis=1)
        letters = np.flatnonzero((best > SPACE) & (np.diff(best, prepend=-1) != 0))
        words = np.split(letters, np.searchsorted(letters, np.flatnonzero(best == SPACE)))
        return [self.box(word[0], word[-1] + 2) for word in words if len(word) >= least_letters]


class Reader:
    def __init__(self, network: Network) -> None:
        self._network = network

    def read(self, pixels: Pixels, lines: Lines) -> list[Reading]:
        """The lines in which it sees two letters or more."""
        if not len(lines):
            return []
        lines = _in_pieces(lines)
        lines = np.concatenate([lines, stretches(lines[np.abs(directions(lines)[:, 1]) > _STEEP], 1, 0)])
        again = _levelled(lines[lengths(lines) < _STUBBY * lines[:, 4]])
        strips = [straighten(pixels, line) for line in lines] + [straighten(pixels, line, _WIDER) for line in again]
        lines = np.concatenate([lines, again])
        widest = max(strip.shape[1] for strip in strips)
        rows, places = pack(strips, next(width for width in _ROWS if width >= widest))
        frames = np.concatenate([self._network.run(row[None])[0][0] for row in rows])
        readings = (Reading.of(line, frames[place]) for line, place in zip(lines, places, strict=True))
        return [reading for reading in readings if len(reading.text) > 1]
