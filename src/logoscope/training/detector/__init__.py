"""Training the detector, from labelled photos or from any source of pictures."""

import copy
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from logoscope.core.errors import LogoscopeError
from logoscope.core.written import Written
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.learnt import LEARNT, Learnt, learnt_from, read_learnt
from logoscope.datasets.split import split_labels
from logoscope.detector.card import CARD, EXAMPLES, ONNX, ONNX_INT8, WEIGHTS
from logoscope.detector.framing import Framing
from logoscope.detector.network import Detector
from logoscope.synthesis.chance import Rng
from logoscope.training.curves import CURVES, draw_curves
from logoscope.training.detector.batches import Batch, mosaic_batch, whole_batch
from logoscope.training.detector.data import PhotoSource, Source, digest, framing_for, require_boxes
from logoscope.training.detector.export import Export, export_detector, save_examples
from logoscope.training.detector.presets import LITE, TrainingPreset
from logoscope.training.detector.validation import BestKeeper
from logoscope.training.detector.weights import TrainedDetector, start_from
from logoscope.training.folder import training_folder
from logoscope.training.loop import (
    CHECKPOINT,
    LOG,
    Budget,
    Phase,
    Status,
    Task,
    adamw,
    fit,
    make_accelerator,
    warm_hold_decay,
)

_FILES = (WEIGHTS, CARD, ONNX, ONNX_INT8, EXAMPLES, LEARNT, LOG, CURVES)
_MIN_VALIDATION = 10  # Fewer photos would choose the "best" model by chance, and are better trained on.
_MAX_VALIDATION = 300
_AVERAGE_EVERY = 4  # steps
_AVERAGED_SHARE = 0.05  # of the steps so far


@dataclass(frozen=True)
class Stage:
    """A part of the training. Stages follow one another, and each runs through the whole rate schedule."""

    source: Source
    share: float = 1  # of the budget, relative to the other stages'
    mosaics: bool | None = None  # None follows the preset; small scenes that are dense with logos need none
    name: str = ""  # says what the source holds; a run is only resumed with the same names
    photos: LabelledSet | None = None  # the labelled photos behind the source, on which `eval` will not score the model


@dataclass(frozen=True)
class Outcome:
    status: Status
    model: TrainedDetector  # the best on the validation photos, or else the last
    export: Export | None


class _Objective(nn.Module):
    def __init__(self, network: Detector) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        return self.network.losses(self.network.levels(batch.pictures), batch.gt_xyxy, batch.gt_labels)


class _State(nn.Module):
    """What a checkpoint holds: the network, its running average, and how much of the budget is used."""

    share: Tensor

    def __init__(self, network: Detector, average_weights: bool) -> None:
        super().__init__()
        self.network = network
        self.average = copy.deepcopy(network).requires_grad_(False) if average_weights else None
        self.register_buffer("share", torch.zeros(()))

    @torch.no_grad()
    def advance(self, status: Status) -> None:
        self.share.fill_(status.share)
        if self.average is None or (status.step % _AVERAGE_EVERY and status.share < 1):
            return
        weight = min(1.0, _AVERAGE_EVERY / (_AVERAGED_SHARE * status.step))
        for mean, value in zip(self.average.state_dict().values(), self.network.state_dict().values(), strict=True):
            if mean.is_floating_point():
                mean.lerp_(value, weight)


def paper_rate(share: float, warm_up: float) -> float:
    """The rate's factor: a linear warm-up, then a tenth after 8 and a hundredth after 11 of 20 parts."""
    return min(1, max(share / warm_up, 0.001)) * 0.1 ** ((share >= 8 / 20) + (share >= 11 / 20))


def _optimisation(network: Detector, preset: TrainingPreset, budget: Budget) -> tuple[Phase, Callable[[float], float]]:
    if preset.schedule == "adamw":
        return Phase(_Objective(network), adamw(network, preset.rate), clip_norm=10), warm_hold_decay
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.SGD(trainable, preset.rate, momentum=0.9, weight_decay=1e-4)
    warm_up = min(500 / budget.steps, 0.1) if budget.steps else 0.02
    return Phase(_Objective(network), optimizer, clip_norm=35), partial(paper_rate, warm_up=warm_up)


def stage_at(stages: Sequence[Stage], share: float) -> tuple[Stage, float]:
    """The stage at which a share of the budget is used, and how much of that stage is."""
    ends = list(accumulate(stage.share for stage in stages))
    index = sum(share * ends[-1] >= end for end in ends[:-1])
    return stages[index], max(0, 1 - (ends[index] - share * ends[-1]) / stages[index].share)


def _batches(stages: Sequence[Stage], preset: TrainingPreset, state: _State, rng: Rng) -> Iterator[Batch]:
    while True:
        stage, _ = stage_at(stages, float(state.share))
        mosaics = preset.mosaics if stage.mosaics is None else stage.mosaics
        yield (mosaic_batch if mosaics else whole_batch)(stage.source, rng, preset.batch_size, preset.mirror)


def _new_network(preset: TrainingPreset, brands: Sequence[str], resumed: bool) -> Detector:
    network = Detector(preset.config, brands, pretrained=preset.start == "imagenet" and not resumed)
    if isinstance(preset.start, Path) and not resumed:
        start_from(network, preset.start)
    return network.to(memory_format=torch.channels_last)


