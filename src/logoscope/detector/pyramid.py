"""The feature pyramid: plain (FPN) or discriminative semantic (DSFP)."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


def _doubled(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0)


def top_down(maps: Sequence[Tensor]) -> list[Tensor]:
    """Each map, finest first, plus the merged map above it."""
    merged = [maps[-1]]
    for features in reversed(maps[:-1]):
        merged.insert(0, features + _doubled(merged[0]))
    return merged


def dense_top_down(maps: Sequence[Tensor]) -> list[Tensor]:
    """Each map, finest first, plus every merged map above it: Q4+Q5, Q3+Q4+2·Q5, Q2+Q3+2·Q4+4·Q5."""
    merged, above = [maps[-1]], maps[-1]
    for features in reversed(maps[:-1]):
        above = _doubled(above)
        merged.insert(0, features + above)
        above = above + merged[0]
    return merged


def _read_earlier(pyramid: "Pyramid", tensors: dict[str, Tensor], prefix: str, *_: Any) -> None:
    """Weights without `balanced` are of 0.2.0's DSFP, whose laterals have their scale built in."""
    if prefix + "balanced" in tensors or prefix + "output.0.weight" not in tensors:
        return
    tensors[prefix + "balanced"] = torch.tensor(int(not pyramid.dense))
    for level, count in enumerate(pyramid.counts):
        for name in tensors.keys() & {f"{prefix}lateral.{level}.weight", f"{prefix}lateral.{level}.bias"}:
            tensors[name] = tensors[name] * count


class Pyramid(nn.Module):
    """Picture sides must be multiples of the coarsest input stride, so that each map is twice the next.

    DSFP counts the laterals 1, 2, 4 and 8 times in its finest map, where the coarse levels would bury the detail that
    tells brands apart. So each lateral is divided by its count and each output multiplied by it: with the smoothing
    an identity, as it starts, DSFP is then FPN. A scale in the first weights alone would not outlast AdamW's steps.
    """

    balanced: Tensor  # 0 with weights of 0.2.0, which learnt with unscaled outputs and the top level smoothed twice

    def __init__(self, in_channels: Sequence[int], channels: int, dense: bool) -> None:
        super().__init__()
        self.dense = dense
        self.counts = [2**level if dense else 1 for level in range(len(in_channels))]
        laterals = [nn.Conv2d(count, channels, 1) for count in in_channels]
        outputs = [nn.Conv2d(channels, channels, 3, padding=1) for _ in in_channels]
        for output, count in zip(outputs, self.counts, strict=True):
            nn.init.dirac_(output.weight)
            output.get_parameter("bias").data /= count
        self.lateral, self.output = nn.ModuleList(laterals), nn.ModuleList(outputs)
        self.register_buffer("balanced", torch.tensor(1))
        self.register_load_state_dict_pre_hook(_read_earlier)

    def _smooth(self, maps: Sequence[Tensor]) -> list[Tensor]:
        return [self.output[level](features) for level, features in enumerate(maps)]

    def forward(self, maps: Sequence[Tensor]) -> list[Tensor]:
        laterals = [conv(features) for conv, features in zip(self.lateral, maps, strict=True)]
        if not self.dense:
            return self._smooth(top_down(laterals))
        scaled = [features / count for features, count in zip(laterals, self.counts, strict=True)]
        merged = dense_top_down(self._smooth(top_down(scaled)))
        if not self.balanced:
            return self._smooth(merged)
        levels = [*self._smooth(merged[:-1]), merged[-1]]
        return [features * count for features, count in zip(levels, self.counts, strict=True)]
