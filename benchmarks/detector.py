"""The detector on `sport10`, train to test: python benchmarks/detector.py DATA OUT EXPERIMENT

lite         the default `logoscope train`, scored through its exported files
torchvision  torchvision's Faster R-CNN on the same backbone, for the same minutes
throughput   training pictures a second of both, on the same batches
ablation     the paper's four rows, each on the same number of pictures, and more seeds of one

Results are added to OUT/results.jsonl. A run that is in OUT already goes on, or is only scored.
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
import torch

from logoscope.core.detections import Detection
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.read import read_labels
from logoscope.detector.card import ONNX, ONNX_INT8
from logoscope.media.photos import Photo, read_photo
from logoscope.metrics.detection import score_detections
from logoscope.search.trained import TrainedSpotter
from logoscope.training.checkpoint import load_tensors, save_tensors
from logoscope.training.detector import hold_out, train_on_labels
from logoscope.training.detector.data import PhotoSource, framing_for
from logoscope.training.detector.presets import ABLATION, LITE, TrainingPreset, customised
from logoscope.training.loop import Budget, Status, make_accelerator

ROWS = ABLATION | {"dense": {}}  # The last is `lite` itself: the row before it, with dense matching.
WARM_UP_STEPS = 4


@dataclass(frozen=True)
class Bench:
    train: LabelledSet
    test: LabelledSet
    out: Path
    preset: TrainingPreset

    def record(self, name: str, **figures: object) -> None:
        line = json.dumps({"name": name, "threads": torch.get_num_threads(), **figures})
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
        """The finder's backbone: a start that favours no pyramid and no kind of anchor."""
        tensors, facts = load_tensors(Path(self.preset.start))
        path = self.out / "backbone.safetensors"
        save_tensors(path, {name: tensor for name, tensor in tensors.items() if name.startswith("backbone.")}, facts)
        return path


def lite(bench: Bench, minutes: float) -> None:
    outcome = train_on_labels(bench.train, bench.out / "lite", Budget(minutes=minutes), bench.preset)
    bench.record("lite export", float32=vars(outcome.export.float32), int8=vars(outcome.export.int8))
    for file in (ONNX, ONNX_INT8):
        spotter = TrainedSpotter(bench.out / "lite" / file)
        bench.score(f"lite {file}", spotter.spot, outcome.status, bench.preset.batch_size)


def _peer(bench: Bench) -> tuple[detector_peer.FasterRcnn, PhotoSource]:
    train, _ = hold_out(bench.train)
    framing = framing_for(train)
    return detector_peer.FasterRcnn(train.brands, framing, bench.backbone_alone()), PhotoSource(train, framing)


def torchvision(bench: Bench, minutes: float) -> None:
    peer, source = _peer(bench)
    preset = replace(bench.preset, mosaics=False, batch_size=2)
    status = peer.train_on(source, preset, Budget(minutes=minutes), bench.out / "torchvision")
    bench.score("torchvision", peer.spot, status, preset.batch_size)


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
    start, budget = bench.backbone_alone(), Budget(steps)
    for run in runs:
        row, seed = run.split("-")
        preset = customised(bench.preset, start, **ROWS[row])
        outcome = train_on_labels(bench.train, bench.out / run, budget, preset, 0, int(seed), export=False)
        with make_accelerator().autocast():
            bench.score(f"ablation {run}", outcome.model.spot, outcome.status, preset.batch_size)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("experiment", choices=["lite", "torchvision", "throughput", "ablation"])
    parser.add_argument("--minutes", type=float, default=45, help="for lite and torchvision")
    parser.add_argument("--steps", type=int, help="for each ablation run (5,000) or throughput figure (20)")
    parser.add_argument("--runs", nargs="+", default=["plain-0", "dsfp-0", "guided-0", "ciou-0", "ciou-1", "ciou-2"])
    parser.add_argument("--finder", type=Path, default=LITE.start, help="a finder to start from")
    arguments = parser.parse_args()
    cv2.setNumThreads(torch.get_num_threads())
    arguments.out.mkdir(parents=True, exist_ok=True)
    train, test = (read_labels(arguments.data / "sport10" / name) for name in ("train.json", "test.json"))
    bench = Bench(train, test, arguments.out, replace(LITE, start=arguments.finder))
    if arguments.experiment == "ablation":
        ablation(bench, arguments.steps or 5000, arguments.runs)
    elif arguments.experiment == "throughput":
        throughput(bench, arguments.steps or 20)
    else:
        (lite if arguments.experiment == "lite" else torchvision)(bench, arguments.minutes)


if __name__ == "__main__":
    main()
