"""What each effort spends on a picture."""

import math
from dataclasses import dataclass

import numpy as np

from logoscope.core.effort import DEFAULT_EFFORT, Effort

MAX_SIDE = 2048
_DETAIL = 512  # A picture is searched at the geometric mean of its longer side and this.
_LEAST = 640  # A small one is enlarged towards this.
OVERVIEW = 192  # One scale takes in the whole picture at this size, for the largest logos.


@dataclass(frozen=True)
class Plan:
    """Counts are for a picture of 512 pixels. A larger one gets up to four times as many."""

    zoom: float  # of the finest scale
    widest_step: float  # between two scales
    min_score: float  # of the finder, for a box to be embedded
    boxes: int  # that are embedded
    symbols: int  # further boxes, from the symbol finder
    lines: int  # that are read
    verified: int  # boxes that the verifier may be asked about
    symbol_zoom: float = 0.8  # of the symbol finder's finest scale
    magnified: int = 0  # small boxes that are enlarged, to find the lettering in them
    grown: int = 0  # boxes that may be tried larger
    doubt: float = -5.5  # the least logit, on the embedder's evidence, for that
    decode_side: int = 2000  # Crops are cut from a picture of at least this size.

    def scales(self, long_side: int) -> list[int]:
        """The longer sides at which the finder sees a picture, largest first."""
        finest = min(self.zoom * max(math.sqrt(long_side * _DETAIL), min(1.6 * long_side, _LEAST)), MAX_SIDE)
        if finest < 1.3 * OVERVIEW:
            return [OVERVIEW]
        steps = math.ceil(math.log(finest / OVERVIEW, self.widest_step))
        return [round(side) for side in np.geomspace(finest, OVERVIEW, steps + 1)]

    def symbol_scales(self, long_side: int) -> list[int]:
        finest = round(min(self.symbol_zoom * math.sqrt(long_side * _DETAIL), MAX_SIDE))
        return [finest, OVERVIEW] if finest > 1.45 * OVERVIEW else [max(finest, OVERVIEW)]


def allowance(count: int, long_side: int) -> int:
    return round(count * min(max(long_side / _DETAIL, 1), 4))


FAST = Plan(
    zoom=0.38,
    widest_step=6,
    min_score=0.25,
    boxes=1,
    symbols=4,
    lines=2,
    verified=0,
    symbol_zoom=0.47,
    decode_side=1000,
)
BALANCED = Plan(
    zoom=1,
    widest_step=3.4,
    min_score=0.17,
    boxes=18,
    symbols=22,
    lines=12,
    verified=2,
    magnified=4,
    grown=2,
)
THOROUGH = Plan(
    zoom=1.4, widest_step=1.8, min_score=0.1, boxes=32, symbols=40, lines=32, verified=4, doubt=-6.5,
    symbol_zoom=1.25, magnified=12, grown=4,
)  # fmt: skip
# `thorough` reports what either of its plans finds, so it can't lose a hit of the default's.
PLANS = {Effort.FAST: (FAST,), Effort.BALANCED: (BALANCED,), Effort.THOROUGH: (BALANCED, THOROUGH)}
(DEFAULT_PLAN,) = PLANS[DEFAULT_EFFORT]
