"""Logistic regression, for turning evidence into probabilities."""

import numpy as np
from numpy.typing import ArrayLike

from logoscope.core.arrays import Floats, Indices
from logoscope.recognition.name.calibration import probability


def fit_logistic(features: Floats, right: Indices, start: Floats, hold: ArrayLike) -> Floats:
    """The weights and then the bias, by Newton's method, with a penalty of `hold` on the distance from `start`."""
    design, coefficients = np.column_stack([features, np.ones(len(features))]), np.zeros(len(start))
    for _ in range(25):
        predicted = probability(design @ coefficients)
        gradient = design.T @ (predicted - right) + np.multiply(hold, coefficients - start)
        curvature = design.T * (predicted * (1 - predicted)) @ design + np.multiply(hold, np.eye(len(start)))
        coefficients -= np.linalg.solve(curvature, gradient)
    return coefficients.astype(np.float32)
