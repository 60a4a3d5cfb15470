"""The shipped fonts' letters as polygons. Capitals are 1 tall, and y runs upwards from the baseline."""

import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont

from logoscope.core.arrays import Floats

FOLDER = Path(__file__).parent / "fonts"
GOTHIC = "bastarda", "blackletter", "blackletter-black", "tattoo", "textura", "jagged", "flared"
_BOOKISH = "quill", "uncial", "roman", "roman-black", "roman-swash", "serif-black"
_DISPLAY = "marker", "brush-script", "narrow-black", "narrow-light"
PLAIN = "geometric", "grotesque", "grotesque-black", "humanist", "rounded", "squared"
FACES = (*GOTHIC, *_BOOKISH, *_DISPLAY, *PLAIN)  # in the order of the eye's outputs
# The staples of thorny styles. Those that pass most proofreadings count for less, or they would fill every sheet.
STRONG = dict.fromkeys(GOTHIC, 1.0) | {"jagged": 0.3, "flared": 0.3, "roman-black": 0.6, "marker": 0.6}
FAINT = frozenset({"quill", "uncial", "narrow-light"})  # too thin to carry thorns well
ORNATE_CAPITALS = frozenset({"blackletter", "blackletter-black", "textura", "uncial", "roman-swash"})  # initials only
NO_LOWER_CASE = frozenset({"jagged", "roman", "roman-black", "roman-swash", "narrow-light"})
ROWS = np.linspace(-0.5, 1.5, 129)  # the heights at which a glyph is scanned

_STEP = 0.05  # Straight edges are cut this short too, so that they can bend.
_CURVE_STEP = 0.02
_GRID = 64  # pixels to a capital's height: one for each of ROWS
_LEFT = 1  # room for what hangs out to the left
_lock = threading.Lock()  # fontTools unpacks a font while it is read.

_Point = tuple[float, float]


class _Polygons(BasePen):
    def __init__(self, em: int) -> None:
        super().__init__()
        self._em = em
        self._segments: list[list[tuple[float, ...]]] = []  # by contour: a step, and a quadratic curve's three points

    def contours(self) -> Iterator[Floats]:
        for segments in map(np.array, filter(None, self._segments)):
            start, control, end = segments[:, 1:].reshape(-1, 3, 2).swapaxes(0, 1) / self._em
            lengths = np.hypot(*(control - start).T) + np.hypot(*(end - control).T)
            counts = (lengths / segments[:, 0]).astype(int) + 1
            own = np.repeat(np.arange(len(counts)), counts)
            t = (1 + (np.arange(len(own)) + 1 - counts.cumsum()[own]) / counts[own])[:, None]
            yield (1 - t) ** 2 * start[own] + 2 * t * (1 - t) * control[own] + t**2 * end[own]

    def _moveTo(self, point: _Point) -> None:
        self._start = point
        self._segments.append([])

    def _lineTo(self, point: _Point) -> None:
        x, y = self._getCurrentPoint()
        self._segments[-1].append((_STEP, x, y, (x + point[0]) / 2, (y + point[1]) / 2, *point))

    def _qCurveToOne(self, control: _Point, point: _Point) -> None:
        self._segments[-1].append((_CURVE_STEP, *self._getCurrentPoint(), *control, *point))

    def _closePath(self) -> None:
        if self._getCurrentPoint() != self._start:
            self._lineTo(self._start)


class Glyph(NamedTuple):
    contours: tuple[Floats, ...]  # Outer ones run clockwise, and none overlap.
    advance: float
    ink: np.ndarray[Any, np.dtype[np.bool_]]  # a row for each of ROWS
    left: Floats  # where each row's ink starts; infinite without any
    right: Floats

    def runs(self, y: float) -> Floats:
        """(count, 2): where ink starts and ends at a height."""
        row = self.ink[np.abs(ROWS - y).argmin()]
        edges = np.flatnonzero(np.diff(row, prepend=False, append=False)).reshape(-1, 2)
        return (edges - np.array([0, 1])) / _GRID - _LEFT


@cache
def _font(face: str) -> TTFont:
    return TTFont(FOLDER / f"{face}.woff")


@cache
def letters_of(face: str) -> frozenset[str]:
    with _lock:
        return frozenset(map(chr, _font(face).getBestCmap())) | {" "}


@cache
def glyph(face: str, letter: str) -> Glyph:
    with _lock:
        font = _font(face)
        em, name = font["head"].unitsPerEm, font.getBestCmap()[ord(letter)]
        font["glyf"][name].draw(pen := _Polygons(em), font["glyf"])
        advance = font["hmtx"][name][0] / em
    contours = tuple(pen.contours())
    ink = np.zeros((len(ROWS), 4 * _GRID), np.uint8)
    corner = np.array([-_LEFT, ROWS[0]])
    cv2.fillPoly(ink, [((contour - corner) * _GRID * 16).round().astype(np.int32) for contour in contours], 1, shift=4)
    filled, columns = ink.view(bool), np.arange(ink.shape[1]) / _GRID - _LEFT
    left, right = np.where(filled, columns, np.inf).min(axis=1), np.where(filled, columns, -np.inf).max(axis=1)
    return Glyph(contours, advance, filled, left, right)


@cache
def stem_width(face: str) -> float:
    return float(np.diff(glyph(face, "l").runs(0.4)).max())
