"""Searching only the parts of a frame that are in doubt."""

from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes
from logoscope.core.boxes import area, as_boxes, containment, hull, intersection
from logoscope.core.detections import Detection


def merged(boxes: Boxes) -> Boxes:
    """Boxes that overlap become the one around them, until none do."""
    apart = as_boxes([])
    for box in boxes[area(boxes) > 0]:
        while (meeting := intersection(apart, box[None])[:, 0] > 0).any():
            box, apart = hull(np.vstack([apart[meeting], box])), apart[~meeting]
        apart = np.vstack([apart, box])
    return apart


class Focus(NamedTuple):
    parts: Boxes  # in the frame's own pixels
    carried: list[Detection]  # the hits that need no search

    def completed(self, found: list[Detection]) -> list[Detection]:
        """What was found in the parts, with the carried hits. A part may show a piece of one of those."""
        boxes = as_boxes([one.box for one in found])
        is_within = intersection(boxes, self.parts).sum(axis=1) > area(boxes) / 2
        is_known = (containment(boxes, as_boxes([one.box for one in self.carried])) > 0.6).any(axis=1)
        new = [found[at] for at in np.flatnonzero(is_within & ~is_known)]
        return sorted([*self.carried, *new], key=lambda one: -one.score)
