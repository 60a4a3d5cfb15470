"""Asking the verifier about the places that are in doubt."""

import numpy as np

from logoscope.core.arrays import Floats, Indices, Pixels
from logoscope.core.boxes import containment
from logoscope.recognition.enrolment import POSES
from logoscope.recognition.name import by_name
from logoscope.recognition.name.calibration import PLAUSIBLE, SURE, ShapeEvidence, logits_of
from logoscope.recognition.name.case import Case, Places
from logoscope.recognition.name.matcher import ANY_BRAND
from logoscope.recognition.name.shapes import Shapes
from logoscope.recognition.name.verifier import square_crop
from logoscope.recognition.plans import Plan, allowance

_UNLIKE = -6.0  # The verifier may know a logo that the embedder doesn't, so its doubt counts for no more than this.
# The embedder may not know another version of a logo, so the finder's score and the wholeness also earn a check.
_LOGO_LIKE, _WHOLE, _USUAL_WHOLENESS = 2.0, 0.7, 1.5


def _upright(crop: Pixels, pose: int) -> Pixels:
    angle, mirrored = POSES[pose]
    crop = np.rot90(crop, -round(angle / 90))
    return crop[:, ::-1] if mirrored else crop


def _in_doubt(case: Case, places: Places, shapes: Shapes, plan: Plan) -> Indices:
    """A sure place settles what overlaps it too."""
    boxes, fragment = places.regions.boxes, ShapeEvidence(*places.matches.evidence.T).fragment
    standing = np.maximum(places.logits, np.where(places.read > 0, by_name.NO_SHAPE, -np.inf)) + places.read
    settled = (containment(boxes, boxes[standing > SURE]) > 0.6).any(axis=1)
    standing += _LOGO_LIKE * (np.log(places.regions.finder_scores / 0.3) - fragment)
    standing += _WHOLE * (places.regions.wholeness - _USUAL_WHOLENESS)
    rows = np.flatnonzero(~settled & shapes.pictured[places.matches.brands] & (standing > plan.doubt))
    return rows[np.argsort(-standing[rows], kind="stable")][: allowance(plan.verified, max(case.pixels.shape) // 2)]


def ask_verifier(case: Case, places: Places, shapes: Shapes, plan: Plan) -> None:
    """Changes `places`. It may also find that one is another brand."""
    if not (shapes.matcher and plan.verified and len(rows := _in_doubt(case, places, shapes, plan))):
        return
    regions, own, before = places.regions.take(rows), places.matches.take(rows), places.logits[rows]
    poses = np.where(before > PLAUSIBLE, own.poses, 0)
    crops = [_upright(square_crop(case.pixels, box), pose) for box, pose in zip(regions.boxes, poses, strict=True)]
    likeness, fragment = (
        shapes.matcher.likeness(shapes.senses.verify(np.stack(crops))),
        by_name.fragments(regions.boxes, case.words),
    )

    def weigh(brands: Indices, shape_logits: Floats) -> tuple[Floats, Floats]:
        shape = np.maximum(shape_logits - shapes.prior, _UNLIKE)
        evidence = np.array(likeness(brands)[1]._replace(shape=shape, fragment=fragment, wholeness=regions.wholeness))
        return evidence, logits_of(shapes.calibration.verified, evidence) + shapes.prior

    other, other_shape = shapes.match(case, regions, likeness(np.full(len(rows), ANY_BRAND))[0])
    (evidence, logits), (other_evidence, other_logits) = weigh(own.brands, before), weigh(other.brands, other_shape)
    # It confuses abstract symbols more than the embedder does, so it only weakens a plausible match.
    changed = (other_logits > logits) & (other.brands != own.brands) & (places.read[rows] == 0) & (before < PLAUSIBLE)
    places.matches.put(rows[changed], other.take(changed))
    places.claims[rows[changed]] += (other_shape - before)[changed]
    places.logits[rows] = np.where(changed, other_logits, np.maximum(logits, (logits + 2 * before) / 3))
    evidence = np.where(changed, other_evidence, evidence).T
    case.note("verified", regions.boxes, places.matches.brands[rows], evidence, np.arange(len(rows)))
