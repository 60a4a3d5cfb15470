"""From a picture's candidates to named boxes without duplicates."""

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import area, containment, iou, suppress
from logoscope.recognition.calibration import Calibration
from logoscope.recognition.matcher import Matches

_SAME_PLACE = 0.5  # IoU above which two brands can't both be right.
_SAME_LOGO = 0.6  # The share of a box that lies in another of its brand, above which they are one logo.
_PART = 0.55  # A box with less than this share of the area of one around it shows only a part.
_LIKELY_PART, _PLAUSIBLE_WHOLE = -1, -4  # logits
_COUNTER_COST = 25  # Logits lost for each unit by which a counter-example is nearer than any reference.


def match_logits(matches: Matches, calibration: Calibration) -> Floats:
    nearer = np.maximum(matches.counter - matches.evidence.nearest, 0)
    return calibration.logits(matches.evidence) - _COUNTER_COST * nearer


def distinct(boxes: Boxes, matches: Matches, logits: Floats) -> tuple[Indices, Indices]:
    """The best box of each logo, best first; and for each the box whose evidence gives its score.

    Where a brand's name and the whole logo around it match different references, the whole is the one reported. A
    likely name vouches for it, so the whole need only be plausible.
    """
    same_logo = (matches.brands[:, None] == matches.brands) & (containment(boxes, boxes) > _SAME_LOGO)
    is_part = same_logo & (area(boxes)[:, None] < _PART * area(boxes)) & (matches.forms[:, None] != matches.forms)
    is_part &= (logits[:, None] > _LIKELY_PART) & (logits > _PLAUSIBLE_WHOLE)
    parts, witnesses = is_part.any(axis=1), np.arange(len(boxes))
    for part in np.flatnonzero(parts):
        whole = np.where(is_part[part], logits, -np.inf).argmax()
        if logits[part] > logits[witnesses[whole]]:
            witnesses[whole] = part
    ranks = np.where(parts, _PLAUSIBLE_WHOLE, logits[witnesses])
    kept = suppress(same_logo | (iou(boxes, boxes) > _SAME_PLACE), ranks)
    kept = kept[np.argsort(-logits[witnesses[kept]], kind="stable")]
    return kept, witnesses[kept]
