"""A trained detector as ONNX files, in 32 and 8 bits, checked against PyTorch."""

import shutil
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from logoscope.core.arrays import Pixels
from logoscope.core.boxes import as_boxes, iou
from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.core.scratch import scratch_in
from logoscope.core.written import Written
from logoscope.datasets.learnt import LEARNT
from logoscope.detector.card import CARD, EXAMPLES, ONNX, ONNX_INT8, WEIGHTS, ModelCard
from logoscope.detector.framing import detect_fitted, stack_padded
from logoscope.detector.network import Detector
from logoscope.media.discovery import photo_files
from logoscope.media.drawing import write_picture
from logoscope.media.photos import read_photo
from logoscope.runtime.session import Session
from logoscope.training.detector.data import Source
from logoscope.training.detector.weights import TrainedDetector
from logoscope.training.export import export_onnx, quantize
from logoscope.training.folder import lock_folder
from logoscope.training.loop import CHECKPOINT

_EXAMPLE_COUNT = 32  # Half calibrate the 8-bit file, and the other half check both files.
_EXAMPLE_FILES = tuple(f"{EXAMPLES}/{index:02}.jpg" for index in range(_EXAMPLE_COUNT))
_EXPORTS = (ONNX, ONNX_INT8, CARD)
_CONFIDENT = 0.3
# These are cheap and sensitive to rounding, and OpenVINO can't compile a quantised layer that follows RoI Align.
_FLOAT_LAYERS = ("guide", "refine", "offsets", "roi_head")


@dataclass(frozen=True)
class Agreement:
    """How a file's detections differ from PyTorch's, on average."""

    score_gap: float
    box_iou: float

    def within(self, score_gap: float, box_iou: float) -> bool:
        return self.score_gap <= score_gap and self.box_iou >= box_iou


@dataclass(frozen=True)
class Export:
    folder: Path
    card: ModelCard
    float32: Agreement
    int8: Agreement


class _OnePicture(nn.Module):
    def __init__(self, network: Detector) -> None:
        super().__init__()
        self.network = network

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        boxes, scores = self.network(pictures)[0]
        return boxes, scores


def save_examples(source: Source, folder: Path) -> None:
    """Keep a few training pictures beside the weights, so that exporting needs no data set."""
    rng = np.random.default_rng(0)
    Written(folder, "train").record(_EXAMPLE_FILES)
    for path in (folder / name for name in _EXAMPLE_FILES):
        if not path.exists():
            write_picture(path, source.draw(rng).pixels)


def agreement(first: Sequence[list[Detection]], second: Sequence[list[Detection]]) -> Agreement:
    """Pairs each picture's best and confident detections, both ways. One without a partner differs by its score."""
    gaps, overlaps = [], []
    for own, others in (*zip(first, second, strict=True), *zip(second, first, strict=True)):
        for found in own[:1] + [found for found in own[1:] if found.score >= _CONFIDENT]:
            rivals = [other for other in others if other.brand == found.brand]
            overlap = iou(as_boxes(found.box), as_boxes([other.box for other in rivals]))[0]
            paired = overlap.max(initial=0) >= 0.5
            gaps.append(abs(found.score - rivals[overlap.argmax()].score) if paired else found.score)
            overlaps += [overlap.max()] if paired else []
    return Agreement(float(np.mean(gaps or [0])), float(np.mean(overlaps or [not gaps])))


def _pictures(model: TrainedDetector, folder: Path, photos: Path | None) -> list[Pixels]:
    if photos is None and not (folder / EXAMPLES).is_dir():
        raise LogoscopeError(f"{folder} has no {EXAMPLES} folder; name some typical photos with --photos")
    paths = photo_files(photos) if photos else [folder / name for name in _EXAMPLE_FILES if (folder / name).is_file()]
    if not paths:
        raise LogoscopeError(f"{photos or folder / EXAMPLES} holds no photos")
    paths = paths[:: max(1, len(paths) // _EXAMPLE_COUNT)][:_EXAMPLE_COUNT]
    pictures = (read_photo(path, model.framing.long_side).pixels for path in paths)
    return [model.framing.fit(pixels) if photos else pixels for pixels in pictures]


def export_detector(trained: Path, out: Path | None = None, photos: Path | None = None) -> Export:
    """Write `model.onnx`, `model.int8.onnx` and `model.json`, by default beside the weights.

    The card sends searches to the 8-bit file only where it agrees well with PyTorch.
    """
    folder = trained if trained.is_dir() else trained.parent
    out = out or folder
    in_place = out.resolve() == folder.resolve()
    if not in_place and (taken := [name for name in (*_EXPORTS, WEIGHTS, LEARNT) if (out / name).exists()]):
        raise LogoscopeError(f"{out} already holds {taken[0]}; choose another folder")
    with lock_folder(out) if in_place and (out / CHECKPOINT).exists() else nullcontext():
        return _export(TrainedDetector.load(trained), folder, out, photos)


def _export(model: TrainedDetector, folder: Path, out: Path, photos: Path | None) -> Export:
    pictures, brands = _pictures(model, folder, photos), model.network.brands
    checked = pictures[1::2] or pictures

    def detections(file: Path) -> list[list[Detection]]:
        return list(ordered_map(partial(detect_fitted, Session(file).run, brands), checked))

    with scratch_in(out) as scratch:
        example = {"pictures": torch.from_numpy(stack_padded(pictures[:1]))}
        axes = {"pictures": {1: "height", 2: "width"}, "boxes": {0: "count"}, "scores": {0: "count"}}
        export_onnx(_OnePicture(model.network), example, ["boxes", "scores"], axes, scratch / ONNX)
        calibration = ({"pictures": stack_padded([pixels])} for pixels in pictures[::2])
        quantize(scratch / ONNX, scratch / ONNX_INT8, calibration, lambda node: any(map(node.count, _FLOAT_LAYERS)))
        expected = [detect_fitted(model.run, brands, pixels) for pixels in checked]
        float32, int8 = (agreement(expected, detections(scratch / name)) for name in (ONNX, ONNX_INT8))
        if not float32.within(0.01, 0.97):
            raise LogoscopeError(f"the exported model differs from the trained one ({float32}), so it was not kept")
        precise = int8.within(0.1, 0.9)
        card = ModelCard(brands=brands, framing=model.framing, precision="int8" if precise else "float32")
        card.save(scratch)
        if (folder / LEARNT).exists():
            shutil.copyfile(folder / LEARNT, scratch / LEARNT)
            (scratch / LEARNT).replace(out / LEARNT)
        for name in _EXPORTS:
            (scratch / name).replace(out / name)
    return Export(out, card, float32, int8)
