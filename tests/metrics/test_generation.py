import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.metrics import generation
from logoscope.metrics.generation import (
    detection_scores,
    frechet_distance,
    inception_score,
    kernel_distance,
    precision_recall,
)

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(8, 40), st.integers(2, 6))
def test_the_frechet_distance_is_the_textbook_one(seed, count, dimensions):
    rng = np.random.default_rng(seed)
    real, fake = rng.normal(size=(30, dimensions)), rng.normal(1, 2, (count, dimensions))
    first, second = np.cov(real.T), np.cov(fake.T)
    root = np.sqrt(np.linalg.eigvals(first @ second).real).sum()
    expected = np.square(real.mean(0) - fake.mean(0)).sum() + np.trace(first + second) - 2 * root
    assert frechet_distance(real, fake) == pytest.approx(expected)


@given(seeds, st.floats(0, 5))
def test_a_shift_costs_its_square_even_with_fewer_pictures_than_dimensions(seed, shift):
    real = np.random.default_rng(seed).normal(size=(5, 64))
    assert frechet_distance(real, real + shift) == pytest.approx(64 * shift**2, abs=1e-8)


@given(seeds)
def test_the_kernel_distance_is_the_mean_over_pairs(seed):
    real, fake = np.split(np.random.default_rng(seed).normal(size=(9, 3)), [4])

    def mean(first, second):
        pairs = [(a, b) for i, a in enumerate(first) for j, b in enumerate(second) if first is not second or i != j]
        return np.mean([(a @ b / 3 + 1) ** 3 for a, b in pairs])

    assert kernel_distance(real, fake) == pytest.approx(mean(real, real) + mean(fake, fake) - 2 * mean(real, fake))


def test_the_inception_score_counts_distinct_sure_classes():
    sure = np.eye(4).repeat(5, axis=0)
    assert inception_score(sure) == pytest.approx(4)
    assert inception_score(sure, splits=2) == pytest.approx(2)
    assert inception_score(np.full((20, 4), 0.25)) == pytest.approx(1)


def test_a_dropped_mode_lowers_recall_and_not_precision(monkeypatch):
    monkeypatch.setattr(generation, "_BLOCK", 7)
    mode = np.random.default_rng(0).normal(size=(20, 3))
    both = np.concatenate([mode, mode + 100])
    assert precision_recall(both, mode) == (1, 0.5)
    assert precision_recall(mode, both) == (0.5, 1)


def test_missing_and_second_logos_count_against_the_detection_rate():
    found = [np.array(scores) for scores in ([0.9], [0.8, 0.8, 0.1], [0.4], [])]
    assert detection_scores(found) == pytest.approx((2 / 5, 0.6, 2.1 / 4))
    assert detection_scores([np.array([])]) == (0, 0, 0)
