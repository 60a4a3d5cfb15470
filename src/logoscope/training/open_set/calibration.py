"""Fitting the calibration on brands that neither network has seen."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import containment, iou
from logoscope.recognition.calibration import Calibration, Evidence, probability
from logoscope.recognition.closer_look import match_closely
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.matcher import Candidates, Matcher, Matches
from logoscope.recognition.naming import distinct, match_logits
from logoscope.training.open_set.corpus import LabelledPhoto


class Trial(NamedTuple):
    """One photo's boxes matched with one gallery."""

    boxes: Boxes
    matches: Matches
    right: Indices  # booleans
    judged: Indices  # booleans: false for a box elsewhere in a photo of its brand, which is often an unlabelled logo


def similarity_alone(crowd: Floats) -> Calibration:
    """Where fitting starts. Its logits are too low for any box to get a closer look."""
    return Calibration(np.array([name == "nearest" for name in Evidence._fields], np.float32), np.array([-9.0]), crowd)


def run_trials(
    gallery: Gallery, calibration: Calibration, photos: Iterable[tuple[LabelledPhoto, Candidates]]
) -> list[Trial]:
    matcher, names, trials = Matcher(gallery, calibration.crowd), np.array(gallery.brands), []
    for photo, candidates in photos:
        boxes, matches = match_closely(photo.pixels, candidates, matcher, calibration)
        same_brand = names[matches.brands][:, None] == np.array(photo.brands, str)
        right = (same_brand & (iou(boxes, photo.boxes) >= 0.5)).any(axis=1)
        near = (same_brand & (containment(boxes, photo.boxes) > 0.3)).any(axis=1)
        trials.append(Trial(boxes, matches, right, near | ~same_brand.any(axis=1)))
    return trials


def reported(trials: Sequence[Trial], calibration: Calibration) -> tuple[Floats, Indices]:
    """The evidence of the boxes that a search would report at any threshold, and which of them are right."""
    features, right = [], []
    for trial in trials:
        kept, witnesses = distinct(trial.boxes, trial.matches, match_logits(trial.matches, calibration))
        judged = trial.judged[kept]
        features.append(np.array(trial.matches.evidence).T[witnesses[judged]])
        right.append(trial.right[kept[judged]])
    return np.concatenate(features), np.concatenate(right)


def fit_logistic(features: Floats, right: Indices) -> tuple[Floats, Floats]:
    """Logistic regression by Newton's method: the weights and the bias."""
    design = np.column_stack([features, np.ones(len(features))])
    coefficients, ridge = np.zeros(design.shape[1]), 1e-2 * np.eye(design.shape[1])
    for _ in range(20):
        predicted = probability(design @ coefficients)
        gradient = design.T @ (predicted - right) + ridge @ coefficients
        coefficients -= np.linalg.solve(design.T * (predicted * (1 - predicted)) @ design + ridge, gradient)
    return coefficients[:-1].astype(np.float32), coefficients[-1:].astype(np.float32)


def fit_calibration(trials: Sequence[Trial], calibration: Calibration) -> Calibration:
    """Which boxes are reported depends on the fit, so it starts from an earlier one and goes round a few times.

    Only the best boxes are fitted. Among the rest, logos named rightly by luck would flatten the curve at the scores
    where people set thresholds.
    """
    for _ in range(3):
        features, right = reported(trials, calibration)
        best = np.argsort(-features @ calibration.weights)[: 3 * right.sum()]
        calibration = Calibration(*fit_logistic(features[best], right[best]), calibration.crowd)
    return calibration
