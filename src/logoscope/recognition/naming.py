"""From a picture's candidates to named boxes without duplicates."""

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import area, containment, iou, suppress
from logoscope.recognition.calibration import Calibration
from logoscope.recognition.matcher import Matches

_SAME_PLACE = 0.5  # IoU above which two brands can't both be right.
_SAME_LOGO = 0.6  # The share of a box that lies in another of its brand, above which they are one logo.
_PART = 0.55  # A box with less than this share of the area of one around it shows only a part.
_COUNTER_COST = 25  # Logits lost for each unit by which a counter-example is nearer than any reference.


def match_logits(matches: Matches, calibration: Calibration) -> Floats:
    nearer = np.maximum(matches.counter - matches.evidence.nearest, 0)
    return calibration.logits(matches.evidence) - _COUNTER_COST * nearer


def distinct(boxes: Boxes, matches: Matches, logits: Floats) -> Indices:
    """The best box of each logo, best first.

    Where a brand's name and the whole logo around it each match a reference, and the whole is more likely than not,
    the whole is the one reported.
    """
    same_logo = (matches.brands[:, None] == matches.brands) & (containment(boxes, boxes) > _SAME_LOGO)
    smaller = area(boxes)[:, None] < _PART * area(boxes)
    is_part = (same_logo & smaller & (matches.forms[:, None] != matches.forms) & (logits > 0)).any(axis=1)
    ranks = np.where(is_part, np.minimum(logits, 0), logits)
    kept = suppress(same_logo | (iou(boxes, boxes) > _SAME_PLACE), ranks)
    return kept[np.argsort(-logits[kept], kind="stable")]
