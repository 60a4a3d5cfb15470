"""Dividing a set into pictures to train on and pictures to hold out."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Sample, Split


@dataclass(frozen=True)
class Splits:
    """All three have the whole set's brands. `test` is empty unless the set has its own."""

    train: LabelledSet
    val: LabelledSet
    test: LabelledSet


def own_split(labelled: LabelledSet, split: Split) -> LabelledSet:
    """The pictures that the set itself puts in a split. Those that it puts nowhere count as `train`."""
    return labelled.with_samples(sample for sample in labelled.samples if (sample.split or "train") == split)


def _draw(samples: tuple[Sample, ...], count: int, seed: int) -> set[int]:
    """Up to `count` positions, never that of a brand's last remaining picture."""
    brands = [set(sample.labels[~sample.crowd].tolist()) for sample in samples]
    left = Counter(brand for shown in brands for brand in shown)
    drawn: set[int] = set()
    for position in np.random.default_rng(seed).permutation(len(samples)).tolist():
        if len(drawn) == count:
            break
        if all(left[brand] > 1 for brand in brands[position]):
            left.subtract(brands[position])
            drawn.add(position)
    return drawn


def split_labels(labelled: LabelledSet, validation: float = 0.1, seed: int = 0) -> Splits:
    """The set's own split. Where it has no `val`, the share `validation` of its training pictures is drawn for one."""
    if not 0 <= validation < 1:
        raise LogoscopeError(f"the share of pictures to hold out lies between 0 and 1, not at {validation}")
    train, val, test = own_split(labelled, "train"), own_split(labelled, "val"), own_split(labelled, "test")
    if validation and not val.samples:
        pool = train.samples
        drawn = _draw(pool, max(min(max(round(validation * len(pool)), 1), len(pool) - 1), 0), seed)
        train = labelled.with_samples(sample for position, sample in enumerate(pool) if position not in drawn)
        val = labelled.with_samples(pool[position] for position in sorted(drawn))
    return Splits(train, val, test)
