"""The detector's benchmarks: python benchmarks/detector.py DATA OUT EXPERIMENT...

lite         the default `logoscope train`, scored through its exported files
yolo         YOLO26n on the same photos, for the same minutes
torchvision  torchvision's Faster R-CNN on the same backbone, for the same minutes
throughput   training pictures a second of `lite` and torchvision's model, on the same batches
ablation     the paper's four rows, with two seeds of the first and the last
parts        `lite`, and `lite` with one of its switches changed

Results are added to OUT/results.jsonl. After a stop, the same command passes over those and goes on with the rest.
"""

import argparse
import json
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import detector_peer
import detector_yolo
import torch

from logoscope.core.detections import Detection
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.read import read_labels
from logoscope.datasets.split import split_labels
from logoscope.detector import config
from logoscope.detector.card import ONNX, ONNX_INT8
from logoscope.media.photos import Photo, read_photo
from logoscope.metrics.detection import score_detections
from logoscope.search.trained import TrainedSpotter
from logoscope.training.checkpoint import load_tensors, save_tensors
from logoscope.training.detector import hold_out, train_on_labels
from logoscope.training.detector.data import PhotoSource, framing_for
from logoscope.training.detector.presets import ABLATION, LITE, TrainingPreset, customised
from logoscope.training.loop import Budget, Status, make_accelerator

PAPER_LEVELS = {"strides": config.PAPER.strides, "anchor_scale": config.PAPER.anchor_scale}
ROWS = {row: switches | PAPER_LEVELS for row, switches in ABLATION.items()} | {
    "lite": {},
    "lite+fpn": {"pyramid": "fpn"},
    "lite+smooth_l1": {"box_loss": "smooth_l1"},
    "lite+adaption": {"feature_adaption": True},
}
RUNS = {  # a row and a seed each
    "ablation": ["plain-0", "ciou-0", "dsfp-0", "guided-0", "plain-1", "ciou-1"],
    "parts": ["lite-0", "lite+fpn-0", "lite+smooth_l1-0", "lite-1"],
}
SETS = ("sport10", "clothes")
CLOTHES_TEST_SHARE = 0.25
WARM_UP_STEPS = 4


@dataclass(frozen=True)
class Bench:
    train: LabelledSet
    test: LabelledSet
    out: Path
    preset: TrainingPreset
    set_name: str

    def folder(self, name: str) -> Path:
        return self.out / self.set_name / name.replace(" ", "-")

    def has(self, name: str) -> bool:
        results = self.out / "results.jsonl"
        rows = map(json.loads, results.read_text(encoding="utf-8").splitlines()) if results.exists() else ()
        return any((row.get("set"), row["name"]) == (self.set_name, name) for row in rows)

    def record(self, name: str, **figures: object) -> None:
        line = json.dumps({"set": self.set_name, "name": name, "threads": torch.get_num_threads(), **figures})
        print(line, flush=True)
        with (self.out / "results.jsonl").open("a", encoding="utf-8") as results:
            results.write(line + "\n")

    def score(self, name: str, spot: Callable[[Photo], list[Detection]], status: Status, batch_size: int) -> None:
        scores = score_detections(self.test, [spot(read_photo(sample.path)) for sample in self.test.samples])
        self.record(
            name,
            minutes=round(status.seconds / 60, 2),
            pictures=status.step * batch_size,
            map50=round(100 * scores.map50, 1),
            map50_95=round(100 * scores.map50_95, 1),
            ap50_by_size={size: round(100 * average.ap50, 1) for size, average in scores.by_size.items()},
            precision=round(scores.at_threshold.precision, 3),
            recall=round(scores.at_threshold.recall, 3),
        )

    def backbone_alone(self) -> Path:
        """The finder's backbone: a start for a peer that has another pyramid."""
        tensors, facts = load_tensors(Path(self.preset.start))
        path = self.out / "backbone.safetensors"
        save_tensors(path, {name: tensor for name, tensor in tensors.items() if name.startswith("backbone.")}, facts)
        return path


def lite(bench: Bench, minutes: float) -> None:
    name = f"lite {minutes:g} minutes"
    if not (files := [file for file in (ONNX, ONNX_INT8) if not bench.has(f"{name} {file}")]):
        return
    outcome = train_on_labels(bench.train, bench.folder(name), Budget(minutes=minutes), bench.preset)
    bench.record(f"{name} export", float32=vars(outcome.export.float32), int8=vars(outcome.export.int8))
    for file in files:
        spotter = TrainedSpotter(bench.folder(name) / file)
        bench.score(f"{name} {file}", spotter.spot, outcome.status, bench.preset.batch_size)


