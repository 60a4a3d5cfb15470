"""Blades that grow from the letters. Symmetry mirrors their tips, while each stays rooted in its own letter."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.generator.named.faces import glyph, stem_width
from logoscope.generator.named.layout import Layout
from logoscope.generator.named.traits import Dice

# Only these stay themselves with a longer stem: an n that grows upwards is an h, and a D that grows downwards a P.
_FOOTED, _HORNED = "AEFHIKLMNPRTVWXYfhkmpqxy147", "AEFHKLMNUVWXYbdhkl"
_OPEN_FOOTED = "FPTYfr"  # A blade from the foot of one of these would make another letter of it: an E, an R or a t.
_SUNK = 0.22  # how deep inside a stem its blade starts
_FAINT = 0.06  # A trait under this grows nothing.
_ALONG = np.linspace(0, 1, 25)[:, None]
_MIRROR = np.array([-1, 1])


def _unit(vectors: Floats) -> Floats:
    return vectors / np.hypot(vectors[..., :1], vectors[..., 1:]).clip(1e-9)


def _normal(vectors: Floats) -> Floats:
    return vectors[..., ::-1] * _MIRROR


class Blade(NamedTuple):
    root: Floats  # where it leaves the letter
    heading: Floats  # in which direction
    tip: Floats
    half_width: float
    sunk: float = 0  # the length of the stem that it continues; without one, it flares like a thorn
    twigs: float = 0
    wave: float = 0


def blade_polygons(blades: Sequence[Blade]) -> list[Floats]:
    """Each blade's outline around its curved spine, and then those of the twigs."""
    if not blades:
        return []
    root, heading, tip, half_width, sunk, twigs, wave = (
        np.reshape(column, (len(blades), 1, -1)) for column in zip(*blades, strict=True)
    )
    length = np.linalg.norm(tip - root, axis=2, keepdims=True)
    spine = (1 - _ALONG**2) * root + 1.1 * _ALONG * (1 - _ALONG) * heading * length + _ALONG**2 * tip
    spine += _normal(heading) * wave * length * np.sin(_ALONG * 3 * np.pi) * _ALONG * (1 - _ALONG)
    headings = _unit(np.gradient(spine, axis=1))
    widths = half_width * np.where(sunk, 1 - _ALONG**1.15, 0.62 * (1 - _ALONG) + 0.38 * (1 - _ALONG) ** 7)
    sides = _normal(headings) * widths
    back, base = root - heading * np.where(sunk, sunk, half_width), sides[:, :1] * np.where(sunk, 0.9, 0.2)
    grown = []
    for at in np.flatnonzero(twigs * length >= 0.25).tolist():
        blade, long = blades[at], length[at, 0, 0]
        outwards = -1 if blade.heading[1] * blade.tip[0] > 0 else 1
        for step, side in ((7, 1), (11, -1), (15, 1))[: int(blade.twigs * long * 4)]:
            start, ahead = spine[at, step], headings[at, step]
            away, reach = _normal(ahead) * side * outwards, min(0.42 * long * (1 - _ALONG[step, 0] / 2), 0.55)
            end, width = start + reach * (0.75 * away + 0.65 * ahead), min(widths[at, step, 0] * 1.2, 0.07)
            grown.append(Blade(start, _unit(0.5 * away + ahead if blade.sunk else away + 0.4 * ahead), end, width))
    return [
        *np.concatenate([back + base, spine + sides, (spine - sides)[:, ::-1], back - base], 1),
        *blade_polygons(grown),
    ]


@cache
def _stems(face: str, character: str, way: int) -> Floats:
    """(count, 3, 2): of each straight stroke that ends at the top (1) or the bottom (−1), its end's two corners and a
    point further in."""
    own = glyph(face, character)
    end = way * (np.concatenate(own.contours)[:, 1] * way).max()
    found = []
    for level in dict.fromkeys([end, 0 if way < 0 else min(end, 1)]):
        near, far, last = (own.runs(level - way * depth) for depth in (0.24, 0.36, 0.06))
        for start, stop in near if len(far) else ():
            middle, width = (start + stop) / 2, stop - start
            other = far[np.abs(far.mean(axis=1) - middle).argmin()]
            slope = (middle - other.mean()) / 0.12 if abs(other[1] - other[0] - width) < 0.05 else 0
            x = middle + slope * 0.18
            arrives = ((last[:, 0] <= x) & (x <= last[:, 1])).any()
            if arrives and abs(slope) < 0.7 and 0.45 < width / stem_width(face) < 1.7:
                y = level - way * 0.06
                found.append([(x - width / 2, y), (x + width / 2, y), (middle, level - way * 0.24)])
        if found:
            break
    return np.array(found).reshape(-1, 3, 2)


