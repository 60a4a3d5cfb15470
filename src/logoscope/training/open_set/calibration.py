"""Fitting the calibration on brands that no network has seen."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from logoscope.core.arrays import Boxes, Floats, Indices, Pixels
from logoscope.core.boxes import as_boxes, containment, iou
from logoscope.core.detections import Detection
from logoscope.recognition.describe import Description
from logoscope.recognition.name.calibration import Calibration, logits_of
from logoscope.recognition.name.case import Weighed
from logoscope.recognition.name.namer import Namer
from logoscope.recognition.plans import Plan
from logoscope.training.logistic import fit_logistic

MISSPELT = "misspelt"  # in place of a brand, for a word that differs from a brand's by a letter
_ON_LOGO, _FITS = 0.15, 0.62  # IoUs
_NO_GUESS = 0.1  # In a photo without boxes, a best detection under this score is likely not the logo.
_MISSPELT_WEIGHT = 3  # Look-alike words are few among the trials.


class Trial(NamedTuple):
    """A photo that the truth is known of."""

    pixels: Pixels
    description: Description
    brands: tuple[str, ...]
    boxes: Boxes | None  # for each of `brands`; None where only the brands are known
    perhaps: frozenset[str] = frozenset()  # brands that may be in it unlabelled
    complete: bool = False  # whether every logo of `brands` has a box

    def judge(self, boxes: Boxes, brands: Sequence[str], overlap: float = 0.5) -> Indices:
        """1 for a box that is right, 0 for one that is wrong, and -1 where the labels can't tell.

        Unless they are complete, a box elsewhere in a photo of its brand is not judged. `overlap` is the least IoU.
        """
        assert self.boxes is not None
        names = np.array(brands, str)
        same = names[:, None] == np.array(self.brands, str)
        verdicts = np.where((same.any(axis=1) & (not self.complete)) | np.isin(names, list(self.perhaps)), -1, 0)
        verdicts[(same & (containment(boxes, self.boxes) > 0.3)).any(axis=1)] = 0
        verdicts[(same * iou(boxes, self.boxes)).max(axis=1, initial=0) >= overlap] = 1
        return verdicts

    def boxed(self, found: Sequence[Detection], least_score: float = 0) -> "Trial":
        """With boxes. Where only the brands are known, the best detection of each is taken to be right."""
        if self.boxes is not None:
            return self
        sure = [one for one in found if one.score >= least_score]
        best = (next((one.box for one in sure if one.brand == brand), (0, 0, 0, 0)) for brand in self.brands)
        return self._replace(boxes=as_boxes(list(best)))

    def fitting(self, boxes: Boxes, brands: Sequence[str]) -> Indices:
        """As `judge`, whether boxes that lie on a logo of their brand fit it."""
        if self.boxes is None:
            return np.full(len(boxes), -1)
        same = np.array(brands, str)[:, None] == np.array(self.brands, str)
        on_logo = (same & (containment(boxes, self.boxes) > 0.5)).any(axis=1)
        return np.where(on_logo, self.judge(boxes, brands, _FITS), -1)


class Examples:
    """For each of the calibration's models, the evidence that searches gave it and what was true."""

    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self._gathered: dict[str, list[tuple[Floats, Indices]]] = defaultdict(list)

    def search(self, namer: Namer, brands: Sequence[str], trials: Iterable[Trial], plan: Plan) -> list[list[Detection]]:
        found = []
        for trial in trials:
            record: list[Weighed] = []
            found.append(namer.name(trial.pixels, trial.description, plan, record))
            boxed = trial.boxed(found[-1], _NO_GUESS)
            for model, boxes, numbers, evidence in record:
                names, misspelt = [brands[at] for at in numbers], MISSPELT in trial.brands
                truth = trial.fitting(boxes, names) if model == "placed" else boxed.judge(boxes, names, _ON_LOGO)
                if model == "misspelt":
                    truth = np.ones_like(truth) if misspelt else np.where(truth == 1, 0, -1)
                elif misspelt and model != "named":
                    continue  # Shapes aren't asked to tell one letter from another.
                self._gathered[model] += [(evidence[truth >= 0], truth[truth >= 0])] * (
                    _MISSPELT_WEIGHT if misspelt else 1
                )
        return found

    def of(self, model: str) -> tuple[Floats, Indices]:
        evidence, truth = map(np.concatenate, zip(*self._gathered[model], strict=True))
        return evidence, truth

    def fitted(self, start: Calibration, holds: Mapping[str, ArrayLike]) -> Calibration:
        """Each model that has examples, held to its weights in `start`: loosely, unless `holds` says how firmly.

        Only the likeliest boxes are fitted. Among the rest, logos named rightly by luck would flatten the curve at the
        scores where people set thresholds.
        """
        models = {}
        for model in self._gathered:
            evidence, truth = self.of(model)
            best = np.argsort(-logits_of(getattr(self._calibration, model), evidence.T))
            best = best[: 4 * truth.sum()] if model == "shape" else best
            models[model] = fit_logistic(evidence[best], truth[best], getattr(start, model), holds.get(model, 0.1))
        return replace(self._calibration, **models)