def yolo(bench: Bench, minutes: float, weights: Path | None) -> None:
    name = f"yolo26n {minutes:g} minutes from {weights.name if weights else 'random weights'}"
    if not bench.has(name):
        train, validation = hold_out(bench.train)
        side = framing_for(train).long_side
        spot, status = detector_yolo.train_yolo(train, validation, side, minutes, bench.folder(name), weights)
        bench.score(name, spot, status, detector_yolo.BATCH_SIZE)


def _peer(bench: Bench) -> tuple[detector_peer.FasterRcnn, PhotoSource]:
    train, _ = hold_out(bench.train)
    framing = framing_for(train)
    return detector_peer.FasterRcnn(train.brands, framing, bench.backbone_alone()), PhotoSource(train, framing)


def torchvision(bench: Bench, minutes: float) -> None:
    if bench.has(name := f"torchvision {minutes:g} minutes"):
        return
    peer, source = _peer(bench)
    preset = replace(bench.preset, mosaics=False, batch_size=2)
    status = peer.train_on(source, preset, Budget(minutes=minutes), bench.folder(name))
    bench.score(name, peer.spot, status, preset.batch_size)


def throughput(bench: Bench, steps: int) -> None:
    for pictures, preset in (("mosaics", bench.preset), ("photos", replace(bench.preset, mosaics=False, batch_size=2))):
        peer, source = _peer(bench)
        trainers = {
            "lite": partial(train_on_labels, hold_out(bench.train)[0], validation_share=0, export=False),
            "torchvision": partial(peer.train_on, source),
        }
        for name, train in trainers.items():
            seen: list[Status] = []
            with tempfile.TemporaryDirectory() as out:
                train(preset=preset, budget=Budget(WARM_UP_STEPS + steps), out=Path(out), report=seen.append)
            seconds = seen[-1].seconds - seen[WARM_UP_STEPS - 1].seconds
            bench.record(f"throughput {name} {pictures}", a_second=round(steps * preset.batch_size / seconds, 2))


def ablation(bench: Bench, steps: int, runs: list[str]) -> None:
    """From ImageNet: the shipped start learnt with DSFP and guided anchors, and from the photos of `clothes`."""
    for run in runs:
        if bench.has(name := f"{run} {steps} steps"):
            continue
        row, seed = run.split("-")
        preset = replace(customised(bench.preset, **ROWS[row]), start="imagenet")
        outcome = train_on_labels(bench.train, bench.folder(name), Budget(steps), preset, 0, int(seed), export=False)
        with make_accelerator().autocast():
            bench.score(name, outcome.model.spot, outcome.status, preset.batch_size)


def read_set(data: Path, name: str) -> tuple[LabelledSet, LabelledSet]:
    """The photos to train and to score on. The test photos of `clothes` show other brands, so some are drawn."""
    train = read_labels(data / name / "train.json")
    if name == "sport10":
        return train, read_labels(data / name / "test.json")
    splits = split_labels(train, CLOTHES_TEST_SHARE)
    return splits.train, splits.val


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("experiments", nargs="+", choices=["lite", "yolo", "torchvision", "throughput", *RUNS])
    parser.add_argument("--minutes", type=float, default=LITE.minutes, help="for lite and its peers")
    parser.add_argument("--steps", type=int, help="for each run of ablation and parts (3,000), or of throughput (20)")
    parser.add_argument("--runs", nargs="+", help=f"ROW-SEED, in place of the usual ones; rows: {', '.join(ROWS)}")
    parser.add_argument("--sets", nargs="+", choices=SETS, help="both for ablation, and else sport10")
    parser.add_argument("--test-step", type=int, default=1, help="score on every n-th photo, to try the script out")
    parser.add_argument("--finder", type=Path, default=LITE.start, help="a first stage for lite to start from")
    parser.add_argument("--yolo-weights", type=Path, help="Ultralytics' yolo26n.pt; without it, they are random")
    arguments = parser.parse_args()
    cv2.setNumThreads(torch.get_num_threads())
    arguments.out.mkdir(parents=True, exist_ok=True)
    for experiment in arguments.experiments:
        for name in arguments.sets or (SETS if experiment == "ablation" else SETS[:1]):
            train, test = read_set(arguments.data, name)
            test = test.with_samples(test.samples[:: arguments.test_step])
            bench = Bench(train, test, arguments.out, replace(LITE, start=arguments.finder), name)
            if experiment in RUNS:
                ablation(bench, arguments.steps or 3000, arguments.runs or RUNS[experiment])
            elif experiment == "throughput":
                throughput(bench, arguments.steps or 20)
            elif experiment == "yolo":
                yolo(bench, arguments.minutes, arguments.yolo_weights)
            else:
                (lite if experiment == "lite" else torchvision)(bench, arguments.minutes)


if __name__ == "__main__":
    main()
