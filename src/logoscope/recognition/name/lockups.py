"""A symbol with its name beside it is one logo, and is reported once: as the references show it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import as_boxes, hull, iou
from logoscope.core.detections import Basis
from logoscope.recognition.enrolment import Appearance, Form
from logoscope.recognition.name.by_name import sighted_in
from logoscope.recognition.name.lexicon import Sighting

_GAP = 0.9  # the most, in heights of the name, above or below it; twice that beside it
_ALIGNED = 0.5  # the least share of the narrower box that faces the other
_SIZES = 0.5, 7  # of the symbol, in heights of the name


class Logos(NamedTuple):
    boxes: Boxes
    brands: Indices
    chances: Floats
    fits: Floats
    bases: list[Basis]


def usual_form(references: Sequence[Appearance]) -> Form:
    """What a brand's references mostly show: a whole of parts, a name alone, or a symbol alone."""
    if 3 * sum(one.has_parts for one in references) > len(references):
        return Form.WHOLE
    return Form.NAME if 2 * sum(one.is_lettered for one in references) >= len(references) else Form.SYMBOL


def _neighbours(boxes: Boxes, brands: Indices, is_name: Indices, is_symbol: Indices) -> list[tuple[int, int]]:
    """Pairs of rows, a name's and then its symbol's. No row is in two, and the closest go first."""
    sizes = boxes[:, 2:] - boxes[:, :2]
    gaps = np.maximum(boxes[:, None, :2], boxes[:, :2]) - np.minimum(boxes[:, None, 2:], boxes[:, 2:])
    facing, heights = -gaps / np.minimum(sizes[:, None], sizes) > _ALIGNED, sizes.min(axis=1)[:, None]
    apart = np.minimum(
        np.where(facing[..., 0], gaps[..., 1], np.inf), np.where(facing[..., 1], gaps[..., 0] / 2, np.inf)
    )
    scale = np.sqrt(sizes.prod(axis=1)) / heights
    fitting = is_name[:, None] & is_symbol & (brands[:, None] == brands) & (scale > _SIZES[0]) & (scale < _SIZES[1])
    pairs: list[tuple[int, int]] = []
    for name, symbol in sorted(
        np.argwhere(fitting & (apart < _GAP * heights)).tolist(), key=lambda at: apart[at[0], at[1]]
    ):
        if not any(name == other[0] or symbol == other[1] for other in pairs):
            pairs.append((name, symbol))
    return pairs


def join(logos: Logos, names: Sequence[Sighting], shown: Sequence[Form]) -> None:
    """In place. Of each pair, one row becomes the logo and the other's chance becomes 0. `shown` is by brand."""
    if not names:
        return
    boxes, brands, chances, fits, bases = logos
    sighted = sighted_in(boxes, brands, names)
    bare = (sighted & (iou(boxes, as_boxes([name.box for name in names])) > 0.4)).any(axis=1)
    for name, symbol in _neighbours(boxes, brands, bare & (chances > 0.3), ~sighted.any(axis=1) & (chances > 0.15)):
        pair, form = [name, symbol], shown[brands[name]]
        kept, dropped = pair if form == Form.NAME else pair[::-1]
        if form == Form.WHOLE:
            boxes[kept] = hull(boxes[pair])
        chances[kept], chances[dropped] = 1 - (1 - chances[pair]).prod(), 0
        fits[kept], bases[kept] = fits[pair].max(), "both"
