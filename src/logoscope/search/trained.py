"""Searching with a detector that `logoscope train` made."""

import hashlib
from pathlib import Path

from logoscope.core.detections import Detection
from logoscope.datasets.learnt import read_learnt
from logoscope.detector.card import CARD, ONNX, ONNX_INT8, WEIGHTS, ModelCard
from logoscope.detector.framing import detect
from logoscope.media.photos import Photo
from logoscope.runtime.device import Device
from logoscope.runtime.networks import open_network

VERSION_PREFIX = "trained-"


def is_trained_model(path: Path) -> bool:
    """Whether `path` is a folder that `train` or `export` wrote, or one of its model files."""
    if path.is_dir():
        return any((path / name).is_file() for name in (WEIGHTS, ONNX, ONNX_INT8))
    return path.is_file() and path.name in (CARD, WEIGHTS, ONNX, ONNX_INT8)


class TrainedSpotter:
    """A `Spotter` on the exported model. Given one of the folder's ONNX files, it uses that one."""

    def __init__(self, path: Path, device: Device = Device.CPU) -> None:
        folder = path.parent if path.is_file() else path
        card = ModelCard.load(folder)
        default = ONNX_INT8 if card.precision == "int8" else ONNX
        self._session = open_network(path if path.name in (ONNX, ONNX_INT8) else folder / default, device)
        self.device = device
        self._framing = card.framing
        self.brands = card.brands
        self.learnt = read_learnt(folder)
        self.decode_side = card.framing.long_side
        self.model_version = f"{VERSION_PREFIX}{self._session.digest}"
        self.fingerprint = hashlib.sha256((self._session.digest + card.model_dump_json()).encode()).hexdigest()[:16]

    def spot(self, photo: Photo) -> list[Detection]:
        return detect(self._session.run, self._framing, self.brands, photo)
