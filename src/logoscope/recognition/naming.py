"""From a picture's candidates to named boxes without duplicates."""

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import containment, iou, suppress
from logoscope.recognition.calibration import Calibration
from logoscope.recognition.matcher import Matches

_SAME_PLACE = 0.5  # IoU above which two brands can't both be right.
_SAME_LOGO = 0.6  # The share of a box that lies in another of its brand, above which they are one logo.
_COUNTER_COST = 25  # Logits lost for each unit by which a counter-example is nearer than any reference.


def match_logits(matches: Matches, calibration: Calibration) -> Floats:
    nearer = np.maximum(matches.counter - matches.evidence.nearest, 0)
    return calibration.logits(matches.evidence) - _COUNTER_COST * nearer


def distinct(boxes: Boxes, brands: Indices, logits: Floats) -> Indices:
    """The best box of each logo, best first."""
    same_logo = (brands[:, None] == brands) & (containment(boxes, boxes) > _SAME_LOGO)
    return suppress(same_logo | (iou(boxes, boxes) > _SAME_PLACE), logits)
