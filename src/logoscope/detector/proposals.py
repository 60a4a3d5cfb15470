"""The first stage's head: guided anchors, and a score and a correction for each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from logoscope.detector.config import DetectorConfig
from logoscope.detector.geometry import around, decode

_SHAPE_STEP = 0.14
_MIN_LOCATION = 0.01
_RARE = math.log(0.01 / 0.99)


class Proposals(NamedTuple):
    """One row for each cell of each level, finest level first."""

    strides: Tensor  # (cells,)
    centres_xy: Tensor  # (cells, 2)
    location_logits: Tensor  # (pictures, cells)
    anchor_wh: Tensor  # (pictures, cells, 2)
    logits: Tensor  # (pictures, cells)
    deltas: Tensor  # (pictures, cells, 4)

    def boxes_xyxy(self) -> Tensor:
        return decode(around(self.centres_xy, self.anchor_wh.detach()), self.deltas)

    def scores(self) -> Tensor:
        """For inference: cells where the location branch sees no centre score 0."""
        return self.logits.sigmoid() * (self.location_logits.sigmoid() >= _MIN_LOCATION)


def _cell_centres(features: Tensor, stride: int) -> Tensor:
    rows, columns = (torch.arange(side, device=features.device, dtype=torch.float32) for side in features.shape[2:])
    return (torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1).flatten(0, 1) + 0.5) * stride


def _conv_relu(channels: int) -> nn.Module:
    conv = nn.Conv2d(channels, channels, 3, padding=1)
    nn.init.kaiming_normal_(conv.weight)
    return nn.Sequential(conv, nn.ReLU(inplace=True))


def _branch(channels: int, biases: Sequence[float]) -> nn.Conv2d:
    conv = nn.Conv2d(channels, len(biases), 1)
    nn.init.normal_(conv.weight, std=0.01)
    conv.bias = nn.Parameter(torch.tensor(biases))
    return conv


class ProposalHead(nn.Module):
    def __init__(self, config: DetectorConfig) -> None:
        super().__init__()
        self.config = config
        self.tower = nn.Sequential(*(_conv_relu(config.channels) for _ in range(config.tower_depth)))
        self.guide = _branch(config.channels, [_RARE, 0, 0])  # location, width, height
        self.conv = _conv_relu(config.channels)
        self.refine = _branch(config.channels, [_RARE, 0, 0, 0, 0])  # score, deltas

    def forward(self, levels: Sequence[Tensor]) -> Proposals:
        outputs, grids, cell_strides = [], [], []
        for features, stride in zip(levels, self.config.strides, strict=True):
            features = self.tower(features)
            output = torch.cat([self.guide(features), self.refine(self.conv(features))], 1)
            outputs.append(output.permute(0, 2, 3, 1).flatten(1, 2))
            grids.append(_cell_centres(features, stride))
            cell_strides.append(torch.full_like(grids[-1][:, 0], stride))
        location, shape, logits, deltas = torch.cat(outputs, 1).float().split([1, 2, 1, 4], -1)
        strides = torch.cat(cell_strides)
        anchor_wh = self.config.anchor_scale * strides[:, None] * (_SHAPE_STEP * shape).clamp(-4, 4).exp()
        return Proposals(strides, torch.cat(grids), location[..., 0], anchor_wh, logits[..., 0], deltas)
