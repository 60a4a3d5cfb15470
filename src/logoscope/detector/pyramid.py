"""The feature pyramid: plain (FPN) or discriminative semantic (DSFP)."""

from collections.abc import Sequence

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


class Pyramid(nn.Module):
    """Picture sides must be multiples of the coarsest input stride, so that each map is twice the next."""

    def __init__(self, in_channels: Sequence[int], channels: int, dense: bool) -> None:
        super().__init__()
        self.dense = dense
        laterals = [nn.Conv2d(count, channels, 1) for count in in_channels]
        outputs = [nn.Conv2d(channels, channels, 3, padding=1) for _ in in_channels]
        # DSFP counts the laterals 1, 2, 4 and 8 times in its finest map, and smooths twice. It starts with those
        # weights undone and the smoothing as an identity, or the coarse levels bury the detail that tells brands apart.
        for level, (lateral, output) in enumerate(zip(laterals, outputs, strict=True)):
            lateral.weight.data /= 2**level if dense else 1
            nn.init.dirac_(output.weight)
        self.lateral, self.output = nn.ModuleList(laterals), nn.ModuleList(outputs)

    def _smooth(self, maps: Sequence[Tensor]) -> list[Tensor]:
        return [conv(features) for conv, features in zip(self.output, maps, strict=True)]

    def forward(self, maps: Sequence[Tensor]) -> list[Tensor]:
        levels = self._smooth(top_down([conv(features) for conv, features in zip(self.lateral, maps, strict=True)]))
        return self._smooth(dense_top_down(levels)) if self.dense else levels
