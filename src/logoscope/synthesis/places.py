"""Telling kinds of places apart: a packaged ImageNet network's features, and a linear classifier fit in closed form."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from logoscope.core.arrays import Floats, Indices, Pixels
from logoscope.media.crops import resize
from logoscope.runtime.session import SHIPPED, Session

SCENE_NETWORK = SHIPPED / "scenes.onnx"
SIDE = 192

_SHRINKAGE = 0.7  # With tens of photos a place, the covariance needs a strong pull towards the identity.


def network_input(pixels: Pixels) -> Pixels:
    return resize(pixels, SIDE, SIDE)[None]


@cache
def _network() -> Session:
    return Session(SCENE_NETWORK)


def describe(pixels: Pixels) -> Floats:
    """The features of one RGB photo."""
    return _network().run(network_input(pixels))[0][0]


def _normalised(features: Iterable[Floats]) -> Floats:
    """Square roots keep a few strong features from deciding alone."""
    roots = np.sqrt(np.array(list(features), np.float32).clip(0))
    return roots / np.linalg.norm(roots, axis=1, keepdims=True).clip(1e-6)


@dataclass(frozen=True)
class PlaceClassifier:
    """Linear discriminant analysis. It has no priors, so a place with more photos is not favoured."""

    weights: Floats  # (features, places)
    biases: Floats

    @classmethod
    def fit(cls, features: Iterable[Floats], places: Indices) -> "PlaceClassifier":
        """`places` numbers each photo's place from 0, without gaps."""
        vectors = _normalised(features)
        means = np.stack([vectors[places == place].mean(axis=0) for place in range(places.max() + 1)])
        vectors -= means[places]
        covariance = vectors.T @ vectors / len(vectors)
        variance = max(float(covariance.diagonal().mean()), 1e-9)
        shrunk = (1 - _SHRINKAGE) * covariance + _SHRINKAGE * variance * np.eye(len(covariance), dtype=np.float32)
        weights = np.linalg.solve(shrunk, means.T)
        return cls(weights, -0.5 * (means.T * weights).sum(axis=0))

    def scores(self, features: Iterable[Floats]) -> Floats:
        """(photos, places); the highest is the likeliest."""
        return _normalised(features) @ self.weights + self.biases
