"""From the finder's row for each cell to boxes.

In the network, this would be done for all cells and not the few likely ones, and would take a sixth of its time.
"""

from functools import lru_cache

import numpy as np

from logoscope.core.arrays import Boxes, Floats
from logoscope.core.odds import logit

STRIDES, ANCHOR_SCALE = (8, 16, 32), 4
_STEP, _LOCATED = 0.14, 0.01  # as the detector's `ProposalHead` has them


@lru_cache(64)
def _places(width: int, height: int) -> Floats:
    """Each cell's centre, and the side of its level's usual box."""
    levels = []
    for stride in STRIDES:
        y, x = (np.indices((height // stride, width // stride)).reshape(2, -1) + 0.5) * stride
        levels.append(np.column_stack([x, y, np.full_like(x, ANCHOR_SCALE * stride)]))
    return np.concatenate(levels, dtype=np.float32)


def likely_boxes(cells: Floats, width: int, height: int, min_score: float) -> tuple[Boxes, Floats]:
    """With their scores. A row has a guided anchor's location logit and shape, a score's logit, and four deltas."""
    rows = np.flatnonzero((cells[:, 3] > logit(min_score)) & (cells[:, 0] >= logit(_LOCATED)))
    cells, places = cells[rows], _places(width, height)[rows]
    anchors = places[:, 2:] * np.exp(_STEP * cells[:, 1:3])
    centres, reach = places[:, :2] + cells[:, 4:6] * anchors, anchors * np.exp(cells[:, 6:]) / 2
    return np.hstack([centres - reach, centres + reach]), 1 / (1 + np.exp(-cells[:, 3]))
