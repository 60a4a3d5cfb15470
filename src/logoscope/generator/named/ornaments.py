"""Emblems, wings and frames, placed around a name."""

from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.generator.named import emblems
from logoscope.generator.named.strokes import Stroke, Strokes, mirrored, paired
from logoscope.generator.named.traits import Dice, Traits


class Kind(Enum):
    CREST = auto()  # an emblem above the name
    PENDANT = auto()  # one under it
    HALO = auto()  # a round one behind it
    SWORD = auto()
    WINGS = auto()
    RULES = auto()  # a blade above it and one below
    FRAME = auto()
    PLATE = auto()  # that it is cut from


_KINDS = *Kind, *[Kind.CREST] * 7, *[Kind.PENDANT] * 4, Kind.HALO  # as often as they are chosen


class _Room(NamedTuple):
    """What the letters take up."""

    half_width: float
    bottom: float
    top: float

    @property
    def middle(self) -> float:
        return (self.bottom + self.top) / 2


def _moved(strokes: Strokes, scale: float, x: float, y: float) -> list[Stroke]:
    return [one._replace(points=one.points * scale + (x, y)) for one in strokes]


def _beside(strokes: Strokes, radius: float, letters: Floats, way: int) -> list[Stroke]:
    """Just above (1) or under (−1) the letters."""
    scaled = _moved(strokes, radius, 0, 0)
    points = np.concatenate([one.points for one in scaled if one.inked])
    near = letters[np.abs(letters[:, 0]) <= max(0.8 * radius, np.abs(letters[:, 0]).min())]
    return _moved(iter(scaled), 1, 0, way * ((near[:, 1] * way).max() - (points[:, 1] * way).min() + 0.12))


def _plate(room: _Room, margin: float, point: float, inked: bool) -> Stroke:
    """Its ends come to a point, or with a negative one are notched."""
    x, reach = room.half_width + margin + 0.1 - min(point, 0), (room.top - room.bottom) / 2 + margin
    half = (0, reach), (x, reach), (x + point, 0), (x, -reach), (0, -reach)
    return mirrored(*np.add(half, (0, room.middle)), inked=inked)


def _rules(room: _Room) -> Strokes:
    for y in (room.top + 0.25, room.bottom - 0.25):
        yield from paired(np.array([(0.3, y), (0.5, y + 0.06), (room.half_width + 0.5, y), (0.5, y - 0.06)]))
        yield mirrored((0, y + 0.17), (0.2, y), (0, y - 0.17))


class Ornament(NamedTuple):
    kind: Kind
    dice: Dice

    @classmethod
    def draw(cls, dice: Dice) -> "Ornament":
        return cls(_KINDS[dice.index("kind", len(_KINDS))], dice)

    def suited(self, traits: Traits) -> Traits:
        """Without the thorns that would run into it."""
        halved = {name: getattr(traits, name) / 2 for name in ("thicket", "barbs", "horns", "wings")}
        traits = traits._replace(**halved | ({"wings": 0} if self.kind is Kind.WINGS else {}))
        if self.kind in (Kind.RULES, Kind.FRAME, Kind.PLATE):
            straight = dict.fromkeys(("arch", "bridge", "crown", "fangs", "horns", "wings", "thicket", "outlined"), 0)
            return traits._replace(**straight, initials=traits.initials / 3)
        return traits._replace(slant=0)

    def strokes(self, letters: Floats) -> list[Stroke]:
        """For the points of some letters' outlines, which stand around x = 0."""
        kind, dice = self
        room = _Room(np.abs(letters[:, 0]).max(), letters[:, 1].min(), letters[:, 1].max())
        size, point = 1 + 0.25 * dice.one("size"), (0, 0.45, -0.35)[dice.index("ends", 3)]
        match kind:
            case Kind.CREST | Kind.PENDANT:
                emblem = emblems.ALL[dice.index("emblem", len(emblems.ALL))](dice)
                radius = size * (0.65 + 0.29 * min(room.half_width, 6))
                return _beside(emblem, radius, letters, 1 if kind is Kind.CREST else -1)
            case Kind.HALO:
                emblem = emblems.ROUND[dice.index("emblem", len(emblems.ROUND))](dice)
                radius = max(0.68 * size * min(room.half_width, 6), (room.top - room.bottom) / 2 + 1.8)
                return _moved(emblem, radius, 0, room.middle)
            case Kind.SWORD:
                scale = 0.7 + 0.1 * min(room.half_width, 6)
                return _moved(emblems.sword((room.top - room.bottom + 0.4) / scale + 1.7), scale, 0, room.top + 0.3)
            case Kind.WINGS:
                scale = size * (0.55 + 0.35 * (room.top - room.bottom))
                right = _moved(emblems.wing(dice), scale, room.half_width + 0.15, room.middle)
                return [stroke for one in right for stroke in paired(*one)]
            case Kind.RULES:
                return list(_rules(room))
            case Kind.FRAME:
                return [_plate(room, 0.34, point, True), _plate(room, 0.24, point, False)]
            case Kind.PLATE:
                return [
                    _plate(room, margin, point, inked) for margin, inked in ((0.42, True), (0.35, False), (0.26, True))
                ]
