"""What each kind of synthesis is worth to a detector: python benchmarks/synthesis_table.py DATA OUT

Each row is printed when it is done and kept in OUT, so a run that is cut off goes on where it stopped.
docs/benchmarks/synthesis.md has the method.
"""

import argparse
import json
import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import torch

from logoscope.core.detections import Detection
from logoscope.core.files import write_text
from logoscope.core.parallel import ordered_map
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.read import read_labels
from logoscope.detector.framing import Framing
from logoscope.media.discovery import logo_files
from logoscope.metrics.detection import score_detections
from logoscope.search.logos import open_spotter
from logoscope.search.model_labels import model_labels
from logoscope.search.photos import search_photo
from logoscope.training.detector import Outcome, train_on_labels
from logoscope.training.detector.presets import LITE
from logoscope.training.detector.validation import detect_all
from logoscope.training.detector.weights import TrainedDetector
from logoscope.training.from_artwork import TRAINING_SCENES, train_on_artwork
from logoscope.training.loop import Budget, make_accelerator

PRESET = replace(LITE, framing=Framing(long_side=512))
REAL_PHOTOS, EXAMPLE_PHOTOS = 10, 100  # of each brand
SHORT = 6000  # training pictures of 256 px


class Row(NamedTuple):
    scenes: str | None  # the preset
    photos: bool = False  # whether a few labelled ones are given
    seeds: int = 1
    unlabelled: bool = False
    full: bool = False  # trains for the default minutes, not for a number of pictures


FIND = "find"  # the search with the same artwork, and no training
ROWS = {
    FIND: Row(None),
    "real+unlabelled-full": Row("real", unlabelled=True, full=True),
    "real-full": Row("real", full=True),
    "real+photos": Row("real", True, seeds=3),
    "photos": Row(None, True, seeds=3),
    "real": Row("real"),
    "paper": Row("paper"),
    "random": Row("random"),
    "paper+photos": Row("paper", True),
    "random+photos": Row("random", True),
}


def only(labelled: LabelledSet, brands: tuple[str, ...]) -> LabelledSet:
    """Every photo, with the boxes of `brands` alone."""
    numbers = np.array([brands.index(name) if name in brands else -1 for name in labelled.brands])

    def relabelled(sample: Sample) -> Sample:
        labels = numbers[sample.labels]
        kept = labels >= 0
        return replace(sample, boxes=sample.boxes[kept], labels=labels[kept], crowd=sample.crowd[kept], split=None)

    return LabelledSet(brands, tuple(map(relabelled, labelled.samples)))


def photos_by_brand(labelled: LabelledSet, count: int, seed: int) -> dict[str, list[Sample]]:
    """Random photos that show one brand each."""
    shuffled = [labelled.samples[at] for at in np.random.default_rng(seed).permutation(len(labelled.samples))]
    return {
        brand: [sample for sample in shuffled if set(sample.labels.tolist()) == {label}][:count]
        for label, brand in enumerate(labelled.brands)
    }


def copy_examples(train: LabelledSet, folder: Path, seed: int) -> Path:
    for brand, samples in photos_by_brand(train, EXAMPLE_PHOTOS, seed).items():
        (folder / brand).mkdir(parents=True, exist_ok=True)
        for sample in samples:
            shutil.copyfile(sample.path, folder / brand / sample.path.name)
    return folder


def train_row(row: Row, train: LabelledSet, out: Path, budget: Budget, seed: int, data: Path) -> Outcome:
    few = train.with_samples(sample for own in photos_by_brand(train, REAL_PHOTOS, seed).values() for sample in own)
    shared = {"validation_share": 0, "seed": seed, "export": False, "accelerator": make_accelerator()}
    if row.scenes is None:
        return train_on_labels(few, out, budget, PRESET, **shared)
    artwork, context = data / "sport10/artwork", {}
    if row.scenes == "paper":
        context = {"examples": copy_examples(train, out / "brand-photos", seed), "places": data / "places"}
    settings, photos = replace(TRAINING_SCENES, preset=row.scenes, **context), few if row.photos else None
    found = model_labels(artwork, data / "sport10/train", out) if row.unlabelled else None
    backgrounds = None if row.unlabelled else data / "backgrounds"
    return train_on_artwork(artwork, backgrounds, out, budget, PRESET, photos, settings, found=found, **shared)


def detect_trained(trained: TrainedDetector, test: LabelledSet) -> list[list[Detection]]:
    accelerator = make_accelerator()
    trained.network.to(accelerator.device)
    with accelerator.autocast():
        return detect_all(trained, test)


def detect_enrolled(artwork: Path, test: LabelledSet) -> list[list[Detection]]:
    spotter = open_spotter(artwork)
    results = ordered_map(lambda sample: search_photo(spotter, sample.path, "", 0), test.samples)
    return [list(result.detections) for result in results]


def row_scores(name: str, seed: int, train: LabelledSet, test: LabelledSet, options: argparse.Namespace) -> dict:
    row = ROWS[name]
    folder = options.out / f"{name}-{options.minutes if row.full else options.pictures:g}-{seed}"
    record = folder / f"scores-{options.test_step}.json"
    if not record.exists():
        if name == FIND:
            detections, seconds = detect_enrolled(options.data / "sport10/artwork", test), 0.0
        else:
            steps = max(1, options.pictures // PRESET.batch_size)
            budget = Budget(minutes=options.minutes) if row.full else Budget(steps)
            outcome = train_row(row, train, folder, budget, seed, options.data)
            detections, seconds = detect_trained(outcome.model, test), outcome.status.seconds
        scores = score_detections(test, detections)
        by_brand = {brand: average.ap50 for brand, average in scores.by_brand.items()}
        figures = {"mAP50": scores.map50, "mAP50:95": scores.map50_95, **by_brand, "seconds": seconds}
        write_text(record, json.dumps(figures))
    return json.loads(record.read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--pictures", type=int, default=SHORT, help="training pictures of 256 px, for a row")
    parser.add_argument("--minutes", type=float, default=LITE.minutes, help="for a row whose name ends in -full")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--test-step", type=int, default=1, help="score on every n-th test photo")
    parser.add_argument("--seeds", type=int, help="for every row; else three for `photos` and `real+photos`, and one")
    options = parser.parse_args()
    cv2.setNumThreads(torch.get_num_threads())

    brands = tuple(logo_files(options.data / "sport10/artwork"))
    train, test = (only(read_labels(options.data / f"sport10/{name}.json"), brands) for name in ("train", "test"))
    test = test.with_samples(test.samples[:: options.test_step])
    columns = ("mAP50", "mAP50:95", *brands)
    print(f"{options.pictures:,} training pictures or {options.minutes:g} minutes, {len(test.samples)} test photos\n")
    print(f"| row | {' | '.join(columns)} | mAP50 by seed | minutes |\n|---{'|--:' * (len(columns) + 2)}|", flush=True)
    for name in options.rows:
        seeds = range(1 if name == FIND else options.seeds or ROWS[name].seeds)
        runs = [row_scores(name, seed, train, test, options) for seed in seeds]
        mean = {key: np.mean([run[key] for run in runs]) for key in runs[0]}
        cells = (f"{100 * mean[key]:.1f}" if key in mean else "" for key in columns)
        each = ", ".join(f"{100 * run['mAP50']:.1f}" for run in runs)
        print(f"| {name} | {' | '.join(cells)} | {each} | {mean['seconds'] / 60:.1f} |", flush=True)


if __name__ == "__main__":
    main()
