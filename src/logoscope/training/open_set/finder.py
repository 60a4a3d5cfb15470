"""Training the finder: the detector's first stage, with every logo as one class."""

from pathlib import Path

import torch
from torch import Tensor, nn

from logoscope.detector.config import DetectorConfig
from logoscope.detector.first_stage import FirstStage
from logoscope.detector.geometry import iou
from logoscope.detector.proposals import Proposals
from logoscope.training.checkpoint import load_tensors, save_tensors
from logoscope.training.loop import Phase, Task, muon
from logoscope.training.open_set.corpus import Corpus
from logoscope.training.open_set.finder_data import SceneBatch, SceneSampler

_DOUBT = 0.75  # The share taken off the penalty for an unlabelled box in a real photo: it may well be a logo.


def _lenient(proposals: Proposals, batch: SceneBatch) -> Proposals:
    """The same values, with a weaker gradient for the scores of real photos' boxes that match no label."""
    doubt = torch.zeros_like(proposals.logits)
    for index in batch.real.nonzero().flatten().tolist():
        overlaps = iou(proposals.of_picture(index).boxes_xyxy().detach(), batch.gt_xyxy[index][:, None])
        doubt[index] = (overlaps < 0.4).all(0) * _DOUBT
    logits, location = (values.lerp(values.detach(), doubt) for values in (proposals.logits, proposals.location_logits))
    return proposals._replace(logits=logits, location_logits=location)


class FinderObjective(nn.Module):
    def __init__(self, network: FirstStage) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: SceneBatch) -> dict[str, Tensor]:
        proposals = self.network.head(self.network.levels(batch.pictures))
        return self.network.losses(_lenient(proposals, batch), batch.gt_xyxy)


def finder_task(network: FirstStage, corpus: Corpus, rate: float = 9e-4, batch_size: int = 24) -> Task:
    network.to(memory_format=torch.channels_last)
    objective, sampler = FinderObjective(network), SceneSampler(corpus)
    return Task(
        model=objective,
        phases=[Phase(objective, muon(network, rate), clip_norm=10)],
        batches=lambda rng: sampler.batches(rng, batch_size),
    )


def save_finder(network: FirstStage, path: Path) -> None:
    save_tensors(path, network.state_dict(), {"finder": network.config.model_dump()}, half=True)


def load_finder(path: Path) -> FirstStage:
    tensors, facts = load_tensors(path)
    network = FirstStage(DetectorConfig(**facts["finder"]))
    network.load_state_dict(tensors)
    return network.eval()
