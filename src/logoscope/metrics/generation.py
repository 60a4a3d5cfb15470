"""Scores for generated pictures, from their features. Features are (pictures, dimensions)."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Indices, Pixels
from logoscope.media.crops import resize

DETECTED = 0.75  # the LL-GAN paper's threshold
NEAR_COPY = 0.6  # the likeness from which a sample counts as a copy

_NEIGHBOURS = 3
_BLOCK = 1024  # rows of a table of all pairs that are in memory at once
_THUMBNAIL = (96, 40)


def _blocks(features: Floats) -> Iterator[Floats]:
    return (features[start : start + _BLOCK] for start in range(0, len(features), _BLOCK))


def _covariance_factor(features: Floats) -> Floats:
    """A, with AᵀA the covariance, and no more rows than there are pictures or dimensions."""
    centred = features - features.mean(axis=0, dtype=np.float64)
    return np.asarray(np.linalg.qr(centred / np.sqrt(len(features) - 1), mode="r"))


def frechet_distance(real: Floats, fake: Floats) -> float:
    """FID, where the features are Inception's.

    With covariances AᵀA and BᵀB, the trace of the root of their product is the sum of the singular values of ABᵀ.
    That is exact also with fewer pictures than dimensions, where the usual matrix root is unstable.
    """
    first, second = _covariance_factor(real), _covariance_factor(fake)
    spreads = np.square(first).sum() + np.square(second).sum() - 2 * np.linalg.svdvals(first @ second.T).sum()
    shift = real.mean(axis=0, dtype=np.float64) - fake.mean(axis=0, dtype=np.float64)
    return max(0.0, float(shift @ shift + spreads))


def kernel_distance(real: Floats, fake: Floats) -> float:
    """KID: the unbiased squared MMD under a cubic kernel, over all pairs. Chance can take it just below 0."""
    real, fake = real.astype(np.float64), fake.astype(np.float64)

    def kernel(products: Floats) -> float:
        return float(((products / real.shape[1] + 1) ** 3).sum())

    def total(first: Floats, second: Floats) -> float:
        return sum(kernel(block @ second.T) for block in _blocks(first))

    within = [
        (total(own, own) - kernel(np.square(own).sum(axis=1))) / len(own) / (len(own) - 1) for own in (real, fake)
    ]
    return sum(within) - 2 * total(real, fake) / len(real) / len(fake)


def inception_score(probabilities: Floats, splits: int = 1) -> float:
    """From each picture's class probabilities; the mean over `splits` equal parts."""
    parts = np.array_split(probabilities.astype(np.float64).clip(1e-30), splits)
    return float(np.mean([np.exp((part * np.log(part / part.mean(axis=0))).sum(axis=1).mean()) for part in parts]))


def _squared_distances(first: Floats, second: Floats) -> Iterator[Floats]:
    lengths = np.square(second).sum(axis=1)
    return (np.square(block).sum(axis=1)[:, None] + lengths - 2 * block @ second.T for block in _blocks(first))


def _covered(points: Floats, centres: Floats) -> float:
    rows = _squared_distances(centres, centres)
    reach = np.concatenate([np.partition(block, _NEIGHBOURS, axis=1)[:, _NEIGHBOURS].copy() for block in rows])
    inside = [(block <= reach + 1e-9).any(axis=1) for block in _squared_distances(points, centres)]
    return float(np.concatenate(inside).mean())


def precision_recall(real: Floats, fake: Floats) -> tuple[float, float]:
    """The share of fakes that lie among the real pictures, and the reverse (Kynkäänniemi et al., 3 neighbours)."""
    real, fake = real.astype(np.float64), fake.astype(np.float64)
    return _covered(fake, real), _covered(real, fake)


class DetectionScores(NamedTuple):
    rate: float
    mean_confidence: float  # of all detections, as in the paper
    best_confidence: float  # the mean of each picture's best


def detection_scores(confidences: Sequence[Floats]) -> DetectionScores:
    """From each picture's detections. The paper's rate: one sure logo is right; none, or each further one, is wrong."""
    sure = np.array([np.count_nonzero(own > DETECTED) for own in confidences])
    everything = np.concatenate(confidences)
    rate = np.count_nonzero(sure) / sure.clip(1).sum()
    best = np.mean([own.max(initial=0) for own in confidences])
    return DetectionScores(float(rate), float(everything.mean()) if everything.size else 0.0, float(best))


def shape_features(masks: Iterable[Pixels]) -> Floats:
    """Unit vectors of tightly cropped ink, whose product is a likeness that ignores size, proportions and colour.

    Only detail at the scale of strokes counts: without that, any two filled discs or bars would be alike.
    """
    rows = []
    for mask in masks:
        ink = resize(mask, *_THUMBNAIL).astype(np.float32)
        detail = (cv2.GaussianBlur(ink, (0, 0), 1) - cv2.GaussianBlur(ink, (0, 0), 4)).ravel()
        rows.append(detail / max(float(np.linalg.norm(detail)), 1))
    return np.array(rows)


def nearest(real_shapes: Floats, fake_shapes: Floats) -> tuple[Indices, Floats]:
    """For each fake, the real logo that is most like it, and how alike they are, up to 1."""
    tables = (block @ real_shapes.T for block in _blocks(fake_shapes))
    indices, likeness = zip(*((table.argmax(axis=1), table.max(axis=1)) for table in tables), strict=True)
    return np.concatenate(indices), np.concatenate(likeness)
