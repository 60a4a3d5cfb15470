"""Comparing boxes' vectors with a gallery's."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import area, log_aspect
from logoscope.recognition.describe import Regions
from logoscope.recognition.enrolment import POSES, Appearance, Form
from logoscope.recognition.name.by_name import fragments
from logoscope.recognition.name.calibration import ShapeEvidence, VerifierEvidence
from logoscope.runtime.session import DotProducts

ANY_BRAND = -1
_NEIGHBOURS = 10  # in the cohort
_COHORT_SHARE = 0.5  # Views are ranked by their similarity, less this share of the cohort's.
_COHORT_AS_RIVAL = 0.1  # A small gallery has no near rival, so one is taken to lie this far under the cohort.
_POSE_COST = 0.04
_CONSENSUS_SHARPNESS = 12
_UNUSUAL = np.array([mirrored or abs(angle) > 30 for angle, mirrored in POSES], np.float32)
_USUAL_STRETCH = 0.25  # the logarithm of a change of proportions that any slant gives


class _Rows:
    """The vectors of all brands as one matrix, and how like a cohort each is."""

    def __init__(self, vectors: Sequence[Sequence[Floats]], cohort: Floats) -> None:
        """`vectors` has a list for each brand, with an array for each reference."""
        arrays = [array for own in vectors for array in own]
        matrix = np.concatenate([cohort[:0], *arrays]).astype(np.float32)
        self._first = np.cumsum([0, *(sum(map(len, own)) for own in vectors)]).tolist()
        self.brands = np.repeat(np.arange(len(vectors)), np.diff(self._first))
        self.references = np.repeat(np.arange(len(arrays)), [len(array) for array in arrays])
        cohort = cohort[: len(cohort) // _NEIGHBOURS * _NEIGHBOURS]
        cohort = np.concatenate([cohort[group::_NEIGHBOURS] for group in range(_NEIGHBOURS)])
        self._products, self._cohort_size = DotProducts(np.concatenate([cohort, matrix])), len(cohort)
        cohort_alone = DotProducts(cohort) if len(matrix) > len(cohort) else self._products
        blocks = np.array_split(matrix, len(matrix) // 1024 + 1)
        self.cohort = np.concatenate([self._nearness(cohort_alone.run(block)[0]) for block in blocks])

    def _nearness(self, products: Floats) -> Floats:
        """The mean of the nearest in each of some equal groups, which needs no sorting."""
        return products[:, : self._cohort_size].reshape(len(products), _NEIGHBOURS, -1).max(axis=2).mean(axis=1)

    def compare(self, vectors: Floats) -> tuple[Floats, Floats]:
        """Each vector's similarity to every row, and to the nearest of the cohort."""
        (products,) = self._products.run(vectors)
        return products[:, self._cohort_size :], self._nearness(products)

    def span(self, brand: int) -> slice:
        return slice(self._first[brand], self._first[brand + 1])

    def best(self, ranks: Floats, brands: Indices) -> Indices:
        """For each vector, the row of highest rank among those of its entry of `brands`."""
        rows = ranks.argmax(axis=1)
        for at in np.flatnonzero(brands != ANY_BRAND).tolist():
            span = self.span(brands[at])
            rows[at] = span.start + ranks[at, span].argmax()
        return rows


class Matches(NamedTuple):
    """For each box, the nearest view of one brand."""

    brands: Indices
    poses: Indices
    lettered: Indices  # booleans: whether that view has lettering that the reader can read
    lockups: Indices  # booleans: whether it is the whole of a logo that has parts
    evidence: Floats  # (boxes, the fields of `ShapeEvidence`)

    @classmethod
    def blank(cls, brands: Indices) -> "Matches":
        count = len(brands)
        evidence = np.zeros((count, len(ShapeEvidence._fields)), np.float32)
        return cls(brands.copy(), np.zeros(count, int), np.zeros(count, bool), np.zeros(count, bool), evidence)

    @classmethod
    def joined(cls, groups: Iterable["Matches"]) -> "Matches":
        return cls(*map(np.concatenate, zip(*groups, strict=True)))

    def take(self, rows: Indices) -> "Matches":
        return Matches(*(field[rows] for field in self))

    def put(self, rows: Indices, others: "Matches") -> None:
        for field, values in zip(self, others, strict=True):
            field[rows] = values


