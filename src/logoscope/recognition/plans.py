"""What each effort spends on a picture."""

import math
from dataclasses import dataclass

import numpy as np

from logoscope.core.effort import DEFAULT_EFFORT, Effort

MAX_SIDE = 2048
_DETAIL = 512  # Pictures up to this size are searched as they are; larger ones at the geometric mean of the two.
_OVERVIEW = 192  # One look takes in the whole picture at this size, for the largest logos.
_ONE_LOOK = 400  # A look up to this size still sees most large logos whole.


@dataclass(frozen=True)
class Plan:
    zoom: float  # of the finest look
    widest_step: float  # between the sizes of two looks
    boxes: int  # that are embedded; a large picture gets up to four times as many, by its area
    min_score: float  # of the finder, for a box to be embedded
    second_looks: bool = True  # whether a small picture gets an overview too, and promising boxes a closer look

    def look_sides(self, long_side: int) -> list[int]:
        """The longer sides at which a picture is looked at, largest first."""
        finest = min(self.zoom * min(long_side, math.sqrt(long_side * _DETAIL)), MAX_SIDE)
        if not self.second_looks and finest < _ONE_LOOK:
            return [max(round(finest), _OVERVIEW)]
        if finest < 1.3 * _OVERVIEW:
            return [_OVERVIEW]
        steps = math.ceil(math.log(finest / _OVERVIEW, self.widest_step))
        return [round(side) for side in np.geomspace(finest, _OVERVIEW, steps + 1)]

    def box_limit(self, long_side: int) -> int:
        return round(self.boxes * np.clip(long_side / _DETAIL, 1, 4))


PLANS = {
    Effort.FAST: Plan(zoom=0.47, widest_step=5, boxes=4, min_score=0.2, second_looks=False),
    Effort.BALANCED: Plan(zoom=1, widest_step=5, boxes=32, min_score=0.12),
    Effort.THOROUGH: Plan(zoom=1.4, widest_step=2.1, boxes=96, min_score=0.08),
}
DEFAULT_PLAN = PLANS[DEFAULT_EFFORT]
