"""Which boxes of a photo are weighed, and for which brand. The work grows only where a brand may be."""

from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import area, as_boxes, clip, iou, suppress
from logoscope.recognition.describe import Regions
from logoscope.recognition.name import by_name
from logoscope.recognition.name.calibration import SURE
from logoscope.recognition.name.case import Case
from logoscope.recognition.name.choice import clashes
from logoscope.recognition.name.growing import grown
from logoscope.recognition.name.matcher import ANY_BRAND, Matches
from logoscope.recognition.name.shapes import Shapes
from logoscope.recognition.plans import Plan, allowance

# Logits:
_WORTH_A_LOOK = -2.5  # With a box of this promise, the finder looks at the photo again.
_WORTH_GROWING = -4.5
_WORTH_EMBEDDING, _LEAST_EMBEDDED = -3.5, -5
_CROWDING = 0.3  # what a box loses for each better one at its place
_NEVER_CROWDED_OUT = -0.5  # The two best boxes of a place with this promise are shortlisted, however many there are.

_WHOLE = 0.45  # the weight of the wholeness in a box's promise: it tells logos from clutter that is like them
_AROUND_A_NAME = 3
_UNSEEN = 0.12  # the finder's score for a box that it didn't propose


class Tried(NamedTuple):
    """Boxes, each with one brand."""

    regions: Regions
    matches: Matches
    logits: Floats
    letters_alone: Indices  # booleans: whether it is no more than the letters of a name that was read

    @classmethod
    def of(cls, regions: Regions, matches: Matches, logits: Floats) -> "Tried":
        return cls(regions, matches, logits, np.zeros(len(logits), bool))

    @classmethod
    def joined(cls, groups: list["Tried"]) -> "Tried":
        regions, matches, *others = zip(*groups, strict=True)
        return cls(Regions.joined(regions), Matches.joined(matches), *map(np.concatenate, others))

    def take(self, rows: Indices) -> "Tried":
        return Tried(self.regions.take(rows), self.matches.take(rows), self.logits[rows], self.letters_alone[rows])

    def promise(self) -> Floats:
        """The verifier may know a version of a logo that the scout doesn't, so the finder's score counts again."""
        return self.logits + _WHOLE * self.regions.wholeness + np.log(self.regions.finder_scores / 0.3)


def _proposed(case: Case, shapes: Shapes, plan: Plan) -> Tried:
    """The described regions, with more where the photo may show a brand. Each has its nearest brand."""

    def tried(regions: Regions) -> Tried:
        return Tried.of(regions, *shapes.match(case, regions, np.full(len(regions.boxes), ANY_BRAND)))

    first = tried(case.description.regions)
    likely = as_boxes([*first.regions.boxes[first.promise() > _WORTH_A_LOOK], *(name.box for name in case.names)])
    if not (plan.further and shapes.matcher and len(likely)):
        return first
    smallest = float(np.sqrt(area(likely).min()))
    return Tried.joined([first, tried(shapes.senses.look_further(case.pixels, first.regions.boxes, smallest, plan))])


def _by_names(case: Case, shapes: Shapes, proposed: Regions) -> Tried:
    """The first of the boxes around each name that was read, and the name's own.

    A name that no reference shows speaks only for its own box: one around it would be more than the user's logo.
    """
    boxes, brands = as_boxes([name.box for name in case.names]), np.array([name.brand for name in case.names])
    kept = suppress(clashes(boxes, brands), case.name_logits)
    holding = by_name.around(proposed.boxes, boxes[kept]) & case.shown[kept]
    around, sighted = np.nonzero(holding & (holding.cumsum(axis=0) <= _AROUND_A_NAME))
    letters = clip(by_name.with_margins(case.names)[kept], *case.pixels.shape[1::-1])
    seen = (letters[:, 2:] - letters[:, :2]).min(axis=1) >= 2
    scores = (iou(letters[seen], proposed.boxes) ** 2 * proposed.finder_scores).max(axis=1, initial=_UNSEEN)
    regions = Regions.joined([proposed.take(around), shapes.look(case, letters[seen], scores)])
    matches, logits = shapes.match(case, regions, np.append(brands[kept][sighted], brands[kept][seen]))
    return Tried(regions, matches, logits, np.arange(len(logits)) >= len(around))


def _with_larger(case: Case, shapes: Shapes, tried: Tried, most: int) -> Tried:
    """The best places that are in doubt are grown."""
    regions, matches, logits, letters_alone = tried
    if not (most and (logits > _WORTH_GROWING).any()):
        return tried
    best, groups = suppress(clashes(regions.boxes, matches.brands), logits), [tried]
    for at in best[(logits[best] > _WORTH_GROWING) & (logits[best] < SURE) & ~letters_alone[best]][:most].tolist():

        def judge(boxes: Boxes, at: int = at) -> tuple[Regions, Matches, Floats]:
            own = shapes.look(case, boxes, np.full(len(boxes), regions.finder_scores[at]))
            return own, *shapes.match(case, own, np.full(len(boxes), matches.brands[at]))

        groups += [Tried.of(*one) for one in grown(regions.boxes[at], logits[at], judge)]
    return Tried.joined(groups)


def _shortlist(proposed: Tried, most: int, least: float) -> Indices:
    """Of boxes in order of promise. The first is on it however poor, so that every photo can be ranked."""
    promise = proposed.promise()
    count = max((promise > least).sum(), 1)
    better = np.tril(clashes(proposed.regions.boxes[:count], proposed.matches.brands[:count]), -1).sum(axis=1)
    ranks = promise[:count] - _CROWDING * better
    best = np.argsort(-ranks)[: np.clip((ranks > least).sum(), 1, most)]
    return np.union1d(best, np.flatnonzero((better < 2) & (promise[:count] > _NEVER_CROWDED_OUT)))


def candidates(case: Case, shapes: Shapes, plan: Plan) -> Tried:
    """The scout's pick of the boxes. Where any is promising, the likelier have the embedder's evidence instead."""
    proposed = _proposed(case, shapes, plan)
    proposed = proposed.take(np.argsort(-proposed.promise(), kind="stable"))
    most = allowance(plan.shortlisted, max(case.pixels.shape))
    listed = _shortlist(proposed, most, plan.promise) if shapes.matcher else np.zeros(0, int)
    tried = proposed.take(listed)
    if case.names:
        tried = Tried.joined([tried, _by_names(case, shapes, proposed.regions)])
    tried = _with_larger(case, shapes, tried, allowance(plan.grown, max(case.pixels.shape)))
    if not (plan.embeds and (tried.logits > _WORTH_EMBEDDING).any()):
        return tried
    rows = np.flatnonzero(tried.logits > _LEAST_EMBEDDED)
    regions = shapes.look(case, tried.regions.boxes[rows], tried.regions.finder_scores[rows], closely=True)
    brands = np.where(rows < len(listed), ANY_BRAND, tried.matches.brands[rows])
    embedded = Tried(regions, *shapes.match(case, regions, brands), tried.letters_alone[rows])
    return Tried.joined([embedded, tried.take(tried.logits <= _LEAST_EMBEDDED)])
