"""What the shape in a box says for a brand."""

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import as_boxes, clip
from logoscope.recognition.describe import Regions
from logoscope.recognition.enrolment.plain_shapes import plain_shapes
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.name.calibration import Calibration, logits_of
from logoscope.recognition.name.case import Case
from logoscope.recognition.name.matcher import ANY_BRAND, Matcher, Matches
from logoscope.recognition.name.senses import Senses

_NO_PICTURE = -9.0  # a logit


class Shapes:
    def __init__(self, gallery: Gallery, calibration: Calibration, senses: Senses) -> None:
        references, cohorts = gallery.appearances(), (calibration.embedder_cohort, calibration.verifier_cohort)
        self.calibration, self.senses, self.prior = calibration, senses, calibration.prior(len(gallery.brands))
        self.pictured = np.array([bool(own) for own in references])
        self.matcher = (
            Matcher(references, plain_shapes(gallery.networks.embedder), cohorts) if self.pictured.any() else None
        )

    def look(self, case: Case, boxes: Boxes, finder_scores: Floats, closely: bool = False) -> Regions:
        """With the scout's vectors, or `closely` with the embedder's."""
        boxes = clip(as_boxes(boxes), *case.pixels.shape[1::-1])
        return Regions.embedded(
            case.pixels, boxes, finder_scores, self.senses.embedder if closely else self.senses.scout
        )

    def match(self, case: Case, regions: Regions, brands: Indices) -> tuple[Matches, Floats]:
        """Also the logits. A brand with no picture gets empty evidence."""
        rows = np.flatnonzero((brands == ANY_BRAND) | self.pictured[brands])
        matches, logits = Matches.blank(brands), np.full(len(brands), _NO_PICTURE)
        if self.matcher and len(rows):
            matches.put(rows, self.matcher.match(regions.take(rows), brands[rows], case.words))
            logits[rows] = logits_of(self.calibration.shape, matches.evidence[rows].T) + self.prior
        return matches, logits
