"""Training the finder: boxes around logos of any brand, and the centre lines of lettering."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.core.arrays import Floats
from logoscope.core.lines import directions, lengths, line_boxes
from logoscope.detector.dense_matching import dense_losses
from logoscope.detector.first_stage import FirstStage
from logoscope.detector.geometry import iou
from logoscope.detector.proposals import Proposals
from logoscope.recognition.describe.lettering import CELL, END_INSET
from logoscope.synthesis.chance import Rng
from logoscope.training.loop import Phase, Task, muon
from logoscope.training.open_set.corpus import Corpus
from logoscope.training.open_set.finder_data import Labels, SceneSampler
from logoscope.training.open_set.networks import FinderNetwork

_DOUBT = 0.75  # The share taken off the penalty for an unlabelled box in a real photo: it may well be a logo.
_BAND = 0.36  # The share of a line's height that counts as its centre.
_LEAST_HEIGHT = 4.5  # Lower lettering is neither taught nor punished.


class SceneBatch(NamedTuple):
    pictures: Tensor
    gt_xyxy: list[Tensor]
    real: Tensor  # whether each is cut from a labelled photo, which often has unlabelled logos too
    lettering: Tensor  # as `lettering_targets` gives them


def lettering_targets(labels: Labels, side: int) -> Floats:
    """Three maps: how much of each cell lies on a line's centre, the logarithm of its height, and the cell's weight."""
    cells = side // CELL
    centre, height, weight = targets = np.zeros((3, cells, cells), np.float32)
    weight[:] = 1
    faint = labels.lines[:, 4] < _LEAST_HEIGHT
    for left, top, right, bottom in (np.concatenate([labels.unread, line_boxes(labels.lines[faint])]) / CELL).clip(0):
        weight[int(top) : math.ceil(bottom), int(left) : math.ceil(right)] = 0
    lines, places = labels.lines[~faint], (np.arange(cells, dtype=np.float32) + 0.5) * CELL
    windows = (line_boxes(lines) / CELL + [-1, -1, 2, 2]).clip(0).astype(int).tolist()
    for line, (cos, sin), length, (left, top, right, bottom) in zip(
        lines, directions(lines), lengths(lines), windows, strict=True
    ):
        window, tall = np.s_[top:bottom, left:right], line[4]
        x, y = places[left:right] - (line[0] + line[2]) / 2, places[top:bottom, None] - (line[1] + line[3]) / 2
        along, across = length / 2 - np.abs(x * cos + y * sin), np.abs(y * cos - x * sin)
        inside = np.minimum(along - min(END_INSET * tall, length / 4), max(_BAND * tall, CELL * 1.3) / 2 - across)
        cover = np.clip(inside / CELL + 0.5, 0, 1)
        height[window] = np.where(cover > centre[window], math.log(tall), height[window])
        centre[window] = np.maximum(centre[window], cover)
        weight[window] = np.where((along > 0) & (across < tall / 2 + 2), np.clip(22 / tall, 0.3, 2), weight[window])
    return targets


def scene_batches(sampler: SceneSampler, rng: Rng, size: int) -> Iterator[SceneBatch]:
    while True:
        pictures, labels, real = zip(*(sampler.scene(rng) for _ in range(size)), strict=True)
        yield SceneBatch(
            torch.from_numpy(np.stack(pictures)),
            [torch.from_numpy(own.boxes).float() for own in labels],
            torch.tensor(real),
            torch.from_numpy(np.stack([lettering_targets(own, len(pictures[0])) for own in labels])),
        )


def lenient(proposals: Proposals, batch: SceneBatch) -> Proposals:
    """The same values, with a weaker gradient for the scores of real photos' boxes that match no label."""
    doubt = torch.zeros_like(proposals.logits)
    for index in batch.real.nonzero().flatten().tolist():
        overlaps = iou(proposals.of_picture(index).boxes_xyxy().detach(), batch.gt_xyxy[index][:, None])
        doubt[index] = (overlaps < 0.4).all(0) * _DOUBT
    logits, location = (values.lerp(values.detach(), doubt) for values in (proposals.logits, proposals.location_logits))
    return proposals._replace(logits=logits, location_logits=location)


def _lettering_losses(predicted: Tensor, targets: Tensor) -> dict[str, Tensor]:
    (logits, pred_height), (centre, gt_height, weight) = predicted.unbind(1), targets.unbind(1)
    on_line = centre * weight
    total = on_line.sum().clamp(min=1)
    entropy = functional.binary_cross_entropy_with_logits(logits, centre, weight * (1 + centre), reduction="sum")
    error = functional.smooth_l1_loss(pred_height, gt_height, reduction="none", beta=0.05)
    return {"line": entropy / total / 2, "line_height": (error * on_line).sum() / total * 1.5}


class FinderObjective(nn.Module):
    """A detector's first stage learns the boxes alone."""

    def __init__(self, network: FinderNetwork | FirstStage) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: SceneBatch) -> dict[str, Tensor]:
        if isinstance(self.network, FirstStage):
            proposals = self.network.head(self.network.levels(batch.pictures))
            return self.network.losses(lenient(proposals, batch), batch.gt_xyxy)
        proposals, lettering = self.network.predict(batch.pictures)
        boxes = dense_losses(lenient(proposals, batch), batch.gt_xyxy, self.network.HEAD.anchor_scale)
        return boxes | _lettering_losses(lettering, batch.lettering)


def finder_task(
    network: FinderNetwork | FirstStage, corpus: Corpus, rate: float = 1.1e-3, batch_size: int = 24
) -> Task:
    network.to(memory_format=torch.channels_last)
    objective, sampler = FinderObjective(network), SceneSampler(corpus)
    return Task(
        model=objective,
        phases=[Phase(objective, muon(network, rate), clip_norm=10)],
        batches=lambda rng: scene_batches(sampler, rng, batch_size),
    )