def _facts(
    stages: Sequence[Stage], preset: TrainingPreset, framing: Framing, validation: LabelledSet | None
) -> dict[str, Any]:
    return {
        "detector": preset.config.model_dump(),
        "list of brands": stages[0].source.brands,
        "picture size": framing.model_dump(exclude={"coarse_look"}),
        "training set": [stage.name for stage in stages],
        "validation set": validation and digest(validation),
        "schedule": (preset.schedule, preset.average_weights),
        "start": preset.start.name if isinstance(preset.start, Path) else preset.start,
    }


def _check(stages: Sequence[Stage], validation: LabelledSet | None) -> None:
    brands = {stage.source.brands for stage in stages}
    if len(brands) != 1 or (validation and validation.brands not in brands):
        raise LogoscopeError("training needs stages and validation photos that list the same brands in the same order")


def _record_data(stages: Sequence[Stage], validation: LabelledSet | None, start: Learnt | None, out: Path) -> None:
    save_examples(stages[-1].source, out)
    if (earlier := read_learnt(out)) is None or earlier.validation is None:
        photos = (sample for stage in stages if stage.photos for sample in stage.photos.samples)
        learnt_from(photos, validation.samples if validation else (), start or earlier).save(out / LEARNT)


def train_detector(
    stages: Sequence[Stage],
    framing: Framing,
    out: Path,
    budget: Budget,
    preset: TrainingPreset = LITE,
    validation: LabelledSet | None = None,
    seed: int = 0,
    report: Callable[[Status], None] | None = None,
    export: bool = True,
    accelerator: Accelerator | None = None,
) -> Outcome | None:
    """Train, or go on from the checkpoint in `out`. Of several processes, only the first gets an outcome.

    `framing` is the size at which the trained model will see photos. The `validation` photos choose the best
    checkpoint and calibrate its scores.
    """
    _check(stages, validation)
    accelerator = accelerator or make_accelerator()
    with training_folder(out, _FILES, accelerator):
        torch.manual_seed(seed)
        state = _State(
            _new_network(preset, stages[0].source.brands, (out / CHECKPOINT).exists()), preset.average_weights
        )
        keeper = BestKeeper(TrainedDetector(state.average or state.network, framing), validation, out, accelerator)
        start = read_learnt(preset.start) if isinstance(preset.start, Path) else None
        record_data = cache(partial(_record_data, stages, validation, start, out))  # once, at the first checkpoint

        def at_checkpoint(status: Status) -> dict[str, float]:
            record_data()
            return keeper.consider(status)

        phase, rate = _optimisation(state.network, preset, budget)
        batches, facts = partial(_batches, stages, preset, state), _facts(stages, preset, framing, validation)
        task = Task(
            state, [phase], batches, facts, lambda share: rate(stage_at(stages, share)[1]), state.advance, at_checkpoint
        )
        interval = min(max((budget.minutes or math.inf) * 4, 2), 60)
        status = fit(task, budget, out, seed, report, interval, accelerator)
        if not accelerator.is_main_process:
            return None
        if (
            not status.figures
        ):  # The budget was used already, perhaps by a run that was killed before it saved its model.
            state.eval()
            at_checkpoint(status)
        Written(out, "train").record([CURVES])
        draw_curves(out / LOG, out / CURVES)
        return Outcome(status, TrainedDetector.load(out), export_detector(out) if export else None)


def hold_out(labelled: LabelledSet, share: float = 0.1, seed: int = 0) -> tuple[LabelledSet, LabelledSet | None]:
    """The photos to train on, and up to 300 to validate on. A set's own test photos are in neither."""
    splits = split_labels(labelled, 0)
    require_boxes(splits.train)
    count = len(splits.train.samples)
    if not splits.val.samples and not 0 <= share * count < _MIN_VALIDATION:
        splits = split_labels(labelled, min(share, _MAX_VALIDATION / count) if share < 1 else share, seed)
    step = math.ceil(len(splits.val.samples) / _MAX_VALIDATION) or 1
    validation = splits.val.with_samples(splits.val.samples[::step])
    return splits.train, validation if any(not sample.crowd.all() for sample in validation.samples) else None


def train_on_labels(
    labelled: LabelledSet,
    out: Path,
    budget: Budget | None = None,
    preset: TrainingPreset = LITE,
    validation_share: float = 0.1,
    seed: int = 0,
    report: Callable[[Status], None] | None = None,
    export: bool = True,
    accelerator: Accelerator | None = None,
) -> Outcome | None:
    """`train_detector` on a labelled set, with its own split or a seeded one, and the preset's budget by default."""
    train, validation = hold_out(labelled, validation_share, seed)
    accelerator = accelerator or make_accelerator()
    steps_in_epoch = math.ceil(len(train.samples) / preset.batch_size / accelerator.num_processes)
    budget = budget or Budget(preset.epochs and preset.epochs * steps_in_epoch, preset.minutes)
    framing = preset.framing or framing_for(train)
    stage = Stage(PhotoSource(train, framing), name=digest(train), photos=train)
    return train_detector([stage], framing, out, budget, preset, validation, seed, report, export, accelerator)
