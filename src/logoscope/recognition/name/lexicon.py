"""Finding the brands' words among the lines that were read in a picture."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import as_boxes, hull
from logoscope.core.lines import as_lines, directions, lengths, normals
from logoscope.recognition.describe.reader import Reading
from logoscope.recognition.enrolment.words import Word
from logoscope.recognition.name.ctc import occurrences
from logoscope.recognition.spelling import classes_of

MOST_COST = 13.0
_RUNNING_WORDS = 3  # A name among this many other words is only mentioned.
_ROW_OF_BOARDS = 3  # A name that stands so often in one row is not, whatever slogans are between.


class Sighting(NamedTuple):
    brand: int
    word: Word
    box: Boxes  # (4,)
    height: float  # of the letters
    cost: float  # minus the log-probability that the word is spelt there
    blur: float  # the same for the reader's own best guess, frame by frame
    running: bool  # whether it stands in running text


def _neighbours(readings: Sequence[Reading]) -> tuple[Indices, Indices]:
    """For each pair of lines: whether the second goes on after the first, and whether it stands just under it."""
    lines = as_lines([reading.line for reading in readings])
    heights, long, centres = lines[:, 4], lengths(lines), (lines[:, :2] + lines[:, 2:4]) / 2
    apart, tall = centres - centres[:, None], (heights + heights[:, None]) / 2
    along, down = ((apart * axis[:, None]).sum(axis=2) for axis in (directions(lines), normals(lines)))
    alike = (directions(lines) @ directions(lines).T > 0.93) & (np.abs(np.log(heights / heights[:, None])) < 0.9)
    gap = along - (long + long[:, None]) / 2
    after = alike & (np.abs(down) < 0.5 * tall) & (gap > -0.5 * tall) & (gap < 1.5 * tall)
    under = alike & (down > 0.6 * tall) & (down < 2 * tall) & (np.abs(along) < np.maximum(long, long[:, None]) / 2)
    return after, under


def _in_a_row(sightings: Sequence[Sighting], one: Sighting, line: Floats) -> bool:
    """Whether `one`, which was read in `line`, is repeated along it and beyond its ends, as on a row of boards."""
    same = [other for other in sightings if other.word == one.word and abs(np.log(other.height / one.height)) < 0.5]
    boxes = as_boxes([other.box for other in same])
    apart = (boxes - one.box).reshape(-1, 2, 2).mean(axis=1)
    along, down = apart @ directions(line[None])[0], apart @ normals(line[None])[0]
    places = np.sort(along[np.abs(down) < 0.5 * one.height + 0.03 * np.abs(along)])
    return 1 + int((np.diff(places) > 2 * one.height).sum()) >= _ROW_OF_BOARDS


def _blur(frames: Floats) -> float:
    return float(-frames.max(axis=1).sum())


def _other_words(text: str, spelling: str) -> int:
    """Words that are neither the name, a piece of it, nor a repeat of another: boards repeat, sentences don't."""
    others: list[str] = []
    for word in text.split():
        if len(word) > 1 and all(
            len(_pairs(word) & _pairs(known)) * 2 < len(word) - 1 for known in (spelling, *others)
        ):
            others.append(word)
    return len(others)


def _pairs(spelling: str) -> set[tuple[str, str]]:
    return set(pairwise(spelling))


class Lexicon:
    """The words of each brand, by the brand's number."""

    def __init__(self, words: Sequence[Sequence[Word]]) -> None:
        self._words = words
        self._owners: dict[str, list[tuple[int, Word]]] = defaultdict(list)
        for brand, own in enumerate(words):
            for word in own:
                self._owners[word.spelling].append((brand, word))
        self._classes = {spelling: classes_of(spelling) for spelling in self._owners}
        self._with_pair: dict[tuple[str, str], list[str]] = defaultdict(list)
        for spelling in self._owners:
            for pair in _pairs(spelling):
                self._with_pair[pair].append(spelling)

    def holds_piece(self, brand: int, text: str) -> bool:
        """Whether `text` is a piece of one of the brand's words, as a half-hidden sign gives."""
        return any(text.replace(" ", "") in word.spelling for word in self._words[brand])

    def _candidates(self, text: str, frames: Floats) -> Iterator[str]:
        """Those that share some pairs of letters with the reading, and whose letters may all be in it."""
        shared = Counter(
            spelling for pair in _pairs(text.replace(" ", "")) for spelling in self._with_pair.get(pair, ())
        )
        peaks = frames.max(axis=0).tolist() if shared else []
        for spelling, count in shared.items():
            if 3 * count >= len(spelling) - 1 and sum(peaks[at] for at in self._classes[spelling]) > -MOST_COST:
                yield spelling

    def spot(self, readings: Sequence[Reading]) -> list[Sighting]:
        """A name may also run over two lines, or over a gap in one."""
        if not (readings and self._owners):
            return []
        after, under = _neighbours(readings)
        beside = after | after.T | under | under.T
        sightings: list[Sighting] = []
        lines: list[Floats] = []
        for number, reading in enumerate(readings):
            for spelling in self._candidates(reading.text, reading.frames):
                found = occurrences(reading.frames, self._classes[spelling], MOST_COST)
                running = len(found) == 1 and self._is_running(spelling, [number], readings, beside)  # Boards repeat.
                for start, stop, cost in found:
                    box, height, blur = reading.box(start, stop), reading.line[4], _blur(reading.frames[start:stop])
                    sightings += [
                        Sighting(*owner, box, height, cost, blur, running) for owner in self._owners[spelling]
                    ]
            lines += [reading.line] * (len(sightings) - len(lines))
        sightings = [
            one._replace(running=False) if one.running and _in_a_row(sightings, one, line) else one
            for one, line in zip(sightings, lines, strict=True)
        ]
        for pair in np.argwhere(after | under).tolist():
            sightings += self._across(pair, readings, beside)
        return sightings

    def _across(self, pair: list[int], readings: Sequence[Reading], beside: Indices) -> Iterator[Sighting]:
        first, second = (readings[number] for number in pair)
        frames, joint = np.concatenate([first.frames, second.frames]), len(first.frames)
        for spelling in self._candidates(first.text + second.text, frames):
            if len(spelling) < 5 or not (first.text[-2:] in spelling or second.text[:2] in spelling):
                continue
            for start, stop, cost in occurrences(frames, self._classes[spelling], MOST_COST):
                if start < joint - 2 and stop > joint + 2:
                    box = hull(as_boxes([first.box(start, joint), second.box(0, stop - joint)]))
                    running = self._is_running(spelling, pair, readings, beside)
                    height, blur = first.line[4], _blur(frames[start:stop])
                    yield from (Sighting(*owner, box, height, cost, blur, running) for owner in self._owners[spelling])

    @staticmethod
    def _is_running(spelling: str, own: list[int], readings: Sequence[Reading], beside: Indices) -> bool:
        """By the other words in its line, and in wordy lines of the same height around it."""
        height, words = readings[own[0]].line[4], _other_words(" ".join(readings[at].text for at in own), spelling)
        for at in np.flatnonzero(beside[own].any(axis=0)).tolist():
            if at not in own and abs(np.log(readings[at].line[4] / height)) < 0.25:
                around = _other_words(readings[at].text, spelling)
                words += around * (around >= _RUNNING_WORDS)
        return words >= _RUNNING_WORDS
