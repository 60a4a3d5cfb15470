"""What each effort spends on a picture."""

import math
from dataclasses import dataclass, replace

import numpy as np

from logoscope.core.effort import DEFAULT_EFFORT, Effort

MAX_SIDE = 2048
_DETAIL = 512  # A picture is searched at the geometric mean of its longer side and this.
_LEAST = 640  # A small one is enlarged towards this.
OVERVIEW = 192  # One scale takes in the whole picture at this size, for the largest logos.
_FINER, _FINEST_FURTHER, _SMALL = 1.45, 1000, 100
_COUNTS = "boxes", "shortlisted", "lines", "verified", "further", "magnified", "grown"
_CROWDED, _LEAST_BOXES = 1.5, 12  # A part that is picked out holds more than its share of a picture's logos.


@dataclass(frozen=True)
class Plan:
    """Counts are for a picture of 512 pixels. A larger one gets up to four times as many."""

    zoom: float  # of the finest scale
    widest_step: float  # between two scales
    min_score: float  # of the finder, for a box to be scouted
    boxes: int  # that are scouted
    shortlisted: int  # of those
    lines: int  # that are read
    verified: int  # boxes that the verifier may be asked about
    alone: int = 250  # A finest scale up to this takes in the largest logos too.
    promise: float = -8  # the least logit, on the scout's evidence, for a box to be shortlisted
    embeds: bool = True  # whether the embedder may look at the shortlist
    further: int = 0  # more boxes, from other scales, where the photo may show a brand
    magnified: int = 0  # small boxes that are enlarged, to find the lettering in them
    grown: int = 0  # boxes that may be tried larger
    doubt: float = -5  # the least logit, on the shape's evidence, for the verifier to be asked
    decode_side: int = 1920  # Crops are cut from a picture of at least this size.

    def _finest(self, long_side: int) -> float:
        return min(self.zoom * max(math.sqrt(long_side * _DETAIL), min(1.6 * long_side, _LEAST)), MAX_SIDE)

    def scales(self, long_side: int) -> list[int]:
        """The longer sides at which the finder sees a picture, largest first."""
        if (finest := self._finest(long_side)) <= self.alone:
            return [max(round(finest), OVERVIEW)]
        steps = math.ceil(math.log(finest / OVERVIEW, self.widest_step))
        return [round(side) for side in np.geomspace(finest, OVERVIEW, steps + 1)]

    def further_scales(self, long_side: int, smallest: float) -> list[int]:
        """One between the first two of `scales`; and a finer one, where a likely logo is of this small size."""
        finest, *others = self.scales(long_side)
        if not others:
            return [round(_FINER * finest)]
        finer = min(round(_FINER * finest), _FINEST_FURTHER)
        is_worth_it = smallest * finest / long_side < _SMALL and finer > 1.15 * finest
        return [finer] * is_worth_it + [round(math.sqrt(finest * others[0]))]

    def for_part(self, long_side: int, part_side: int, share: float) -> "Plan":
        """For a part of a picture, with this share of its area: seen as closely as in the whole, and no longer."""
        zoom = self.zoom * self._finest(long_side) / long_side * part_side / self._finest(part_side)
        portion = min(_CROWDED * share, 1) * allowance(100, long_side) / allowance(100, part_side)
        counts = {name: math.ceil(getattr(self, name) * portion) for name in _COUNTS}
        return replace(self, zoom=zoom, boxes=max(counts.pop("boxes"), _LEAST_BOXES), **counts)


def allowance(count: int, long_side: int) -> int:
    return round(count * min(max(long_side / _DETAIL, 1), 4))


FAST = Plan(
    zoom=0.62, widest_step=6, min_score=0.06, boxes=40, shortlisted=10, lines=2, verified=0, alone=420, embeds=False,
    decode_side=960,
)  # fmt: skip
BALANCED = Plan(
    zoom=0.92, widest_step=3.4, min_score=0.06, boxes=56, shortlisted=12, lines=12, verified=2, further=48, magnified=6,
    grown=2,
)  # fmt: skip
THOROUGH = Plan(
    zoom=1.4, widest_step=1.8, min_score=0.04, boxes=160, shortlisted=28, lines=32, verified=4, promise=-10, doubt=-6.5,
    magnified=12, grown=4,
)  # fmt: skip
# `thorough` reports what either of its plans finds, so it can't lose a hit of the default's.
PLANS = {Effort.FAST: (FAST,), Effort.BALANCED: (BALANCED,), Effort.THOROUGH: (BALANCED, THOROUGH)}
(DEFAULT_PLAN,) = PLANS[DEFAULT_EFFORT]
