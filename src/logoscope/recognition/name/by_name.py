"""What the lettering in and around a box says for a brand, or against it."""

from collections.abc import Sequence

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import area, as_boxes, intersection
from logoscope.core.lines import as_lines, line_boxes
from logoscope.recognition.describe.reader import Reading
from logoscope.recognition.name.calibration import MisspellingEvidence, NameEvidence
from logoscope.recognition.name.lexicon import Lexicon, Sighting

NO_SHAPE = -4.0  # A shape's logit counts for no less than this, which is also that of a brand with no picture.
_MOST_EXCESS = 8.0
_MARGIN = 0.2  # of a word's height
_CUT_SHARE = 0.06  # of a box's area, from which a word that it cuts counts
_INSIDE = 0.7
_LEAST_SHARE = 0.06  # of a box's area that its name takes up
_MAIN_LINE = 0.3  # the same, for a line that may speak against it


def _holds(boxes: Boxes, others: Boxes, least_share: float, inside: float = _INSIDE) -> Indices:
    """For each box and each of `others`, whether that lies in the box and is not lost in it."""
    shared = intersection(boxes, others)
    return (shared > inside * area(others)) & (shared > least_share * area(boxes)[:, None])


def around(boxes: Boxes, words: Boxes) -> Indices:
    return _holds(boxes, words, _LEAST_SHARE)


def sighted_in(boxes: Boxes, brands: Indices, sightings: Sequence[Sighting]) -> Indices:
    """For each box and each sighting, whether that is of the box's brand and lies in it."""
    same_brand = brands[:, None] == np.array([sighting.brand for sighting in sightings], int)
    return same_brand & around(boxes, as_boxes([sighting.box for sighting in sightings]))


def fragments(boxes: Boxes, words: Boxes) -> Floats:
    """For each box, from 0 to 1, how plainly it cuts through a word."""
    if not len(words):
        return np.zeros(len(boxes))
    shared = intersection(boxes, words)
    taken = shared / np.maximum(area(words), 1)
    inside = shared > 0.55 * area(boxes)[:, None]
    across = (shared > _CUT_SHARE * area(boxes)[:, None]) * (taken - 0.15) * 6
    return np.minimum(np.where(inside, 1, across), (0.8 - taken) * 4).max(axis=1, initial=0).clip(0, 1)


def with_margins(names: Sequence[Sighting]) -> Boxes:
    """Their boxes, as anyone would draw them."""
    return as_boxes([name.box + _MARGIN * name.height * np.array([-1, -1, 1, 1]) for name in names])


def name_evidence(sightings: Sequence[Sighting], shape_logits: Floats) -> NameEvidence:
    rows = [(one.cost, min(len(one.word.spelling), 9), one.word.share, one.word.guessed) for one in sightings]
    cost, letters, share, guessed = np.reshape(rows, (-1, 4)).T
    return NameEvidence(shape_logits.clip(NO_SHAPE, 4), cost, np.log(letters), 1 - share, guessed)


def _excess(sighting: Sighting) -> float:
    return min(max(sighting.cost - sighting.blur, 0), _MOST_EXCESS)


def misspelling_evidence(
    boxes: Boxes, brands: Indices, readings: Sequence[Reading], sightings: Sequence[Sighting], lexicon: Lexicon
) -> tuple[Indices, MisspellingEvidence]:
    """The boxes that have a main line which may be another word, and the evidence for each."""
    main = _holds(boxes, line_boxes(as_lines([reading.line for reading in readings])), _MAIN_LINE, inside=0.5)
    sighted, found = sighted_in(boxes, brands, sightings), []
    for row in np.flatnonzero(main.any(axis=1)).tolist():
        own = [readings[at] for at in np.flatnonzero(main[row]).tolist() if len(readings[at].text.replace(" ", "")) > 2]
        if own and not any(lexicon.holds_piece(brands[row], reading.text) for reading in own):
            excesses = (_excess(sightings[at]) for at in np.flatnonzero(sighted[row]).tolist())
            found.append((row, min(excesses, default=_MOST_EXCESS), max(reading.clarity for reading in own)))
    rows, excess, clarity = np.reshape(found, (-1, 3)).T
    return rows.astype(int), MisspellingEvidence(excess, clarity, excess * clarity)
