"""The places in a pile that may be logos: the finder's best boxes, and lettering that it left out."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices, Lines
from logoscope.core.boxes import area, as_boxes, clip, intersection, iou, suppress
from logoscope.core.lines import as_lines, lengths, line_boxes
from logoscope.index.described import logo_logits
from logoscope.recognition.describe import Description
from logoscope.recognition.describe.embedder import DIMENSIONS
from logoscope.recognition.describe.reader import Reading
from logoscope.recognition.plans import allowance

_LEAST_LOGIT = -2.5
UNBOXED = -3.0  # the logit of lettering by itself
_BOXES, _LINES = 4, 3  # in a picture of 512 pixels
_LEGIBLE, _CLEAR = 0.15, 0.5
_RUNNING_WORDS = 4


class Sightings(NamedTuple):
    """A row for each, in the order of the pictures."""

    pictures: Indices
    boxes: Boxes
    logits: Floats  # that it is a whole logo
    embeddings: Floats  # zeros for lettering by itself
    words: Indices  # objects: the main lettering in it, or ""
    running: Indices  # booleans: whether that is part of a longer text

    @classmethod
    def joined(cls, parts: Sequence["Sightings"]) -> "Sightings":
        kinds = zip(((), (4,), (), (DIMENSIONS,), (), ()), ("i4", "f4", "f4", "f2", "O", "?"), strict=True)
        empty = (np.zeros((0, *shape), kind) for shape, kind in kinds)
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))


class _Phrase(NamedTuple):
    text: str
    box: Boxes
    height: float
    running: bool


def _phrases(reading: Reading) -> Iterator[_Phrase]:
    """A short line is one name. A row of boards, or a sentence, is taken word by word."""
    words, height = reading.text.split(), float(reading.line[4])
    if len(set(words)) == len(words) < _RUNNING_WORDS or max(map(len, words)) < 3:
        yield _Phrase(reading.text, line_boxes(reading.line[None])[0], height, False)
        return
    long, running = [word for word in words if len(word) >= 3], len(set(words)) >= _RUNNING_WORDS
    yield from (_Phrase(word, box, height, running) for word, box in zip(long, reading.word_boxes(3), strict=False))


def _are_letters(boxes: Boxes, lines: Lines) -> Indices:
    """Whether each box is a letter or two in a line of them. Every `S` is like every other."""
    inside = intersection(boxes, line_boxes(lines)) > 0.6 * area(boxes)[:, None]
    sides = (boxes[:, 2:] - boxes[:, :2]).max(axis=1, keepdims=True)
    return (inside & (sides < np.minimum(1.8 * lines[:, 4], 0.45 * lengths(lines)))).any(axis=1)


def sightings_in(description: Description, number: int, width: int, height: int) -> Sightings:
    regions, side = description.regions, max(width, height)
    logits = logo_logits(regions)
    legible = [reading for reading in description.readings if reading.clarity > _LEGIBLE and len(reading.text) > 3]
    lines = as_lines([reading.line for reading in legible])
    whole = np.flatnonzero((logits > _LEAST_LOGIT) & ~_are_letters(regions.boxes, lines))
    candidates = regions.boxes[whole]
    kept = whole[suppress(iou(candidates, candidates) > 0.3, logits[whole], allowance(_BOXES, side))]
    boxes = regions.boxes[kept]

    clear = (reading for reading in description.readings if reading.clarity > _CLEAR and len(reading.text) > 2)
    phrases = sorted(
        (one for line in clear for one in _phrases(line)), key=lambda one: -one.height * len(one.text) ** 0.5
    )
    written = clip(as_boxes([one.box for one in phrases]), width, height)
    shared = intersection(boxes, written)
    holds = (shared > 0.7 * area(written)) & (shared > 0.08 * area(boxes)[:, None])
    main = [phrases[row.argmax()] if row.any() else None for row in holds]
    alone = np.flatnonzero(~(shared > 0.5 * area(written)).any(axis=0) & (area(written) > 16))
    alone = alone[[sum(map(str.isalpha, phrases[at].text)) >= 3 for at in alone]] if len(alone) else alone
    alone = alone[suppress(iou(written[alone], written[alone]) > 0.3, -alone, allowance(_LINES, side))]
    main += [phrases[at] for at in alone]
    return Sightings(
        np.full(len(main), number, np.int32),
        np.concatenate([boxes, written[alone]]),
        np.concatenate([logits[kept], np.full(len(alone), UNBOXED)], dtype=np.float32),
        np.concatenate([regions.embeddings[kept], np.zeros((len(alone), DIMENSIONS))], dtype=np.float16),
        np.array([one.text if one else "" for one in main], object),
        np.array([bool(one and one.running) for one in main], bool),
    )
