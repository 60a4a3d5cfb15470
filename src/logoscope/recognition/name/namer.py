"""Which of a gallery's brands a described photo shows.

The embedder's evidence picks a box and a brand for each place. The verifier is asked where that leaves doubt, and the
lettering then speaks for the brand or against it.
"""

from collections.abc import Callable, Sequence

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices, Pixels
from logoscope.core.boxes import as_boxes, clip, containment, iou, suppress
from logoscope.core.detections import DEFAULT_MIN_SCORE, MENTION, Basis, Detection
from logoscope.core.errors import LogoscopeError
from logoscope.recognition.describe import Description, Regions
from logoscope.recognition.describe.embedder import Embedder
from logoscope.recognition.enrolment import POSES
from logoscope.recognition.enrolment.plain_shapes import plain_shapes
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.name import by_name, lockups
from logoscope.recognition.name.by_name import NO_SHAPE
from logoscope.recognition.name.calibration import Calibration, PlacementEvidence, ShapeEvidence, logits_of, probability
from logoscope.recognition.name.case import Case, Places, Weighed
from logoscope.recognition.name.choice import choose, clashes
from logoscope.recognition.name.growing import grown
from logoscope.recognition.name.lexicon import Lexicon, Sighting
from logoscope.recognition.name.matcher import ANY_BRAND, Matcher, Matches
from logoscope.recognition.name.mistakes import Mistakes
from logoscope.recognition.name.verifier import square_crop
from logoscope.recognition.plans import DEFAULT_PLAN, Plan, allowance

# Logits:
_SURE = 3.0  # The verifier is not asked about such a place, or what overlaps it.
_NO_PICTURE = -9.0
_SUPPORTS = -1.0  # From here on, a shape is named as something that a hit rests on.
_PLAUSIBLE = -2.5  # From here on the embedder's pose is believed, and undone for the verifier.
_PROMISING = -4.0  # Such a box is tried larger.
_PLAUSIBLE_WHOLE = -4.0
_NAME_LEADS = -2.5  # A name's own box leads where no box around it is more like the brand than this.
_UNLIKE = -6.0  # The verifier may know a logo that the embedder doesn't, so its doubt counts for no more than this.
_GUESS = 0.7  # the most for a name that is in no reference, unless the shape adds to it

_LOGO_LIKE = 2.0  # The embedder may not know another version of a logo, so the finder's score also earns a check.
_ILL_FITTING = 0.75  # A box that surely doesn't fit its logo keeps this share of the score: the brand is there.
_UNSEEN = 0.12  # the finder's score for a box that it didn't propose


def _upright(crop: Pixels, pose: int) -> Pixels:
    angle, mirrored = POSES[pose]
    crop = np.rot90(crop, -round(angle / 90))
    return crop[:, ::-1] if mirrored else crop


