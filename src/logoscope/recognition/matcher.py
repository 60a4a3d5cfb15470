"""Which enrolled brand a box is most like, and the evidence for it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices, Pixels
from logoscope.core.errors import LogoscopeError
from logoscope.recognition.calibration import Evidence
from logoscope.recognition.embedder import Embedder
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.renderings import POSES, VIEWS
from logoscope.runtime.session import DotProducts

_CROWD_NEIGHBOURS = 20
_CROWD_SHARE = 0.5  # How much of a reference's crowding is taken off when references compete for a box.
_POSE_COST = 0.04
_CONSENSUS_SHARPNESS = 6
_UNUSUAL = np.array([*(mirrored or abs(angle) > 30 for angle, mirrored in POSES), True], np.float32)


class Candidates(NamedTuple):
    """A picture's proposed boxes, described. At least one."""

    boxes: Boxes
    finder_scores: Floats
    embeddings: Floats
    wholeness: Floats

    @classmethod
    def describe(cls, pixels: Pixels, boxes: Boxes, finder_scores: Floats, embedder: Embedder) -> "Candidates":
        return cls(boxes, finder_scores, *embedder.embed(embedder.cut(pixels, boxes)))

    @classmethod
    def joined(cls, groups: Iterable["Candidates"]) -> "Candidates":
        return cls(*map(np.concatenate, zip(*groups, strict=True)))

    def only(self, index: int) -> "Candidates":
        return Candidates(*(field[index : index + 1] for field in self))


class Matches(NamedTuple):
    brands: Indices  # into the gallery's brands
    forms: Indices  # the same number for boxes that are most like the same reference, or the same part of one
    evidence: Evidence
    counter: Floats  # similarity to the brand's nearest counter-example, or -1

    @classmethod
    def joined(cls, groups: Iterable["Matches"]) -> "Matches":
        brands, forms, evidence, counter = (np.concatenate(field, axis=-1) for field in zip(*groups, strict=True))
        return cls(brands, forms, Evidence(*evidence), counter)


def _crowding(products: Floats) -> Floats:
    return np.partition(products, -_CROWD_NEIGHBOURS, axis=1)[:, -_CROWD_NEIGHBOURS:].mean(axis=1)


class Matcher:
    def __init__(self, gallery: Gallery, crowd: Floats) -> None:
        if not gallery.brands:
            raise LogoscopeError("the gallery holds no logo to look for")
        self.embedder, self.brand_count = gallery.embedder, len(gallery.brands)
        number = {brand: index for index, brand in enumerate(gallery.brands)}
        references = sorted((entry for entry in gallery.entries if not entry.counter), key=lambda entry: entry.brand)
        self._brand_of = np.array([number[entry.brand] for entry in references])
        self._first_of = np.searchsorted(self._brand_of, np.arange(len(number) + 1))
        rows = np.concatenate([entry.embeddings for entry in references]).astype(np.float32)
        self._references, self._crowd = DotProducts(rows), DotProducts(crowd)
        blocks = np.array_split(rows, len(rows) // 1024 + 1)
        self._crowding = np.concatenate([_crowding(self._crowd.run(block)[0]) for block in blocks])
        self._handicap = _CROWD_SHARE * self._crowding + _POSE_COST * np.tile(_UNUSUAL, len(references))
        self._counters: dict[int, list[Floats]] = {}
        for entry in gallery.entries:
            if entry.counter and entry.brand in number:
                self._counters.setdefault(number[entry.brand], []).append(entry.embeddings[0].astype(np.float32))

    def match(self, candidates: Candidates) -> Matches:
        (products,) = self._references.run(candidates.embeddings)
        rows = np.array([(row - self._handicap).argmax() for row in products])
        brands = self._brand_of[rows // VIEWS]
        evidence = Evidence(
            nearest=products[np.arange(len(rows)), rows],
            consensus=np.array([self._consensus(*pair) for pair in zip(products, brands, strict=True)]),
            unusual_pose=_UNUSUAL[rows % VIEWS],
            reference_crowd=self._crowding[rows],
            box_crowd=_crowding(self._crowd.run(candidates.embeddings)[0]),
            wholeness=candidates.wholeness.clip(-6, 4),
            finder=np.log(candidates.finder_scores),
        )
        counter = [
            max((float(example @ embedding) for example in self._counters.get(brand, ())), default=-1)
            for brand, embedding in zip(brands.tolist(), candidates.embeddings, strict=True)
        ]
        return Matches(brands, rows // VIEWS * 2 + (rows % VIEWS == len(POSES)), evidence, np.array(counter))

    def _consensus(self, products: Floats, brand: int) -> float:
        start, stop = self._first_of[brand : brand + 2]
        each = products.reshape(-1, VIEWS)[start:stop].max(axis=1)
        return float(np.log(np.exp(each * _CONSENSUS_SHARPNESS).mean()) / _CONSENSUS_SHARPNESS)
