"""What each kind of synthesis is worth to a detector: python benchmarks/synthesis_table.py DATA OUT

Each row is printed when it is done and kept in OUT, so a run that is cut off goes on where it stopped.
docs/benchmarks/synthesis.md has the method.
"""

import argparse
import json
import shutil
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from logoscope.core.files import write_text
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.read import read_labels
from logoscope.detector.framing import Framing
from logoscope.media.discovery import logo_files
from logoscope.metrics.detection import score_detections
from logoscope.training.detector import train_on_labels
from logoscope.training.detector.presets import LITE
from logoscope.training.detector.validation import detect_all
from logoscope.training.detector.weights import TrainedDetector
from logoscope.training.from_artwork import TRAINING_SCENES, train_on_artwork
from logoscope.training.loop import Budget, make_accelerator

PRESET = replace(LITE, framing=Framing(long_side=512))
REAL_PHOTOS, EXAMPLE_PHOTOS = 10, 100  # of each brand
ROWS = {  # the preset of the scenes, and whether there are real photos
    "real": ("real", False),
    "paper": ("paper", False),
    "real+photos": ("real", True),
    "photos": (None, True),
    "random": ("random", False),
    "paper+photos": ("paper", True),
    "random+photos": ("random", True),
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


def train_row(row: str, train: LabelledSet, out: Path, options: argparse.Namespace) -> None:
    (scenes, with_photos), data = ROWS[row], options.data
    few = train.with_samples(
        sample for own in photos_by_brand(train, REAL_PHOTOS, options.seed).values() for sample in own
    )
    budget = Budget(steps=max(1, options.pictures // PRESET.batch_size))
    shared = {"validation_share": 0, "seed": options.seed, "export": False, "accelerator": make_accelerator()}
    if scenes is None:
        train_on_labels(few, out, budget, PRESET, **shared)
        return
    context = {}
    if scenes == "paper":
        context = {"examples": copy_examples(train, out / "brand-photos", options.seed), "places": data / "places"}
    settings, photos = replace(TRAINING_SCENES, preset=scenes, **context), few if with_photos else None
    train_on_artwork(data / "sport10/artwork", data / "backgrounds", out, budget, PRESET, photos, settings, **shared)


def score_row(model: Path, test: LabelledSet) -> dict[str, float]:
    trained, accelerator = TrainedDetector.load(model), make_accelerator()
    trained.network.to(accelerator.device)
    with accelerator.autocast():
        scores = score_detections(test, detect_all(trained, test))
    by_brand = {brand: average.ap50 for brand, average in scores.by_brand.items()}
    return {"mAP50": scores.map50, "mAP50:95": scores.map50_95, **by_brand}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--pictures", type=int, default=2400, help="training pictures of 256 px, for each row")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--test-step", type=int, default=1, help="score on every n-th test photo")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    brands = tuple(logo_files(options.data / "sport10/artwork"))
    train, test = (only(read_labels(options.data / f"sport10/{name}.json"), brands) for name in ("train", "test"))
    test = test.with_samples(test.samples[:: options.test_step])
    columns = ("mAP50", "mAP50:95", *brands)
    print(f"{options.pictures:,} training pictures a row, {len(test.samples)} test photos, seed {options.seed}\n")
    print(f"| row | {' | '.join(columns)} | CPU seconds |\n|---{'|--:' * (len(columns) + 1)}|", flush=True)
    for row in options.rows:
        folder = options.out / f"{row}-{options.pictures}-{options.seed}"
        record = folder / f"scores-{options.test_step}.json"
        if not record.exists():
            started = time.process_time()
            train_row(row, train, folder, options)
            write_text(record, json.dumps({**score_row(folder, test), "seconds": time.process_time() - started}))
        scores = json.loads(record.read_bytes())
        cells = (f"{100 * scores[name]:.1f}" if name in scores else "" for name in columns)
        print(f"| {row} | {' | '.join(cells)} | {scores['seconds']:.0f} |", flush=True)


if __name__ == "__main__":
    main()
