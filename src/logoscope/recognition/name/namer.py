"""Which of a gallery's brands a described photo shows.

The scout's vectors pick a box and a brand for each place, and the embedder looks at the promising ones. The verifier is
asked where that leaves doubt, and the lettering then speaks for the brand or against it.
"""

from collections.abc import Sequence

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import as_boxes, clip, containment, suppress
from logoscope.core.detections import DEFAULT_MIN_SCORE, MENTION, Basis, Detection
from logoscope.core.errors import LogoscopeError
from logoscope.recognition.describe import Description
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.name import by_name, lockups
from logoscope.recognition.name.by_name import NO_SHAPE
from logoscope.recognition.name.calibration import Calibration, ShapeEvidence, logits_of, probability
from logoscope.recognition.name.case import Case, Places, Weighed
from logoscope.recognition.name.choice import clashes
from logoscope.recognition.name.lexicon import Lexicon, Sighting
from logoscope.recognition.name.mistakes import Mistakes
from logoscope.recognition.name.placing import place
from logoscope.recognition.name.second_opinion import ask_verifier
from logoscope.recognition.name.senses import Senses
from logoscope.recognition.name.shapes import Shapes
from logoscope.recognition.plans import DEFAULT_PLAN, Plan

_SUPPORTS = -1.0  # From this logit on, a shape is named as something that a hit rests on.
_GUESS = 0.7  # the highest logit for a name that is in no reference, unless the shape adds to it
_ILL_FITTING = 0.75  # A box that surely doesn't fit its logo keeps this share of the score: the brand is there.