@cache
def _corners(face: str, character: str) -> Floats:
    """(count, 2, 2): the sharp corners along a letter's top and bottom, and a point out from each."""
    points = max(glyph(face, character).contours, key=len)
    before, after = _unit(points - np.roll(points, 1, axis=0)), _unit(np.roll(points, -1, axis=0) - points)
    out, low, high = _unit(before - after), points[:, 1].min(), points[:, 1].max()
    sharp = ((_normal(before) * after).sum(axis=1) < 0) & ((before * after).sum(axis=1) < 0.6)
    rim = ((points[:, 1] > high - 0.14) & (out[:, 1] > 0.2)) | ((points[:, 1] < low + 0.14) & (out[:, 1] < -0.2))
    kept: list[int] = []
    for at in np.flatnonzero(sharp & rim).tolist():
        if all(np.hypot(*(points[at] - points[other])) > 0.12 for other in kept):
            kept.append(at)
    return np.stack([points[kept], points[kept] + 0.05 * out[kept]], axis=1)


class _Growth:
    def __init__(self, layout: Layout, face: str, dice: Dice) -> None:
        self.layout, self.face, self.dice, self.traits = layout, face, dice, layout.traits
        self.mirrored = self.traits.mirrored >= 0.5
        self.lines = [
            np.concatenate([layout.bent(one, max(one.glyph.contours, key=len)) for one in line])
            for _, line in groupby(layout.letters, lambda letter: letter.line)
        ]
        self.points = np.concatenate(self.lines)
        self.scale = (layout.top - layout.bottom) ** 0.5
        self.thickness = float(np.clip(stem_width(face), 0.13, 0.24))
        self.twigs = max(self.traits.thicket, self.traits.barbs * 0.6) * (dice.one("twigs") > -0.4)

    def _chance(self, purpose: str, side: int, count: int) -> Floats:
        return self.dice(purpose if self.mirrored else f"{purpose} {side}", count)

    def _paired(self, blades: list[Blade]) -> list[Blade]:
        """Each blade meets the nearest from the other side half-way. One without a partner stays short."""
        left, right = ([one for one in blades if (one.root[0] > 0) == side] for side in (False, True))
        paired = []
        for blade in sorted(left, key=lambda one: one.root[0]):
            gaps = [abs(blade.root[0] + other.root[0]) for other in right]
            if gaps and min(gaps) < 0.5:
                other = right.pop(int(np.argmin(gaps)))
                tip = (blade.tip + other.tip * _MIRROR) / 2
                paired += [blade._replace(tip=tip), other._replace(tip=tip * _MIRROR)]
            else:
                paired.append(blade._replace(tip=blade.root + blade.heading * 0.28))
        return paired + [blade._replace(tip=blade.root + blade.heading * 0.28) for blade in right]

    def stems(self, amount: float, way: int) -> list[Blade]:
        """Long at the ends or in the middle, and swept outwards or hooked inwards."""
        layout, blades = self.layout, []
        line, allowed = (0, _HORNED) if way > 0 else (layout.letters[-1].line, _FOOTED)
        centred, sweep = max(self.dice.one(f"centred {way}") - 0.3, 0) / 0.7, 0.25 + 0.5 * self.dice.one(f"sweep {way}")
        for letter, chance in zip(layout.letters, self.dice(f"stems {way}", len(layout.letters)), strict=True):
            if letter.line != line or letter.character not in allowed:
                continue
            for first, second, inner in layout.bent(letter, _stems(self.face, letter.source, way)):
                root = (first + second) / 2
                heading, across = _unit(root - inner), np.clip(root[0] / layout.half_width, -1, 1)
                profile = (1 - centred) * 1.5 * abs(across) ** 4 + centred * 1.3 * (1 - abs(across)) ** 2
                length = 0.2 + amount * self.scale * (0.32 + 0.2 * chance + profile) * (0.75 if way > 0 else 1)
                half_width = abs(_normal(heading) @ (second - first)) / 2
                aside = np.array([np.sign(across) * half_width * 0.8 + sweep * across * (length - 0.2), 0])
                blades.append(Blade(root, heading, root + heading * length + aside, half_width, _SUNK, self.twigs))
        return self._paired(blades) if self.mirrored else blades

    def _outermost(self, towards: Floats, near: Floats) -> Floats:
        """The point of the letters that lies far in a direction, and close to the line through `near`."""
        offsets = self.points - near
        return self.points[(offsets @ towards - 2.5 * np.abs(offsets @ _normal(towards))).argmax()] - 0.035 * towards

    def wings(self, amount: float) -> Iterator[Blade]:
        """Up to three blades at each end, which fan out and curl up or down."""
        curl = np.tanh(4 * self.dice.one("curl"))  # Straight ones look like aerials.
        for level, outline in ((1, self.lines[0]), (-1, self.lines[-1]), (0, self.points)):
            rims = [outline[outline[:, 0] * side > np.max(outline[:, 0] * side) - 0.5] for side in (-1, 1)]
            low, high = np.mean([(rim[:, 1].min(), rim[:, 1].max()) for rim in rims], axis=0)
            edge = np.abs(outline[:, 0]).max()
            is_open = level < 1 and self.layout.letters[-1].character in _OPEN_FOOTED
            for side in (-1, 1) if not is_open else () if self.mirrored else (-1,):
                (chance,) = self._chance(f"wings {level}", side, 1)
                length = amount * self.scale * (1.15 + 0.4 * chance + 0.5 * level * curl - 0.45 * (level == 0))
                if length < (0.75 if level == 0 else 0.3):
                    continue
                start, end = 0.65 * level - 0.25 * curl, 0.8 * level + 0.4 * curl
                heading = np.array([side * np.cos(start), np.sin(start)])
                near = np.array([side * (edge - 0.1), (low + high) / 2 + level * (high - low) * 0.42])
                tip = near + (length + 0.1) * np.array([side * np.cos(end), np.sin(end)])
                yield Blade(self._outermost(heading, near), heading, tip, self.thickness * 0.5, twigs=self.twigs)

    def barbs(self, amount: float) -> Iterator[Blade]:
        layout, last = self.layout, self.layout.letters[-1].line
        for letter in layout.letters:
            for corner, out in layout.bent(letter, _corners(self.face, letter.source)):
                heading = _unit(out - corner)
                way = np.array([0, np.sign(heading[1])])
                free = letter.line == (0 if way[1] > 0 else last) and (way[1] < 0 or not letter.character.islower())
                tip = corner + (0.04 + 0.22 * amount) * _unit(heading + 0.9 * way) * (1 if free else 0.45)
                yield Blade(corner - 0.045 * heading, heading, tip, self.thickness * 0.26)

    def thicket(self, amount: float, way: int) -> Iterator[Blade]:
        layout = self.layout
        amount *= 1 if way < 0 else np.clip(0.6 + 0.7 * self.dice.one("shoots"), 0, 1)
        count, towards = max(round(layout.half_width * 2.6), 2), np.array([0, way])
        fan, wave = 0.45 + 0.45 * self.dice.one("fan"), 0.35 * max(self.dice.one("wave"), 0)
        peak = self.dice.one(f"peak {way}")
        for index in range(count):
            sides = []
            for side in (-1, 1):
                place, size, lean = self._chance(f"thicket {way} {index}", side, 3)
                across = (index + 0.5 + 0.4 * place) / count
                profile = 0.75 + 0.45 * peak * np.cos(across * np.pi)
                length = amount * self.scale * profile * (0.25 + 1.1 * ((1 + size) / 2) ** 2)
                root = self._outermost(towards, np.array([side * across * layout.half_width, 0]))
                reach = length * np.array([side * (fan * across + 0.22 * lean), way])
                sides.append((root, root + reach, length, side))
            for root, tip, length, side in sides:
                if self.mirrored:
                    tip = (sides[0][1] * _MIRROR + sides[1][1]) / 2 * [side, 1]
                if length > 0.14 and (tip - root) @ towards > 0.1:
                    width = self.thickness * (0.22 + 0.16 * min(length, 1))
                    yield Blade(root, towards, tip, width, twigs=self.twigs, wave=wave * side)


def thorns(layout: Layout, face: str, dice: Dice) -> Sequence[Floats]:
    """A polygon for each blade and twig."""
    growth, traits = _Growth(layout, face, dice), layout.traits
    blades: list[Blade] = []
    for amount, way in ((traits.fangs, -1), (traits.horns, 1)):
        blades += growth.stems(amount, way) if amount > _FAINT else ()
        blades += growth.thicket(traits.thicket, way) if traits.thicket > _FAINT else ()
    blades += growth.wings(traits.wings) if traits.wings > _FAINT else ()
    blades += growth.barbs(traits.barbs) if traits.barbs > _FAINT else ()
    return blade_polygons(blades)