class Matcher:
    """`references` has a list for each brand. At least one brand has a reference."""

    def __init__(
        self, references: Sequence[Sequence[Appearance]], plain_shapes: Floats, cohorts: tuple[Floats, Floats]
    ) -> None:
        self._references, self._plain, self._verifier_cohort = references, plain_shapes, cohorts[1]
        self._views = _Rows([[one.views for one in own] for own in references], cohorts[0])
        self._starts = [np.cumsum([0, *(len(one.views) for one in own[:-1])]) for own in references]
        every = [one for own in references for one in own]
        self._forms, self._poses, self._aspects = (
            np.concatenate([getattr(one, field) for one in every]) for field in ("forms", "poses", "log_aspects")
        )
        self._lettered = np.array([one.is_lettered for one in every])[self._views.references] & (
            self._forms != Form.SYMBOL
        )
        self._lockups = np.array([one.has_parts for one in every])[self._views.references] & (self._forms == Form.WHOLE)
        self._handicap = _COHORT_SHARE * self._views.cohort + _POSE_COST * _UNUSUAL[self._poses]

    @cached_property
    def _portraits(self) -> _Rows:
        return _Rows([[one.portraits for one in own] for own in self._references], self._verifier_cohort)

    def match(self, regions: Regions, brands: Indices, words: Boxes) -> Matches:
        """Each region with its entry of `brands`, which has references, or with the nearest for `ANY_BRAND`."""
        products, box_cohort = self._views.compare(regions.embeddings)
        rows = self._views.best(products - self._handicap, brands)
        brands, nearest = self._views.brands[rows], products[np.arange(len(rows)), rows]
        evidence = ShapeEvidence(
            nearest=nearest,
            consensus=self._consensus(products, brands, nearest),
            unusual_pose=_UNUSUAL[self._poses[rows]],
            part=self._forms[rows] != Form.WHOLE,
            reference_cohort=self._views.cohort[rows],
            box_cohort=box_cohort,
            plain=np.maximum((regions.embeddings @ self._plain.T).max(axis=1) - nearest + 0.1, 0),
            stretch=(np.abs(log_aspect(regions.boxes) - self._aspects[rows]) - _USUAL_STRETCH).clip(0, 0.8),
            smallness=np.log(32 / np.sqrt(area(regions.boxes)).clip(8, 32)),
            wholeness=regions.wholeness,
            finder=np.log(regions.finder_scores),
            fragment=fragments(regions.boxes, words),
        )
        return Matches(
            brands, self._poses[rows], self._lettered[rows], self._lockups[rows], np.array(evidence, np.float32).T
        )

    def _consensus(self, products: Floats, brands: Indices, nearest: Floats) -> Floats:
        consensus = nearest.copy()
        for brand in set(brands.tolist()):
            if len(starts := self._starts[brand]) > 1:
                rows = brands == brand
                each = np.maximum.reduceat(products[rows, self._views.span(brand)], starts, axis=1)
                consensus[rows] = np.log(np.exp(each * _CONSENSUS_SHARPNESS).mean(axis=1)) / _CONSENSUS_SHARPNESS
        return consensus

    def likeness(self, vectors: Floats) -> Callable[[Indices], tuple[Indices, VerifierEvidence]]:
        """As `match`, for the verifier's vectors: a function of the brands. What they can't tell is left at 0."""
        portraits = self._portraits
        products, box_cohort = portraits.compare(vectors)
        ranks, unknown = products - _COHORT_SHARE * portraits.cohort, np.zeros((3, len(vectors)))

        def to(brands: Indices) -> tuple[Indices, VerifierEvidence]:
            rows = portraits.best(ranks, brands)
            brands, chosen, cohort = portraits.brands[rows], (np.arange(len(rows)), rows), portraits.cohort[rows]
            rivals = np.where(portraits.brands == brands[:, None], -1, ranks).max(axis=1)
            lead = ranks[chosen] - np.maximum(rivals, box_cohort - _COHORT_SHARE * cohort - _COHORT_AS_RIVAL)
            return brands, VerifierEvidence(products[chosen], cohort, box_cohort, lead, *unknown)

        return to