class Namer:
    """Safe to call from several threads."""

    def __init__(self, gallery: Gallery, calibration: Calibration, senses: Senses) -> None:
        if not gallery.brands:
            raise LogoscopeError("the gallery holds no logo to look for")
        self._brands, self._calibration = gallery.brands, calibration
        self._shapes = Shapes(gallery, calibration, senses)
        self._lexicon = Lexicon(list(gallery.words.values()))
        self._mistakes = Mistakes(gallery.appearances(counter=True))
        self._shown = [lockups.usual_form(own) for own in gallery.appearances()]

    def name(
        self, pixels: Pixels, description: Description, plan: Plan = DEFAULT_PLAN, record: list[Weighed] | None = None
    ) -> list[Detection]:
        """Best first, with boxes in `pixels`. `record` collects the evidence that was weighed."""
        sightings = self._lexicon.spot(description.readings)
        alone = self._named_logits(sightings, np.full(len(sightings), NO_SHAPE))
        case, found = Case(pixels, description, description.word_boxes(), sightings, alone, record), []
        if places := place(case, self._shapes, plan):
            ask_verifier(case, places, self._shapes, plan)
            found = self._conclude(case, places)
        return sorted(self._with_mentions(case, found), key=lambda one: -one.score)

    def _named_logits(self, sightings: Sequence[Sighting], shape_logits: Floats) -> Floats:
        return logits_of(self._calibration.named, by_name.name_evidence(sightings, shape_logits)) + self._shapes.prior

    def _by_name(self, case: Case, places: Places) -> Floats:
        """Each place's logit with its best sighting; minus infinity where it has none."""
        boxes, brands = places.regions.boxes, places.matches.brands
        names = [sighting for sighting in case.sightings if sighting.word.share and not sighting.running]
        if not names:
            return np.full(len(boxes), -np.inf)
        rows, columns = np.nonzero(by_name.sighted_in(boxes, brands, names))
        pairs, named = [names[at] for at in columns], np.full(len(boxes), -np.inf)
        logits = self._named_logits(pairs, places.logits[rows])
        guessed = np.array([pair.word.guessed for pair in pairs], bool)
        logits = np.where(
            guessed, np.minimum(logits, _GUESS + logits / 50 + np.maximum(places.logits[rows], 0)), logits
        )
        np.maximum.at(named, rows, logits)
        evidence = np.transpose(by_name.name_evidence(pairs, places.logits[rows]))
        case.note("named", boxes[rows], brands[rows], evidence, logits == named[rows])
        return named

    def _spelt_rightly(self, case: Case, places: Places, named: Floats) -> Floats:
        """The probability that each place doesn't spell some other word."""
        logits = np.maximum(places.logits, named)
        rows = np.flatnonzero((places.matches.lettered & (logits > NO_SHAPE)) | (named > NO_SHAPE))
        if not len(rows):
            return np.ones(len(logits))
        boxes, brands, right = places.regions.boxes[rows], places.matches.brands[rows], np.ones(len(logits))
        at, evidence = by_name.misspelling_evidence(
            boxes, brands, case.description.readings, case.sightings, self._lexicon
        )
        right[rows[at]] = probability(-logits_of(self._calibration.misspelt, evidence))
        case.note("misspelt", boxes[at], brands[at], np.transpose(evidence), logits[rows[at]] > 0)
        return right

    def _conclude(self, case: Case, places: Places) -> list[Detection]:
        boxes, brands, named = places.regions.boxes, places.matches.brands, self._by_name(case, places)
        logits = np.maximum(places.logits, named)
        was_read = (named > places.logits) | (named > _SUPPORTS)
        bases = np.where(was_read, np.where(places.logits > _SUPPORTS, "both", "name"), "shape")
        chances = probability(logits) * self._spelt_rightly(case, places, named)
        # A logo that the reader can't read in its own reference doesn't lose by being misread.
        chances = np.maximum(chances, probability(places.logits) * ~places.matches.lettered)

        # The verifier may have made several places one logo. That keeps the best evidence, and the best box.
        one_logo = clashes(boxes, brands) & (brands[:, None] == brands)
        kept = suppress(one_logo, np.where(chances > 0.1, places.claims, places.claims - 20))
        best = (one_logo[kept] * chances).argmax(axis=1)
        boxes, brands, bases, chances = boxes[kept], brands[kept], bases[best].tolist(), chances[best]

        fits = places.fits[kept]
        lockups.join(lockups.Logos(boxes, brands, chances, fits, bases), case.names, self._shown)

        rows = self._mistakes.concern(brands)
        if len(rows):
            nearest = ShapeEvidence(*places.matches.evidence[kept].T).nearest
            embeddings = self._shapes.look(case, boxes[rows], np.ones(len(rows)), closely=True).embeddings
            for row, embedding in zip(rows, embeddings, strict=True):
                chances[row] *= self._mistakes.share_kept(brands[row], embedding, nearest[row])
        scores = chances * (_ILL_FITTING + (1 - _ILL_FITTING) * probability(fits))
        return [
            self._detection(brands[at], scores[at], boxes[at], bases[at])
            for at in suppress(clashes(boxes, brands), scores)
            if scores[at]
        ]

    def _with_mentions(self, case: Case, found: list[Detection]) -> list[Detection]:
        """A whole name in running text is a mention, unless its shape makes it a logo as well."""
        worthy = case.worthy(running=True)
        for at in worthy[np.argsort(-case.alone[worthy])]:
            brand, word, box = case.sightings[at][:3]
            mention = self._detection(brand, probability(case.alone[at]), clip(box, *case.pixels.shape[1::-1]), MENTION)
            overlaps = containment(as_boxes([one.box for one in found]), box[None])[:, 0] > 0.6
            rivals = [one for one, near in zip(found, overlaps, strict=True) if near and one.brand == mention.brand]
            if word.share == 1 and not any(one.basis == MENTION or one.score >= DEFAULT_MIN_SCORE for one in rivals):
                found = [*(one for one in found if one not in rivals), mention]
        return found

    def _detection(self, brand: int, score: Floats, box: Boxes, basis: Basis) -> Detection:
        return Detection(self._brands[brand], round(float(score), 7), tuple(box.tolist()), basis=basis)
