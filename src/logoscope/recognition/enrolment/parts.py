"""Reading a reference, and telling its name from its symbol."""

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import area, as_boxes, containment, hull, mask_box, suppress
from logoscope.core.lines import as_lines, line_boxes
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import fit
from logoscope.recognition.describe.finder import Finder
from logoscope.recognition.describe.reader import Reader
from logoscope.recognition.enrolment import Form, Inscription
from logoscope.recognition.plans import Plan

_SIDE, _MARGIN = 300, 42
_READING = Plan(zoom=0.52, widest_step=2, min_score=1, boxes=1, shortlisted=0, lines=8, verified=0)
_MOST, _LEAST = 0.72, 0.05  # shares of the logo's area that a part may take up


def read_inscriptions(rgb: Pixels, finder: Finder, reader: Reader) -> tuple[Inscription, ...]:
    """The lettering in a tight picture of a logo. Where readings overlap, the longest clear one stands."""
    logo = fit(rgb, _SIDE)
    height, width = logo.shape[:2]
    ground = np.median(np.concatenate([logo[0], logo[-1], logo[:, 0], logo[:, -1]]), axis=0).tolist()
    page = cv2.copyMakeBorder(logo, _MARGIN, _MARGIN, _MARGIN, _MARGIN, cv2.BORDER_CONSTANT, value=ground)
    whole = as_lines([_MARGIN, _MARGIN + height / 2, _MARGIN + width, _MARGIN + height / 2, height * 0.92])
    lines = np.concatenate([finder.propose(page, plan=_READING).lines, whole[: int(width > 1.5 * height)]])
    readings = reader.read(page, lines)
    # Read as one line, a lockup gives its name too, but not where that lies.
    traced = np.array([not np.array_equal(reading.line, whole[0]) for reading in readings], bool)
    lines = as_lines([reading.line for reading in readings])
    boxes = ((line_boxes(lines) - _MARGIN) / as_boxes([width, height] * 2)).clip(0, 1)
    ranks = np.array([reading.clarity**0.5 * len(reading.text) - 1e-3 * reading.line[4] for reading in readings])
    kept = suppress(containment(boxes, boxes) > 0.6, ranks * np.where(traced, 1, 0.85))
    kept = kept[area(boxes[kept]) > 0]
    kept = kept[np.argsort(boxes[kept] @ [0.1, 0.5, 0.1, 0.5])]
    return tuple(
        Inscription(
            readings[at].text,
            round(readings[at].clarity, 3),
            round(float(lines[at, 4] / lines[kept, 4].max()), 3),
            tuple(round(edge, 3) for edge in boxes[at].tolist()),
        )
        for at in kept
    )


def _beside(box: Boxes) -> Boxes:
    """The largest strip of the logo above, below or to one side of a box."""
    left, top, right, bottom = box
    strips = as_boxes([[0, 0, 1, top], [0, bottom, 1, 1], [0, 0, left, 1], [right, 0, 1, 1]])
    return strips[area(strips).argmax()]


def _is_legible(line: Inscription) -> bool:
    """A few strokes of a symbol may read as a short word, and such a part of it would be like anything."""
    return len(line.text) > 2 and line.clarity > (0.3 if len(line.text) > 4 else 0.7)


def find_parts(inscriptions: tuple[Inscription, ...], mark: Mark | None) -> dict[Form, Boxes]:
    """The boxes, in fractions of the logo, of a name and a symbol that may appear alone. `mark` is None for a photo."""
    legible = list(filter(_is_legible, inscriptions))
    parts = {}
    if legible:
        parts[Form.NAME] = hull(as_boxes([line.box for line in legible if line.height > 0.6] or legible[0].box))
        rest = _beside(hull(as_boxes([line.box for line in legible])))
        if mark and area(rest[None])[0] > _LEAST and _stands_apart(mark, rest):
            parts[Form.SYMBOL] = rest
    if mark and len(mark.parts) and Form.SYMBOL not in parts and len(legible) < 2 and _is_lockup(mark, bool(legible)):
        parts[Form.SYMBOL], parts[Form.NAME] = sorted(mark.parts, key=lambda box: mark.piece(box).aspect)
    return {
        form: box
        for form, box in parts.items()
        if _LEAST < area(box[None])[0] < _MOST + 0.15 * (Form.SYMBOL in parts) or form == Form.SYMBOL
    }


def _is_lockup(mark: Mark, lettered: bool) -> bool:
    """Whether its two parts are a compact symbol and something longer, and not a word with a wide gap in it."""
    symbol, name = sorted(map(mark.piece, mark.parts), key=lambda part: part.aspect)
    return symbol.aspect < 2 < name.aspect and (not lettered or len(symbol.rgba) > 1.35 * len(name.rgba))


def _stands_apart(mark: Mark, strip: Boxes) -> bool:
    """Whether a strip holds whole shapes of some size, and is not a slice of a badge."""
    solid = (mark.rgba[..., 3] > 64).view(np.uint8)
    left, top, right, bottom = (strip * (solid.shape[::-1] * 2)).astype(int)
    count, shapes = cv2.connectedComponents(solid)
    within, whole = (
        np.bincount(part.ravel(), minlength=count)[1:] for part in (shapes[top:bottom, left:right], shapes)
    )
    box = mask_box(solid[top:bottom, left:right])
    large = box is not None and min(box[2] - box[0], box[3] - box[1]) > 0.3 * min(solid.shape)
    return large and bool(within[within > 0.85 * whole].sum() > 0.85 * within.sum())
