"""From a photo's candidate boxes to the places where a brand may be, on the evidence of their shapes."""

import numpy as np

from logoscope.recognition.name.calibration import PLAUSIBLE, PlacementEvidence, ShapeEvidence
from logoscope.recognition.name.candidates import candidates
from logoscope.recognition.name.case import Case, Places
from logoscope.recognition.name.choice import choose
from logoscope.recognition.name.shapes import Shapes
from logoscope.recognition.plans import Plan

# Logits:
_PLAUSIBLE_WHOLE = -4.0
_NAME_LEADS = -2.5  # A name's own box leads where no box around it is more like the brand than this.


def place(case: Case, shapes: Shapes, plan: Plan) -> Places | None:
    """None where nothing is promising."""
    regions, matches, logits, letters_alone = tried = candidates(case, shapes, plan)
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
