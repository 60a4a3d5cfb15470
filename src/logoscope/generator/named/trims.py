"""A logo's second colour: a rim or a shadow under the letters, or their ornament."""

from collections.abc import Sequence
from enum import Enum, auto

import cv2
import numpy as np

from logoscope.core.arrays import Floats
from logoscope.generator.card import Colour, Look
from logoscope.generator.named.fields import Field
from logoscope.generator.named.traits import Dice

_DISTINCT = 130  # the least difference between two of a logo's colours, in some channel
_RIM, _GAP, _SHADOW = 1.7, 0.6, 3.5  # cells
_SHADOW_STEPS = 8


class Trim(Enum):
    RIM = auto()
    SHADOW = auto()
    ORNAMENT = auto()


def second_colour(look: Look, inks: Sequence[Colour], dice: Dice) -> Colour | None:
    """One of a style's `inks` that stands out from the look's ink and its ground."""
    apart = np.abs(np.array(inks)[:, None] - [look.ink, look.ground]).max(axis=2).min(axis=1)
    rows = np.flatnonzero(apart >= _DISTINCT)
    return inks[rows[dice.index("second colour", len(rows))]] if len(rows) else None


def _cast(field: Field, across: float) -> Floats:
    """The shape, swept downwards and to one side."""
    swept = field.distances
    for share in np.linspace(0, 1, _SHADOW_STEPS + 1)[1:]:
        move = np.column_stack([np.eye(2), np.array([across, 1]) * _SHADOW * field.zoom * share])
        swept = np.maximum(swept, cv2.warpAffine(field.distances, move, swept.shape[::-1], borderValue=[-_SHADOW]))
    return swept


def layers(field: Field, trim: Trim, dice: Dice) -> tuple[Floats, Floats]:
    """The distances of what has the second colour, and of what lies on that in the first."""
    distances = field.distances
    if trim is Trim.ORNAMENT and field.ornament is not None:
        return np.minimum(distances, field.ornament), np.minimum(distances, -field.ornament)
    if trim is Trim.SHADOW:
        return _cast(field, np.sign(dice.one("light")) * 0.8) + _GAP, distances
    return distances + _RIM, distances
