"""Counting a set's boxes by size, shape and brand."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from logoscope.core.arrays import Floats, Indices
from logoscope.core.boxes import area, as_boxes
from logoscope.datasets.labelled import SPLITS, LabelledSet
from logoscope.datasets.shapes import ASPECTS, SIZES, aspect


@dataclass(frozen=True, slots=True)
class Counts:
    pictures: int
    boxes: int
    sizes: Mapping[str, int]
    aspects: Mapping[str, int]


@dataclass(frozen=True)
class Stats:
    """Crowds are counted in `crowds` alone, as scoring ignores them."""

    whole: Counts
    by_brand: Mapping[str, Counts]
    splits: Mapping[str, int]  # pictures, for the splits that the set has
    crowds: int
    empty_pictures: int


def _tally(values: Floats, labels: Indices, brands: int, classes: Mapping[str, tuple[float, float]]) -> Indices:
    """(brand, class)"""
    columns = [np.bincount(labels[(low <= values) & (values < high)], None, brands) for low, high in classes.values()]
    return np.stack(columns, axis=1)


def _counts(pictures: int, sizes: Indices, aspects: Indices) -> Counts:
    return Counts(
        pictures,
        int(sizes.sum()),
        dict(zip(SIZES, sizes.tolist(), strict=True)),
        dict(zip(ASPECTS, aspects.tolist(), strict=True)),
    )


def describe(labelled: LabelledSet) -> Stats:
    samples, brands = labelled.samples, len(labelled.brands)
    lengths = np.array([len(sample.labels) for sample in samples], np.intp)
    crowd = np.concatenate([np.empty(0, bool), *(sample.crowd for sample in samples)]).astype(bool)
    boxes = np.concatenate([as_boxes([]), *(sample.boxes for sample in samples)])[~crowd].astype(float)
    labels = np.concatenate([np.empty(0, np.intp), *(sample.labels for sample in samples)])[~crowd].astype(np.intp)
    owners = np.repeat(np.arange(len(samples)), lengths)[~crowd]
    pictures = np.bincount(np.unique(owners * brands + labels) % max(brands, 1), minlength=brands).tolist()
    sizes, aspects = _tally(area(boxes), labels, brands, SIZES), _tally(aspect(boxes), labels, brands, ASPECTS)
    splits = Counter(sample.split for sample in samples)
    return Stats(
        whole=_counts(len(samples), sizes.sum(axis=0), aspects.sum(axis=0)),
        by_brand={name: _counts(pictures[at], sizes[at], aspects[at]) for at, name in enumerate(labelled.brands)},
        splits={split: splits[split] for split in SPLITS if splits[split]},
        crowds=int(crowd.sum()),
        empty_pictures=int((lengths == 0).sum()),
    )
