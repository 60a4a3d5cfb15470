"""The DSFP-GA paper's benchmarks: python recipes/dsfp_ga.py BENCHMARK DATA OUT [--row ROW]

Trains the `paper` preset, scores it on the test photos and prints the paper's figures beside ours.
It needs a GPU; for several, start it with `accelerate launch`. Run it again to go on after an interruption.
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from logoscope.cli.console import print_table
from logoscope.cli.data import print_notes
from logoscope.cli.training_progress import training_progress
from logoscope.core.boxes import as_boxes
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.read import read_labels
from logoscope.datasets.split import own_split, split_labels
from logoscope.media.photos import photo_size
from logoscope.metrics.detection import score_detections
from logoscope.training.detector import train_on_labels
from logoscope.training.detector.presets import ABLATION, PAPER, customised
from logoscope.training.detector.validation import detect_all
from logoscope.training.loop import make_accelerator

# mAP50, and AP50 of small, medium and large logos, for each row of the ablation: the paper's tables 2 to 5.
PUBLISHED = {
    "logodet-3k": ("83.8 44.7 76.8 87.7", "84.5 51.8 78.6 88.0", "86.6 54.7 81.8 89.5", "87.7 56.2 83.1 90.5"),
    "logodet-3k-1000": ("88.2 40.7 81.3 92.6", "88.8 52.0 81.9 92.4", "89.4 50.6 81.9 93.7", "90.1 56.0 83.9 93.8"),
    "openlogo": ("51.9 31.3 52.9 65.1", "53.5 32.6 55.6 66.9", "53.7 32.7 55.9 66.3", "54.0 33.2 56.4 66.5"),
    "flickrlogos-32": ("85.9 22.8 81.3 91.5", "86.6 28.4 83.6 92.0", "86.7 28.7 83.7 92.1", "87.1 28.5 83.3 92.6"),
}
# Its table 1. It doesn't say which photos, so a set without a split of its own gets a seeded one of this size.
TEST_SHARES = {
    "logodet-3k": 16_510 / 158_652,
    "logodet-3k-1000": 9_559 / 85_344,
    "openlogo": 8_331 / 27_083,
    "flickrlogos-32": 762 / 2_240,
}


def read_flickrlogos(root: Path) -> LabelledSet:
    """The photos with a logo: `classes/jpg/<brand>/1.jpg`, with boxes in `classes/masks/<brand>/1.jpg.bboxes.txt`."""
    masks = {folder.name.lower(): folder for folder in (root / "classes/masks").iterdir()}
    folders = sorted(folder for folder in (root / "classes/jpg").iterdir() if folder.name.lower() in masks)
    folders = [folder for folder in folders if folder.is_dir() and folder.name != "no-logo"]
    samples = []
    for label, folder in enumerate(folders):
        for photo in sorted(folder.glob("*.jpg")):
            boxes = as_boxes(np.loadtxt(masks[folder.name.lower()] / f"{photo.name}.bboxes.txt", skiprows=1))
            boxes[:, 2:] += boxes[:, :2]
            labels = np.full(len(boxes), label)
            samples.append(Sample(photo, *photo_size(photo), boxes, labels, np.zeros(len(boxes), bool)))
    return LabelledSet(tuple(folder.name for folder in folders), tuple(samples))


def commonest(labelled: LabelledSet, count: int) -> LabelledSet:
    """The `count` brands with the most photos, and the photos that show no others."""
    photos = Counter(label for sample in labelled.samples for label in set(sample.labels.tolist()))
    kept = sorted(label for label, _ in photos.most_common(count))
    numbers = np.full(len(labelled.brands), -1)
    numbers[kept] = range(len(kept))
    samples = (replace(sample, labels=numbers[sample.labels]) for sample in labelled.samples)
    brands = tuple(labelled.brands[label] for label in kept)
    return LabelledSet(brands, tuple(sample for sample in samples if (sample.labels >= 0).all()), labelled.notes)


def load(benchmark: str, data: Path) -> LabelledSet:
    """The benchmark's photos, with its test photos marked."""
    labelled = read_flickrlogos(data) if benchmark == "flickrlogos-32" else read_labels(data, skip_broken=True)
    labelled = commonest(labelled, 1000) if benchmark == "logodet-3k-1000" else labelled
    if own_split(labelled, "test").samples:
        return labelled
    drawn = split_labels(labelled, TEST_SHARES[benchmark])
    return labelled.with_samples([*drawn.train.samples, *(replace(one, split="test") for one in drawn.val.samples)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=PUBLISHED)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--row", choices=ABLATION, default="ciou", help="of the ablation; the last is DSFP-GA")
    arguments = parser.parse_args()
    labelled = load(arguments.benchmark, arguments.data)
    print_notes(labelled.notes)
    with training_progress() as report:
        preset = customised(PAPER, **ABLATION[arguments.row])
        outcome = train_on_labels(labelled, arguments.out, None, preset, 0, report=report, export=False)
    if outcome:
        test = own_split(labelled, "test")
        outcome.model.network.to(make_accelerator().device)
        scores = score_detections(test, detect_all(outcome.model, test))
        ours = [f"{100 * value:.1f}" for value in (scores.map50, *(size.ap50 for size in scores.by_size.values()))]
        published = PUBLISHED[arguments.benchmark][list(ABLATION).index(arguments.row)].split()
        print_table(["", "mAP50", *scores.by_size], [["this run", *ours], ["as published", *published]])


if __name__ == "__main__":
    main()
