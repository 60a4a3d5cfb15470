"""Scoring a detector while it trains, and keeping the best one with calibrated scores."""

import copy
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator

from logoscope.core.detections import Detection
from logoscope.datasets.labelled import LabelledSet
from logoscope.detector.card import CARD, ONNX, ONNX_INT8, WEIGHTS
from logoscope.media.photos import read_photo
from logoscope.metrics.detection import score_detections
from logoscope.metrics.detection_errors import judge
from logoscope.training.detector.weights import TrainedDetector
from logoscope.training.logistic import fit_logistic
from logoscope.training.loop import Status

_TRAINING_PER_VALIDATION = 25  # Validation may take one part in this many of the time.
_CALIBRATED_FROM = 0.02
_ENOUGH = 20  # right detections, and as many wrong ones, to calibrate on


def detect_all(model: TrainedDetector, labelled: LabelledSet) -> list[list[Detection]]:
    return [model.spot(read_photo(sample.path, model.framing.long_side)) for sample in labelled.samples]


def platt_scaling(labelled: LabelledSet, detections: Sequence[Sequence[Detection]]) -> tuple[float, float]:
    """The slope and shift that turn the scores' logits into those of being right; (1, 0) on too little evidence."""
    wrong = {id(mistake.found) for mistake in judge(labelled, detections, _CALIBRATED_FROM).mistakes}
    judged = [found for seen in detections for found in seen if found.score >= _CALIBRATED_FROM]
    right = np.array([id(found) not in wrong for found in judged], bool)
    if min(right.sum(), (~right).sum()) < _ENOUGH:
        return 1, 0
    scores = np.minimum([found.score for found in judged], 1 - 1e-5)
    slope, shift = fit_logistic(np.log(scores / (1 - scores)), right, np.zeros(2), hold=0.01)
    return (float(slope), float(shift)) if slope > 0 else (1, 0)


def _merit(model: TrainedDetector) -> float:
    return sum(model.scores.values())


class BestKeeper:
    """Writes `model.safetensors` whenever the model is at least as good as the one there."""

    def __init__(
        self, model: TrainedDetector, validation: LabelledSet | None, out: Path, accelerator: Accelerator
    ) -> None:
        self._model, self._validation, self._out, self._accelerator = model, validation, out, accelerator
        self._due = 0.0

    def consider(self, status: Status) -> dict[str, float]:
        """Returns the validation scores, where it was time for them."""
        if self._validation is None:
            self._keep(self._model)
            return {}
        if status.share < 1 and status.seconds < self._due:
            return {}
        started = time.monotonic()
        with self._accelerator.autocast():
            detections = detect_all(self._model, self._validation)
        scored = score_detections(self._validation, detections)
        scores = {"mAP50": round(scored.map50, 4), "mAP50:95": round(scored.map50_95, 4)}
        candidate = replace(self._model, network=copy.deepcopy(self._model.network), scores=scores)
        if not (self._out / WEIGHTS).exists() or _merit(candidate) >= _merit(TrainedDetector.load(self._out)):
            candidate.network.calibration.copy_(torch.tensor(platt_scaling(self._validation, detections)))
            self._keep(candidate)
        self._due = status.seconds + (time.monotonic() - started) * _TRAINING_PER_VALIDATION
        return scores

    def _keep(self, model: TrainedDetector) -> None:
        """The exports of the model that it replaces go first, so that no search ever runs a stale one."""
        for name in (CARD, ONNX, ONNX_INT8):
            (self._out / name).unlink(missing_ok=True)
        model.save(self._out / WEIGHTS)
