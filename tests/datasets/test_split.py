from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.split import split_labels


def labelled(rows):
    samples = (
        Sample(
            Path(str(at)), 9, 9, np.ones((len(labels), 4)), np.array(labels, int), np.zeros(len(labels), bool), split
        )
        for at, (labels, split) in enumerate(rows)
    )
    return LabelledSet(tuple("abcde"), tuple(samples))


def names(part):
    return [int(sample.path.name) for sample in part.samples]


@given(st.lists(st.tuples(st.lists(st.integers(0, 4), max_size=3), st.sampled_from([None, "test"]))), st.integers(0, 9))
def test_parts_are_disjoint_and_no_brand_leaves_training(rows, seed):
    parts = split_labels(labelled(rows), 0.5, seed)
    assert sorted(names(parts.train) + names(parts.val) + names(parts.test)) == list(range(len(rows)))
    assert names(parts.test) == [at for at, (_, split) in enumerate(rows) if split]
    learnt = {label for sample in parts.train.samples for label in sample.labels}
    assert learnt == {label for labels, split in rows if not split for label in labels}


def test_the_seed_decides():
    data = labelled([([0], None)] * 100)
    first, again, other = (names(split_labels(data, 0.1, seed).val) for seed in (0, 0, 1))
    assert len(first) == 10
    assert first == again != other


def test_a_sets_own_split_is_kept():
    parts = split_labels(labelled([([0], "train"), ([0], None), ([1], "val")]), 0.5)
    assert (names(parts.train), names(parts.val)) == ([0, 1], [2])
