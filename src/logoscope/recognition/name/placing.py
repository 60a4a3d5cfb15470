"""From the boxes of a photo to the places where a brand may be, on the evidence of their shapes."""

from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import as_boxes, clip, containment, iou, suppress
from logoscope.recognition.describe import Regions
from logoscope.recognition.name import by_name
from logoscope.recognition.name.calibration import PLAUSIBLE, SURE, PlacementEvidence, ShapeEvidence
from logoscope.recognition.name.case import Case, Places
from logoscope.recognition.name.choice import choose, clashes
from logoscope.recognition.name.growing import grown
from logoscope.recognition.name.matcher import ANY_BRAND, Matches
from logoscope.recognition.name.shapes import Shapes
from logoscope.recognition.plans import Plan, allowance

# Logits:
_WORTH_A_LOOK = -2.5  # With a box of this promise, the finder looks at the photo again.
_WORTH_GROWING = -3.5
_WORTH_EMBEDDING = -3.5
_CROWDING = 0.3  # what a box loses for each better one at its place
_PLAUSIBLE_WHOLE = -4.0
_NAME_LEADS = -2.5  # A name's own box leads where no box around it is more like the brand than this.

_WHOLE = 0.45  # the weight of the wholeness in a box's promise: it tells logos from clutter that is like them
_AROUND_A_NAME = 3
_UNSEEN = 0.12  # the finder's score for a box that it didn't propose


class _Tried(NamedTuple):
    """Boxes, each with one brand."""

    regions: Regions
    matches: Matches
    logits: Floats
    letters_alone: Indices  # booleans: whether it is no more than the letters of a name that was read

    @classmethod
    def of(cls, regions: Regions, matches: Matches, logits: Floats) -> "_Tried":
        return cls(regions, matches, logits, np.zeros(len(logits), bool))

    @classmethod
    def joined(cls, groups: list["_Tried"]) -> "_Tried":
        regions, matches, *others = zip(*groups, strict=True)
        return cls(Regions.joined(regions), Matches.joined(matches), *map(np.concatenate, others))

    def take(self, rows: Indices) -> "_Tried":
        return _Tried(self.regions.take(rows), self.matches.take(rows), self.logits[rows], self.letters_alone[rows])

    def promise(self) -> Floats:
        """The verifier may know a version of a logo that the scout doesn't, so the finder's score counts again."""
        return self.logits + _WHOLE * self.regions.wholeness + np.log(self.regions.finder_scores / 0.3)


def _proposed(case: Case, shapes: Shapes, plan: Plan) -> _Tried:
    """The described regions, with more where the photo may show a brand. Each has its nearest brand."""

    def tried(regions: Regions) -> _Tried:
        return _Tried.of(regions, *shapes.match(case, regions, np.full(len(regions.boxes), ANY_BRAND)))

    first = tried(case.description.regions)
    if plan.further and shapes.matcher and (case.names or (first.promise() > _WORTH_A_LOOK).any()):
        return _Tried.joined([first, tried(shapes.senses.look_further(case.pixels, first.regions.boxes, plan))])
    return first


def _by_names(case: Case, shapes: Shapes, proposed: Regions) -> _Tried:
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
    regions = Regions.joined([proposed.take(around), shapes.scout(case, letters[seen], scores)])
    matches, logits = shapes.match(case, regions, np.append(brands[kept][sighted], brands[kept][seen]))
    return _Tried(regions, matches, logits, np.arange(len(logits)) >= len(around))


def _larger(case: Case, shapes: Shapes, tried: _Tried, plan: Plan) -> list[_Tried]:
    regions, matches, logits, letters_alone = tried
    best = suppress(clashes(regions.boxes, matches.brands), logits, allowance(plan.grown, max(case.pixels.shape)))
    larger = []
    for at in best[(logits[best] > _WORTH_GROWING) & (logits[best] < SURE) & ~letters_alone[best]].tolist():

        def judge(boxes: Boxes, at: int = at) -> tuple[Regions, Matches, Floats]:
            own = shapes.scout(case, boxes, np.full(len(boxes), regions.finder_scores[at]))
            return own, *shapes.match(case, own, np.full(len(boxes), matches.brands[at]))

        larger += [_Tried.of(*one) for one in grown(regions.boxes[at], logits[at], judge)]
    return larger


def _shortlist(boxes: Boxes, promise: Floats, most: int, least: float) -> Indices:
    """Of boxes in order of promise. The first is on it however poor, so that every photo can be ranked."""
    boxes = boxes[: min((promise > least).sum() + 1, 4 * most)]
    ranks = promise[: len(boxes)] - _CROWDING * np.tril(containment(boxes, boxes) > 0.6, -1).sum(axis=1)
    return np.argsort(-ranks)[: np.clip((ranks > least).sum(), 1, most)]


def _candidates(case: Case, shapes: Shapes, plan: Plan) -> _Tried:
    """The scout's pick of the boxes. Where any is promising, all have the embedder's evidence in place of its own."""
    proposed = _proposed(case, shapes, plan)
    promise, most = proposed.promise(), allowance(plan.shortlisted, max(case.pixels.shape)) * bool(shapes.matcher)
    order = np.argsort(-promise, kind="stable")
    listed = order[_shortlist(proposed.regions.boxes[order], promise[order], most, plan.promise)]
    tried = proposed.take(listed)
    if case.names:
        tried = _Tried.joined([tried, _by_names(case, shapes, proposed.regions.take(order))])
    if plan.grown and (tried.logits > _WORTH_GROWING).any():
        tried = _Tried.joined([tried, *_larger(case, shapes, tried, plan)])
    if not (plan.embeds and (tried.logits > _WORTH_EMBEDDING).any()):
        return tried
    regions = shapes.embed(case, tried.regions)
    brands = np.where(np.arange(len(tried.logits)) < len(listed), ANY_BRAND, tried.matches.brands)
    return _Tried(regions, *shapes.match(case, regions, brands), tried.letters_alone)


def place(case: Case, shapes: Shapes, plan: Plan) -> Places | None:
    """None where nothing is promising."""
    regions, matches, logits, letters_alone = tried = _candidates(case, shapes, plan)
    if not len(logits):
        return None
    ranks = np.maximum(logits, np.where(letters_alone, _NAME_LEADS, -np.inf))
    ranks += np.minimum(case.read_in(regions.boxes, matches.brands, letters_alone[:, None] | case.shown), 4)
    shape, unknown = ShapeEvidence(*matches.evidence.T), np.zeros(len(logits))
    wholes = 1.0 * (matches.lockups & ~letters_alone & (logits - shapes.prior > _PLAUSIBLE_WHOLE))
    traits = np.log(regions.finder_scores), regions.wholeness, shape.stretch, shape.part, shape.fragment
    own = PlacementEvidence(unknown, unknown, unknown, *traits, wholes, letters_alone)
    choice = choose(regions.boxes, matches.brands, ranks, own, shapes.calibration.placed)
    leading, (logos, rows) = tried.take(choice.leaders), choice.members
    read, plausible = case.read_in(choice.boxes, leading.matches.brands), ranks[choice.leaders[logos]] > PLAUSIBLE
    unaided = shapes.pictured[leading.matches.brands] & (read == 0)
    case.note("shape", choice.boxes, leading.matches.brands, leading.matches.evidence, unaided)
    case.note("placed", regions.boxes[rows], matches.brands[rows], choice.evidence, plausible)
    chosen, claims = regions.take(choice.rows)._replace(boxes=choice.boxes), ranks[choice.leaders] + choice.fits / 2
    return Places(chosen, leading.matches, leading.logits, choice.fits, claims, read)