class Namer:
    """Safe to call from several threads. `verify` gives the verifier's vectors for crops."""

    def __init__(
        self, gallery: Gallery, calibration: Calibration, embedder: Embedder, verify: Callable[[Pixels], Floats]
    ) -> None:
        if not gallery.brands:
            raise LogoscopeError("the gallery holds no logo to look for")
        self._brands, self._calibration, self._embedder, self._verify = gallery.brands, calibration, embedder, verify
        references, mistakes = (gallery.appearances(counter) for counter in (False, True))
        self._pictured = np.array([bool(own) for own in references])
        cohorts = calibration.embedder_cohort, calibration.verifier_cohort
        self._matcher = Matcher(references, plain_shapes(embedder), cohorts) if self._pictured.any() else None
        self._lexicon, self._mistakes = Lexicon(list(gallery.words.values())), Mistakes(mistakes)
        self._shown = [lockups.usual_form(own) for own in references]
        self._prior = calibration.prior(len(gallery.brands))

    def name(
        self, pixels: Pixels, description: Description, plan: Plan = DEFAULT_PLAN, record: list[Weighed] | None = None
    ) -> list[Detection]:
        """Best first, with boxes in `pixels`. `record` collects the evidence that was weighed."""
        sightings = self._lexicon.spot(description.readings)
        alone = self._named_logits(sightings, np.full(len(sightings), NO_SHAPE))
        case, found = Case(pixels, description, description.word_boxes(), sightings, alone, record), []
        if places := self._place(case, plan):
            self._ask_verifier(case, places, plan)
            found = self._conclude(case, places)
        return sorted(self._with_mentions(case, found), key=lambda one: -one.score)

    def _named_logits(self, sightings: Sequence[Sighting], shape_logits: Floats) -> Floats:
        return logits_of(self._calibration.named, by_name.name_evidence(sightings, shape_logits)) + self._prior

    def _match(self, case: Case, regions: Regions, brands: Indices) -> tuple[Matches, Floats]:
        """Also the logits. A brand with no picture gets empty evidence."""
        count, rows = len(brands), np.flatnonzero((brands == ANY_BRAND) | self._pictured[brands])
        blank = np.zeros((count, len(ShapeEvidence._fields)), np.float32)
        matches, logits = (
            Matches(brands.copy(), np.zeros(count, int), np.zeros(count, bool), np.zeros(count, bool), blank),
            np.full(count, _NO_PICTURE),
        )
        if self._matcher and len(rows):
            matches.put(rows, self._matcher.match(regions.take(rows), brands[rows], case.words))
            logits[rows] = logits_of(self._calibration.shape, matches.evidence[rows].T) + self._prior
        return matches, logits

    def _candidates(self, case: Case) -> tuple[Regions, Indices, Indices]:
        """Regions, the brand to try for each, and which are no more than a name's letters.

        A name that was read adds its own box, and any region around it.
        """
        regions, worthy = case.description.regions, case.worthy(running=False)
        names = case.names()
        boxes, brands = as_boxes([name.box for name in names]), np.array([name.brand for name in names], int)
        kept = suppress(clashes(boxes, brands), case.alone[worthy])
        around, sighted = np.nonzero(by_name.around(regions.boxes, boxes[kept]))
        letters = clip(by_name.with_margins(names)[kept], *case.pixels.shape[1::-1])
        seen = (letters[:, 2:] - letters[:, :2]).min(axis=1) >= 2
        scores = (iou(letters[seen], regions.boxes) ** 2 * regions.finder_scores).max(axis=1, initial=_UNSEEN)
        proposed = np.arange(len(regions.boxes) if self._matcher else 0)
        groups = (
            regions.take(np.append(proposed, around)),
            Regions.embedded(case.pixels, letters[seen], scores, self._embedder),
        )
        tried = np.concatenate([np.full(len(proposed), ANY_BRAND), brands[kept][sighted], brands[kept][seen]])
        return Regions.joined(groups), tried, np.arange(len(tried)) >= len(proposed) + len(around)

    def _larger(self, case: Case, origin: Regions, brand: int, logit: float) -> list[Regions]:
        def judge(boxes: Boxes) -> tuple[Regions, Floats]:
            boxes = clip(as_boxes(boxes), *case.pixels.shape[1::-1])
            tried = Regions.embedded(case.pixels, boxes, origin.finder_scores.repeat(len(boxes)), self._embedder)
            return tried, self._match(case, tried, np.full(len(boxes), brand))[1]

        return list(grown(origin.boxes[0], logit, judge))

    def _place(self, case: Case, plan: Plan) -> Places | None:
        regions, brands, letters_alone = self._candidates(case)
        if not len(brands):
            return None
        matches, logits = self._match(case, regions, brands)
        best = suppress(clashes(regions.boxes, matches.brands), logits, allowance(plan.grown, max(case.pixels.shape)))
        best = best[(logits[best] > _PROMISING) & (logits[best] < _SURE) & ~letters_alone[best]].tolist()
        if more := [
            (one, matches.brands[at])
            for at in best
            for one in self._larger(case, regions.take([at]), matches.brands[at], logits[at])
        ]:
            regions = Regions.joined([regions, *(one for one, _ in more)])
            letters_alone = np.append(letters_alone, [False] * len(more))
            matches, logits = self._match(case, regions, np.append(matches.brands, [brand for _, brand in more]))
        ranks = np.maximum(logits, np.where(letters_alone, _NAME_LEADS, -np.inf))
        ranks += np.minimum(case.read_in(regions.boxes, matches.brands), 4)
        shape, unknown = ShapeEvidence(*matches.evidence.T), np.zeros(len(logits))
        finder, wholeness = np.log(regions.finder_scores), regions.wholeness.clip(-6, 4)
        wholes = 1.0 * (matches.lockups & ~letters_alone & (logits - self._prior > _PLAUSIBLE_WHOLE))
        traits = finder, wholeness, shape.stretch, shape.part, shape.fragment, wholes, letters_alone
        own = PlacementEvidence(unknown, unknown, unknown, *traits)
        choice = choose(regions.boxes, matches.brands, ranks, own, self._calibration.placed)
        leading, (logos, rows) = matches.take(choice.leaders), choice.members
        unaided = self._pictured[leading.brands] & (case.read_in(choice.boxes, leading.brands) == 0)  # by any name
        case.note("shape", choice.boxes, leading.brands, leading.evidence, unaided)
        case.note(
            "placed",
            regions.boxes[rows],
            matches.brands[rows],
            choice.evidence,
            ranks[choice.leaders[logos]] > _PLAUSIBLE,
        )
        chosen = regions.take(choice.rows)._replace(boxes=choice.boxes)
        return Places(chosen, leading, logits[choice.leaders], choice.fits, ranks[choice.leaders] + choice.fits / 2)

    def _in_doubt(self, case: Case, places: Places, read: Floats, plan: Plan) -> Indices:
        boxes, brands = places.regions.boxes, places.matches.brands
        standing = np.maximum(places.logits, np.where(read > 0, NO_SHAPE, -np.inf)) + read
        settled = (containment(boxes, boxes[standing > _SURE]) > 0.6).any(axis=1)
        standing += _LOGO_LIKE * (
            np.log(places.regions.finder_scores / 0.3) - ShapeEvidence(*places.matches.evidence.T).fragment
        )
        rows = np.flatnonzero(~settled & self._pictured[brands] & (standing > plan.doubt))
        return rows[np.argsort(-standing[rows], kind="stable")][: allowance(plan.verified, max(case.pixels.shape) // 2)]

    def _ask_verifier(self, case: Case, places: Places, plan: Plan) -> None:
        """About the best of the places that are in doubt. It may also find that one is another brand."""
        read = case.read_in(places.regions.boxes, places.matches.brands)
        rows = self._in_doubt(case, places, read, plan)
        if not (self._matcher and len(rows)):
            return
        matcher, regions, own = self._matcher, places.regions.take(rows), places.matches.take(rows)
        poses = np.where(places.logits[rows] > _PLAUSIBLE, own.poses, 0)
        crops = [_upright(square_crop(case.pixels, box), pose) for box, pose in zip(regions.boxes, poses, strict=True)]
        vectors = self._verify(np.stack(crops))
        fragment, wholeness = by_name.fragments(regions.boxes, case.words), regions.wholeness.clip(-6, 4)

        def weigh(brands: Indices, shape_logits: Floats) -> tuple[Floats, Floats]:
            shape = np.maximum(shape_logits - self._prior, _UNLIKE)
            evidence = np.array(
                matcher.verify(vectors, brands)[1]._replace(shape=shape, fragment=fragment, wholeness=wholeness)
            )
            return evidence, logits_of(self._calibration.verified, evidence) + self._prior

        other, other_shape = self._match(case, regions, matcher.verify(vectors, np.full(len(rows), ANY_BRAND))[0])
        (evidence, logits), (other_evidence, other_logits) = (
            weigh(own.brands, places.logits[rows]),
            weigh(other.brands, other_shape),
        )
        changed = (other_logits > logits) & (other.brands != own.brands) & (read[rows] == 0)
        # It confuses abstract symbols more than the embedder does, so it only weakens a plausible match.
        changed &= places.logits[rows] < _PLAUSIBLE
        logits = np.maximum(logits, (logits + 2 * places.logits[rows]) / 3)
        places.matches.put(rows[changed], other.take(changed))
        places.claims[rows[changed]] += (other_shape - places.logits[rows])[changed]
        places.logits[rows] = np.where(changed, other_logits, logits)
        evidence = np.where(changed, other_evidence, evidence).T
        case.note("verified", regions.boxes, places.matches.brands[rows], evidence, np.arange(len(rows)))

    def _by_name(self, case: Case, places: Places) -> Floats:
        """Each place's logit with its best sighting; minus infinity where it has none."""
        boxes, brands = places.regions.boxes, places.matches.brands
        names = [sighting for sighting in case.sightings if sighting.word.share and not sighting.running]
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

        # The verifier may have made several places one logo. That keeps the best evidence, and the best box.
        one_logo = clashes(boxes, brands) & (brands[:, None] == brands)
        kept = suppress(one_logo, np.where(chances > 0.1, places.claims, places.claims - 20))
        best = (one_logo[kept] * chances).argmax(axis=1)
        boxes, brands, bases, chances = boxes[kept], brands[kept], bases[best].tolist(), chances[best]

        fits = places.fits[kept]
        lockups.join(lockups.Logos(boxes, brands, chances, fits, bases), case.names(), self._shown)

        rows = self._mistakes.concern(brands)
        embeddings, _ = self._embedder.embed(self._embedder.cut(case.pixels, boxes[rows]))
        nearest = ShapeEvidence(*places.matches.evidence[kept].T).nearest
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
