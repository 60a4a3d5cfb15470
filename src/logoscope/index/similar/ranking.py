"""Scoring every mark of a register against one logo."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats, Indices
from logoscope.index.cohort import crowding
from logoscope.index.similar.names import Spellings
from logoscope.index.similar.traits import Part, Traits
from logoscope.recognition.name.calibration import Calibration

_COHORT_SHARE = 0.8  # Likeness counts from this share of how like a mark any other logo is.
_PARTLY = 0.85  # the weight of a pair of unlike parts
_SYMBOL_ALONE, _NAME_ALONE = 0.8, 0.7  # the overall likeness of marks that have only this in common
_COMMON = 20  # A word that is near so many marks' names, such as `news`, tells none of them apart.
# By the logo's part, then the mark's.
_AS_WHOLE = np.array([[1, 0, _PARTLY], [0, 0, 0], [_PARTLY, 0, _PARTLY]], np.float32)
_AS_SYMBOL = np.array([[0, _PARTLY, 0], [_PARTLY, 1, _PARTLY], [0, _PARTLY, 0]], np.float32)


class Scores(NamedTuple):
    """From 0 to 1 for each mark; NaN where there is no picture, symbol or name to compare."""

    likeness: Floats
    whole: Floats
    symbol: Floats
    name: Floats


def _owners(counts: Sequence[int]) -> Indices:
    return np.repeat(np.arange(len(counts)), counts)


def _above(asked: Floats, known: Floats, floors: Floats) -> Floats:
    """(asked, known): how far each similarity rises above its floor, as a share of the way to 1."""
    return (((known @ asked.astype(np.float32).T).T - floors) / (1 - floors)).clip(0, 1)


class Ranker:
    """At least one mark."""

    def __init__(self, marks: Sequence[Traits], calibration: Calibration) -> None:
        self._count = len(marks)
        self._vectors = np.concatenate([mark.vectors for mark in marks], dtype=np.float32)
        self._parts = np.concatenate([mark.parts for mark in marks])
        self._floors = _COHORT_SHARE * crowding(self._vectors, calibration.verifier_cohort)
        self._vector_owners = _owners([len(mark.parts) for mark in marks])
        self._has_symbol = self._best(self._parts == Part.SYMBOL, self._vector_owners) > 0
        self._sketches = np.concatenate([mark.sketches for mark in marks], dtype=np.float32)
        self._sketch_floors = crowding(self._sketches, calibration.embedder_cohort)
        self._sketch_owners = _owners([len(mark.sketches) for mark in marks])
        self._spellings = Spellings([name.spelling for mark in marks for name in mark.names])
        self._trusts = np.array([name.trust for mark in marks for name in mark.names], np.float32)
        self._name_owners = _owners([len(mark.names) for mark in marks])

    def _best(self, values: Floats, owners: Indices) -> Floats:
        """For each mark; NaN where it owns no value."""
        best = np.full(self._count, np.nan, np.float32)
        starts = np.flatnonzero(np.diff(owners, prepend=-1))
        best[owners[starts]] = np.maximum.reduceat(values, starts)
        return best

    def _by_look(self, logo: Traits) -> tuple[Floats, Floats]:
        alike = _above(logo.vectors, self._vectors, self._floors)
        whole, symbol = (
            self._best((alike * weights[logo.parts][:, self._parts]).max(axis=0), self._vector_owners)
            for weights in (_AS_WHOLE, _AS_SYMBOL)
        )
        rough = _above(logo.sketches, self._sketches, self._sketch_floors).max(axis=0, initial=0)
        return np.fmax(whole, self._best(rough, self._sketch_owners)), np.where(
            self._has_symbol | (Part.SYMBOL in logo.parts), symbol, np.nan
        )

    def _by_name(self, logo: Traits) -> tuple[Floats, Floats]:
        """The names' likeness, and how much that says: only near names do, and only those that few marks share."""
        if not (logo.names and len(self._trusts)):
            return np.full(self._count, np.nan), np.zeros(self._count)
        alike = self._spellings.likeness([name.spelling for name in logo.names])
        trust = np.array([name.trust for name in logo.names], np.float32)[:, None] * self._trusts
        telling = np.nan_to_num([self._best(row, self._name_owners) for row in trust * alike * alike * alike])
        if self._count > 5 * _COMMON:
            telling -= np.partition(telling, -_COMMON, axis=1)[:, [-_COMMON]] / 2
        return self._best((alike * np.sqrt(trust)).max(axis=0), self._name_owners), telling.max(axis=0).clip(0)

    def score(self, logo: Traits) -> Scores:
        (whole, symbol), (name, telling) = self._by_look(logo), self._by_name(logo)
        look = np.nan_to_num(np.fmax(whole, _SYMBOL_ALONE * symbol))
        return Scores(1 - (1 - look) * (1 - _NAME_ALONE * telling), whole, symbol, name)
