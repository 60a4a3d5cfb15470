"""From many overlapping boxes to one for each logo."""

from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import area, containment, iou, suppress
from logoscope.recognition.name.calibration import PlacementEvidence, logits_of

_SAME_PLACE = 0.5  # IoU above which two brands can't both be right.
_SAME_LOGO = 0.6  # The share of a box that lies in another of its brand, above which they are one logo.
_VOTING = 0.45  # the IoU from which a box has a say in where the best one lies
_WHOLE_GROWTH = 0.35  # the logarithm of a ratio of areas
_WIDEST_GAP, _SPANNING = 8, 3  # logits


class Choice(NamedTuple):
    """For each logo."""

    leaders: Indices  # the box that is most like its brand
    rows: Indices  # the box that fits it best
    boxes: Boxes
    fits: Floats  # the logit that it fits
    members: tuple[Indices, Indices]  # the logo and the row of every box that was considered
    evidence: Floats  # for each of those


def clashes(boxes: Boxes, brands: Indices) -> Indices:
    """For each pair, whether at most one of the two can be reported."""
    return ((brands[:, None] == brands) & (containment(boxes, boxes) > _SAME_LOGO)) | (iou(boxes, boxes) > _SAME_PLACE)


def choose(boxes: Boxes, brands: Indices, ranks: Floats, own: PlacementEvidence, model: Floats) -> Choice:
    """The box of highest rank leads each logo, and `model` then picks among the boxes in and around it.

    That may be the whole logo around a name that is more like the brand. The reported box is a mean of the near ones,
    weighted by their odds, so that it doesn't jump when two of them change places. `own` lacks what depends on the
    leader: its `completes` marks every plausible whole.
    """
    clashing = clashes(boxes, brands)
    leaders = suppress(clashing, ranks)
    around = clashing[leaders] & (brands[leaders, None] == brands) & (ranks <= ranks[leaders, None])
    # A box over two leaders may be a logo in two parts; if it is much less like the brand, it is two logos.
    around &= (around.sum(axis=0) == 1) | (ranks > ranks[leaders, None] - _SPANNING)
    logos, rows = np.nonzero(around)
    growth = np.log(area(boxes[rows]) / area(boxes[leaders[logos]])).clip(-2, 2)
    # A whole that completes its leader may be much larger, and need only be plausible: the leader vouches for it.
    completes = own.completes[rows] * (1 - own.completes[leaders[logos]]) * (growth > _WHOLE_GROWTH)
    evidence = np.array(
        PlacementEvidence(*(field[rows] for field in own))._replace(
            behind=np.minimum(ranks[leaders[logos]] - ranks[rows], _WIDEST_GAP),
            larger=np.maximum(growth, 0) * (1 - completes),
            completes=completes,
            smaller=np.maximum(-growth, 0),
        )
    )
    fits = np.full(around.shape, -np.inf)
    fits[logos, rows] = logits_of(model, evidence)
    best, best_fits = fits.argmax(axis=1), fits.max(axis=1)
    votes = (iou(boxes[best], boxes) - _VOTING).clip(0) * np.exp(fits - best_fits[:, None])
    return Choice(leaders, best, votes @ boxes / votes.sum(axis=1, keepdims=True), best_fits, (logos, rows), evidence.T)
