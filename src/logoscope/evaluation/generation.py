"""Scoring a generator against real logos."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import write_text
from logoscope.core.parallel import ordered_map
from logoscope.core.tables import write_csv
from logoscope.core.written import Written
from logoscope.evaluation.confidence import confidences_of
from logoscope.generator.card import detector_digest
from logoscope.generator.logos import Logo, crop_logo
from logoscope.generator.sampling import GeneratedLogo, LogoGenerator
from logoscope.media.drawing import contact_sheet, write_picture
from logoscope.metrics import generation as metrics
from logoscope.metrics.generation_features import FeatureNetworks

FORMAT_VERSION = 1
PAPER_COUNT = 512
SCORES, NEAREST_TABLE, NEAREST_SHEET = "scores.json", "nearest.csv", "nearest.png"

_SPLITS = 10
_SHEET_PAIRS = 32


@dataclass(frozen=True)
class Scores:
    fid: float
    kid: float
    inception_score_1: float
    inception_score_10: float
    dino_distance: float
    precision: float  # in DINOv2's features, as is recall
    recall: float
    detection_rate: float
    mean_confidence: float
    best_confidence: float
    near_copies: float  # a share of the samples
    samples: int
    real_logos: int
    size: int
    inception_weights: str
    detector: str


class Match(NamedTuple):
    sample: GeneratedLogo
    logo: Logo
    likeness: float


@dataclass(frozen=True)
class GenerationReport:
    scores: Scores
    matches: list[Match]  # each sample's nearest real logo, closest first

    def save(self, out: Path) -> None:
        refuse_earlier_scores(out)
        Written(out, "gan-eval").record((SCORES, NEAREST_TABLE, NEAREST_SHEET))
        rows = [(match.sample.name, match.logo.name, round(match.likeness, 3)) for match in self.matches]
        write_csv(out / NEAREST_TABLE, ("sample", "nearest logo", "likeness"), rows)
        pairs = ((sample.pixels, logo.square(self.scores.size)) for sample, logo, _ in self.matches[:_SHEET_PAIRS])
        write_picture(out / NEAREST_SHEET, contact_sheet(list(chain.from_iterable(pairs)), cell=160))
        write_text(out / SCORES, json.dumps({"version": FORMAT_VERSION, **asdict(self.scores)}, indent=2) + "\n")


def refuse_earlier_scores(out: Path) -> None:
    if taken := [name for name in (SCORES, NEAREST_TABLE, NEAREST_SHEET) if (out / name).exists()]:
        raise LogoscopeError(f"{out} holds {taken[0]} already; choose a new folder")


def _ink(sample: GeneratedLogo) -> Pixels:
    logo = crop_logo(sample.name, sample.pixels)
    return logo.mask if logo else np.zeros((1, 1), np.uint8)


def closest_logos(samples: Sequence[GeneratedLogo], logos: Sequence[Logo]) -> list[Match]:
    """Each sample with the logo that is most like it, closest first."""
    real, fake = (metrics.shape_features(masks) for masks in ((logo.mask for logo in logos), map(_ink, samples)))
    indices, likeness = metrics.nearest(real, fake)
    return [Match(samples[at], logos[indices[at]], float(likeness[at])) for at in np.argsort(-likeness, kind="stable")]


class Judge:
    """Scores generators against one set of real logos, whose features it computes once for each size.

    `detector` is a trained detector's folder; without one, the shipped finder gives the detection scores.
    """

    def __init__(self, logos: Sequence[Logo], networks: FeatureNetworks, detector: Path | None = None) -> None:
        self._logos, self._networks, self._detector = logos, networks, detector
        self._confidences = confidences_of(detector)
        self._real: dict[int, Sequence[Floats]] = {}

    def score(
        self,
        generator: LogoGenerator,
        count: int = PAPER_COUNT,
        seed: int = 0,
        progress: Callable[[int, int], None] | None = None,
    ) -> GenerationReport:
        """`progress` gets (pictures done, total)."""
        if count < _SPLITS:
            raise LogoscopeError(f"scoring needs at least {_SPLITS} samples")
        if (
            self._detector
            and generator.card.loss_detectors
            and detector_digest(self._detector) in generator.card.loss_detectors
        ):
            raise LogoscopeError(
                f"the generator was trained to please {self._detector}; score it with another detector"
            )
        size, samples = generator.size, list(generator.samples(count, seed))

        def counted(pictures: Iterable[Pixels], first: int) -> Iterator[Pixels]:
            for done, pixels in enumerate(pictures, first):
                if progress:
                    progress(done, count + len(self._logos))
                yield pixels

        fake = self._networks(counted((sample.pixels for sample in samples), 0))
        if size not in self._real:
            self._real[size] = self._networks(counted((logo.square(size) for logo in self._logos), count))
        real_inception, _, real_dino = self._real[size]
        precision, recall = metrics.precision_recall(real_dino, fake.dino)
        found = metrics.detection_scores(list(ordered_map(self._confidences, (sample.pixels for sample in samples))))
        matches = closest_logos(samples, self._logos)
        scores = Scores(
            fid=metrics.frechet_distance(real_inception, fake.inception),
            kid=metrics.kernel_distance(real_inception, fake.inception),
            inception_score_1=metrics.inception_score(fake.probabilities),
            inception_score_10=metrics.inception_score(fake.probabilities, _SPLITS),
            dino_distance=metrics.frechet_distance(real_dino, fake.dino),
            precision=precision,
            recall=recall,
            detection_rate=found.rate,
            mean_confidence=found.mean_confidence,
            best_confidence=found.best_confidence,
            near_copies=sum(match.likeness >= metrics.NEAR_COPY for match in matches) / count,
            samples=count,
            real_logos=len(self._logos),
            size=size,
            inception_weights=self._networks.inception_name,
            detector=self._detector.name if self._detector else "the shipped finder",
        )
        return GenerationReport(scores, matches)
