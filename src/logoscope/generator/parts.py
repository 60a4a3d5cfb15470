"""What all the architectures share.

| name | shape | holds |
|---|---|---|
| `pictures` | (count, 1 or 3, height, width) | ink or RGB, from −1 to 1 |
| `latents` | (count, latent_size) | standard normal values |
| `aspects` | (count,) | each logo's width over its height |
| `logits` | a list of (count, ...) | the discriminator's verdicts, one tensor for each of its heads |
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

ATTENTION_SIDE = 16


def widths_by_side(channels: int, largest_side: int) -> dict[int, int]:
    """The channels of the maps with each side, from 4 up. They halve with each doubling after 8."""
    sides = [2**power for power in range(2, largest_side.bit_length())]
    return {side: min(channels, max(8, channels * 8 // side)) for side in sides}


class Generator(nn.Module):
    latent_size: int

    def forward(self, latents: Tensor, aspects: Tensor, truncation: Tensor | float = 1.0) -> Tensor:
        raise NotImplementedError


class Discriminator(nn.Module):
    """Split in two, so that what `features` makes of a batch serves both networks' updates."""

    def features(self, pictures: Tensor) -> list[Tensor]:
        """The part that training leaves as it is."""
        return [pictures]

    def forward(self, features: Sequence[Tensor], aspects: Tensor) -> list[Tensor]:
        raise NotImplementedError


class SelfAttention(nn.Module):
    """SAGAN's block: every position gathers from all others. It starts as the identity."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.widths = [max(1, channels // 8)] * 2 + [channels]
        self.project = nn.Conv2d(channels, sum(self.widths), 1)
        self.gain = nn.Parameter(torch.zeros(()))

    def forward(self, maps: Tensor) -> Tensor:
        queries, keys, values = self.project(maps).flatten(2).split(self.widths, 1)
        # Written out, because the fused kernel has no second derivative for the gradient penalty.
        weights = functional.softmax(keys.transpose(1, 2) @ queries, 1)
        return maps + self.gain * (values @ weights).view_as(maps)


def with_batch_spread(maps: Tensor) -> Tensor:
    """Adds a channel for how much each run of four pictures differs, which gives a collapse away."""
    group = math.gcd(4, len(maps))
    groups = maps.float().unflatten(0, (-1, group))
    spread = ((groups - groups.mean(1, keepdim=True)).square().mean(1) + 1e-6).sqrt().mean((1, 2, 3))
    channel = spread.repeat_interleave(group).view(-1, 1, 1, 1).expand(-1, 1, *maps.shape[2:])
    return torch.cat([maps, channel.to(maps.dtype)], 1)
