"""How sure a detector is that a picture holds a logo, of whatever brand."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.generator.sampling import finder_confidences
from logoscope.media.photos import Photo
from logoscope.search.trained import TrainedSpotter

_LOWEST = 0.05  # Faster R-CNN's usual floor for calling a box a detection


def confidences_of(detector: Path | None) -> Callable[[Pixels], Floats]:
    """From RGB pixels to the scores of all detections: a trained detector's, or else the shipped finder's."""
    if detector is None:
        return finder_confidences
    spotter = TrainedSpotter(detector)

    def confidences(pixels: Pixels) -> Floats:
        scores = np.array([found.score for found in spotter.spot(Photo(pixels, pixels.shape[1], pixels.shape[0]))])
        return scores[scores >= _LOWEST]

    return confidences
