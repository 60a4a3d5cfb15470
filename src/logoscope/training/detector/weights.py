"""A trained detector in PyTorch: saving it, loading it, running it, and starting another from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

import torch

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.detector.card import WEIGHTS
from logoscope.detector.config import DetectorConfig
from logoscope.detector.first_stage import FirstStage
from logoscope.detector.framing import Framing, detect
from logoscope.detector.network import Detector
from logoscope.media.photos import Photo
from logoscope.training.checkpoint import load_tensors, save_tensors


@dataclass(frozen=True)
class TrainedDetector:
    network: Detector
    framing: Framing
    scores: Mapping[str, float] = field(default_factory=dict)  # on the validation photos

    def save(self, path: Path, half: bool = False) -> None:
        facts = {
            "detector": self.network.config.model_dump(),
            "brands": self.network.brands,
            "framing": self.framing.model_dump(),
            "scores": self.scores,
        }
        save_tensors(path, self.network.state_dict(), facts, half)

    @classmethod
    def load(cls, path: Path) -> "TrainedDetector":
        """From a weights file or a training's folder; on the CPU, in evaluation mode."""
        tensors, facts = load_tensors(_weights_file(path))
        if "detector" not in facts:
            raise UnreadableFileError(path, "it holds no detector that `logoscope train` made")
        try:
            network = Detector(DetectorConfig(**facts["detector"]), facts["brands"])
            network.load_state_dict(tensors)
        except (ValueError, RuntimeError) as error:
            raise UnreadableFileError(path, "its weights don't fit this version's detector") from error
        return cls(network.eval(), Framing(**facts["framing"]), facts["scores"])

    @torch.no_grad()
    def run(self, pictures: Pixels) -> list[Floats]:
        """The boxes and scores of a batch of one picture, as the exported model gives them."""
        (prediction,) = self.network(torch.from_numpy(pictures).to(self.network.calibration.device))
        return [output.cpu().numpy() for output in prediction]

    def spot(self, photo: Photo) -> list[Detection]:
        return detect(self.run, self.framing, self.network.brands, photo)


def _weights_file(path: Path) -> Path:
    file = path / WEIGHTS if path.is_dir() else path
    if not file.is_file():
        raise UnreadableFileError(path, f"it has no {WEIGHTS}" if path.is_dir() else "there is no such file or folder")
    return file


def save_first_stage(network: FirstStage, path: Path) -> None:
    """One that has learnt logos of any brand, for detectors to start from."""
    save_tensors(path, network.state_dict(), {"finder": network.config.model_dump()}, half=True)


def start_from(network: Detector, path: Path) -> None:
    """Copy every part that fits from a first stage or a trained detector. Other brands get a new classifier."""
    tensors, facts = load_tensors(_weights_file(path))
    stored = facts.get("finder") or facts.get("detector") or {}
    if stored.get("backbone") != network.config.backbone:
        raise LogoscopeError(f"{path} holds no first stage or detector with the backbone {network.config.backbone}")
    if "finder" in facts:
        tensors = {f"first_stage.{name}": tensor for name, tensor in tensors.items()}
    fresh = (
        ("calibration",) if tuple(facts.get("brands", ())) == network.brands else ("calibration", "roi_head.classify")
    )
    own = network.state_dict()
    fitting = {name: value for name, value in tensors.items() if own.get(name, value).shape == value.shape}
    network.load_state_dict({name: value for name, value in fitting.items() if not name.startswith(fresh)}, False)
