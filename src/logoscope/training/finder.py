"""Training the finder: the detector's first stage, with every logo as one class."""

from pathlib import Path

import torch
from torch import Tensor, nn

from logoscope.detector.config import DetectorConfig
from logoscope.detector.first_stage import FirstStage
from logoscope.training.checkpoint import load_tensors, save_tensors
from logoscope.training.corpus import Corpus
from logoscope.training.finder_data import SceneBatch, SceneSampler
from logoscope.training.loop import Phase, Task, adamw


class FinderObjective(nn.Module):
    def __init__(self, network: FirstStage) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: SceneBatch) -> dict[str, Tensor]:
        return self.network.losses(self.network.head(self.network.levels(batch.pictures)), batch.gt_xyxy)


def finder_task(network: FirstStage, corpus: Corpus, rate: float = 6e-4, batch_size: int = 10) -> Task:
    network.to(memory_format=torch.channels_last)
    objective, sampler = FinderObjective(network), SceneSampler(corpus)
    return Task(
        model=objective,
        phases=[Phase(objective, adamw(network, rate), clip_norm=10)],
        batches=lambda rng: sampler.batches(rng, batch_size),
    )


def save_finder(network: FirstStage, path: Path) -> None:
    save_tensors(path, network.state_dict(), {"finder": network.config.model_dump()}, half=True)


def load_finder(path: Path) -> FirstStage:
    tensors, facts = load_tensors(path)
    network = FirstStage(DetectorConfig(**facts["finder"]))
    network.load_state_dict(tensors)
    return network.eval()
