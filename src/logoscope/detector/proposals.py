"""The first stage's head: guided or fixed anchors, and a score and a correction for each."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from logoscope.detector.adaption import FeatureAdaption
from logoscope.detector.config import DetectorConfig
from logoscope.detector.geometry import around, decode

GUIDED_DELTA_UNITS = (0.07, 0.07, 0.11, 0.11)  # A guided anchor needs little correction.

_SHAPE_STEP = 0.14
_MIN_LOCATION = 0.01
_FIXED_ASPECTS = (0.5, 1, 2)
_RARE = math.log(0.01 / 0.99)


class Proposals(NamedTuple):
    """One row for each cell of each level, finest level first. With fixed anchors, a cell has a row for each."""

    strides: Tensor  # (cells,)
    centres_xy: Tensor  # (cells, 2)
    location_logits: Tensor  # (pictures, cells)
    anchor_wh: Tensor  # (pictures, cells, 2)
    logits: Tensor  # (pictures, cells)
    deltas: Tensor  # (pictures, cells, 4)

    def of_picture(self, index: int) -> "Proposals":
        """The same fields without their first axis."""
        return Proposals(*self[:2], *(field[index] for field in self[2:]))

    def anchors_xyxy(self) -> Tensor:
        return around(self.centres_xy, self.anchor_wh.detach())

    def boxes_xyxy(self) -> Tensor:
        return decode(self.anchors_xyxy(), self.deltas)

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


def _convert_deltas(head: "ProposalHead", tensors: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Weights that learnt in other units give the same boxes in this head's. Those that state none learnt in 1."""
    stored, own = tensors.pop(prefix + "delta_units", None), head.delta_units
    if own is not None:
        tensors[prefix + "delta_units"] = own
    if (stored is None) == (own is None) or head.config.anchors == "fixed":
        return
    factors = torch.tensor([1, *GUIDED_DELTA_UNITS]) ** (1 if own is None else -1)
    for name in tensors.keys() & {prefix + "refine.weight", prefix + "refine.bias"}:
        tensors[name] = (tensors[name].movedim(0, -1) * factors.to(tensors[name].device)).movedim(-1, 0)


class ProposalHead(nn.Module):
    delta_units: Tensor | None  # of what `refine` gives, where guided anchors learn as in the paper

    def __init__(self, config: DetectorConfig) -> None:
        super().__init__()
        self.config = config
        self.tower = nn.Sequential(*(_conv_relu(config.channels) for _ in range(config.tower_depth)))
        if config.anchors == "guided":
            self.guide = _branch(config.channels, [_RARE, 0, 0])  # location, width, height
            self.conv = FeatureAdaption(config.channels) if config.feature_adaption else _conv_relu(config.channels)
        self._anchors_per_cell = 1 if config.anchors == "guided" else len(_FIXED_ASPECTS)
        prior = _RARE if config.matching == "dense" else 0.0
        self.refine = _branch(config.channels, [prior, 0, 0, 0, 0] * self._anchors_per_cell)  # score, deltas
        as_in_paper = config.anchors == "guided" and config.matching == "sampled"
        self.register_buffer("delta_units", torch.tensor(GUIDED_DELTA_UNITS) if as_in_paper else None)
        self.register_load_state_dict_pre_hook(_convert_deltas)

    def _guided(self, features: Tensor) -> Tensor:
        """A row for each cell: location, shape, score and deltas."""
        guide = self.guide(features)
        adapted = self.conv(features, guide[:, 1:].detach()) if self.config.feature_adaption else self.conv(features)
        return torch.cat([guide, self.refine(adapted)], 1).permute(0, 2, 3, 1).flatten(1, 2)

    def _fixed(self, features: Tensor) -> Tensor:
        """The same rows for fixed anchors: every location counts, and the shapes are given."""
        refined = self.refine(features).float().permute(0, 2, 3, 1).flatten(1, 2)
        refined = refined.reshape(refined.shape[0], -1, self._anchors_per_cell, 5)
        stretches = [math.log(aspect) / 2 / _SHAPE_STEP for aspect in _FIXED_ASPECTS]
        guide = refined.new_tensor([[-_RARE, stretch, -stretch] for stretch in stretches])
        return torch.cat([guide.expand_as(refined[..., :3]), refined], -1).flatten(1, 2)

    def rows(self, levels: Sequence[Tensor]) -> Tensor:
        """What `forward` makes its proposals of, as (pictures, cells, 8)."""
        rows_of = self._guided if self.config.anchors == "guided" else self._fixed
        return torch.cat([rows_of(self.tower(features)) for features in levels], 1).float()

    def forward(self, levels: Sequence[Tensor]) -> Proposals:
        grids, cell_strides = [], []
        for features, stride in zip(levels, self.config.strides, strict=True):
            grids.append(_cell_centres(features, stride).repeat(1, self._anchors_per_cell).view(-1, 2))
            cell_strides.append(torch.full_like(grids[-1][:, 0], stride))
        location, shape, logits, deltas = self.rows(levels).split([1, 2, 1, 4], -1)
        if self.delta_units is not None:
            deltas = deltas * self.delta_units
        strides = torch.cat(cell_strides)
        anchor_wh = self.config.anchor_scale * strides[:, None] * (_SHAPE_STEP * shape).clamp(-4, 4).exp()
        return Proposals(strides, torch.cat(grids), location[..., 0], anchor_wh, logits[..., 0], deltas)
