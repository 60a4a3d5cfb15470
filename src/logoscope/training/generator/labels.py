"""The LL-GAN paper's way to box unlabelled logos: a detector learns scene text, then some logos, and boxes the rest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np
from accelerate import Accelerator

from logoscope.core.boxes import as_boxes, mask_box
from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.write import write_samples
from logoscope.media.artwork import cut_out
from logoscope.media.discovery import photo_files
from logoscope.media.photos import Photo, read_photo
from logoscope.media.staging import require_empty, staged
from logoscope.training.detector import train_on_labels
from logoscope.training.detector.presets import LITE, TrainingPreset
from logoscope.training.detector.weights import TrainedDetector
from logoscope.training.loop import Budget, Status

TEXT_DETECTOR, DETECTOR, LABELS = "text-detector", "detector", "labels"

_BRANDS = ("logo",)


@dataclass
class Boxed:
    count: int = 0
    left_out: list[UnreadableFileError] = field(default_factory=list)  # unreadable, or without a likely logo


def _sample(path: Path, photo: Photo, box: Iterable[float]) -> Sample:
    return Sample(path, photo.width, photo.height, as_boxes(list(box)), np.zeros(1, np.intp), np.zeros(1, bool))


def _photos(paths: Iterable[Path], unreadable: list[UnreadableFileError]) -> Iterator[tuple[Path, Photo]]:
    for path in paths:
        try:
            yield path, read_photo(path)
        except UnreadableFileError as error:
            unreadable.append(error)


def _as_one_class(labelled: LabelledSet) -> LabelledSet:
    samples = (replace(sample, labels=np.zeros_like(sample.labels)) for sample in labelled.samples)
    return LabelledSet(_BRANDS, tuple(samples))


def plain_ground_labels(folder: Path) -> LabelledSet:
    """The pictures whose box needs no detector, because it is whatever differs from their plain ground."""
    samples = []
    for path, photo in _photos(photo_files(folder), []):
        if (logo := cut_out(photo.pixels)) is not None and (box := mask_box(logo[..., 3] > 127)):
            samples.append(_sample(path, photo, box))
    if not samples:
        raise LogoscopeError(f"no logo in {folder} is on a plain ground; label a few, and give those as examples")
    return LabelledSet(_BRANDS, tuple(samples))


def box_logos(detector: TrainedDetector, folder: Path, out: Path, min_score: float = DEFAULT_MIN_SCORE) -> Boxed:
    """Write a COCO set with each picture's one best box."""
    drawings = sorted(folder.rglob("*.[sS][vV][gG]"))
    boxed = Boxed(
        left_out=[UnreadableFileError(path, "an SVG needs no box; `gan train` reads it") for path in drawings]
    )

    def samples() -> Iterator[Sample]:
        for path, photo in _photos(photo_files(folder), boxed.left_out):
            best = max(detector.spot(photo), key=lambda found: found.score, default=None)
            if best is None or best.score < min_score:
                boxed.left_out.append(UnreadableFileError(path, f"no box scores {min_score} or more"))
                continue
            boxed.count += 1
            yield _sample(path, photo, best.box)

    with staged(out, "gan-label") as stage:
        write_samples(samples(), _BRANDS, "coco", stage)
    return boxed


def label_logos(
    folder: Path,
    scene_text: LabelledSet,
    out: Path,
    budget: Budget,
    examples: LabelledSet | None = None,
    min_score: float = DEFAULT_MIN_SCORE,
    preset: TrainingPreset = LITE,
    seed: int = 0,
    report: Callable[[Status], None] | None = None,
    accelerator: Accelerator | None = None,
) -> Boxed | None:
    """Train on `scene_text` and then on `examples`, each for `budget`, and box the pictures in `folder`.

    Without `examples`, the folder's logos on plain grounds serve. `out/detector` suits the style loss, and
    `out/labels` is a set to train a generator on. Of several processes, only the first gets a result.
    """
    require_empty(out / LABELS, "gan-label")
    logos = _as_one_class(examples) if examples else plain_ground_labels(folder)
    train = partial(train_on_labels, budget=budget, seed=seed, report=report, accelerator=accelerator)
    train(_as_one_class(scene_text), out / TEXT_DETECTOR, preset=preset, export=False)
    outcome = train(logos, out / DETECTOR, preset=replace(preset, start=out / TEXT_DETECTOR))
    return box_logos(outcome.model, folder, out / LABELS, min_score) if outcome else None
