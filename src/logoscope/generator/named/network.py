"""The networks of a named style. Needs PyTorch.

`Wear` is fully convolutional, so it takes a name of any length. It does not draw: it says how far to push and to erode
the outline that it is given, which therefore stays sharp.
"""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.generator.lite import spectral_conv
from logoscope.generator.named.card import NOISE_MAPS, TEXTURE_SIZE

_PUSH, _EROSION, _GROWTH = 1.5, 3.5, 0.7  # the most, in cells. More growth would make blots beside the letters.
_THICK = 1.8  # half the width, in cells, from which a stroke is worn in full
_CONDITION = 64
_VERDICT_GAIN = 4


class _Layer(nn.Module):
    """A convolution whose output the texture scales and shifts."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, 3, stride, 1)
        self.modulation = nn.Linear(_CONDITION, 2 * outputs)
        nn.init.kaiming_normal_(self.conv.weight, 0.2)
        nn.init.normal_(self.modulation.weight, std=0.02)

    def forward(self, maps: Tensor, condition: Tensor) -> Tensor:
        scale, shift = self.modulation(condition)[:, :, None, None].chunk(2, 1)
        return functional.leaky_relu(torch.addcmul(shift, self.conv(maps), 1 + scale), 0.2, inplace=True)


class Wear(nn.Module):
    """A U-Net that works at a half, a quarter and an eighth of the field's size."""

    def __init__(self) -> None:
        super().__init__()
        self.mapping = nn.Sequential(nn.Linear(TEXTURE_SIZE, _CONDITION), nn.LeakyReLU(0.2))
        self.down = nn.ModuleList(
            [
                nn.ModuleList([_Layer(12 + NOISE_MAPS, 32)]),
                nn.ModuleList([_Layer(32, 64, 2), _Layer(64, 64)]),
                nn.ModuleList([_Layer(64, 96, 2), _Layer(96, 96), _Layer(96, 64)]),
            ]
        )
        self.up = nn.ModuleList(
            [nn.ModuleList([_Layer(64, 64), _Layer(64, 32)]), nn.ModuleList([_Layer(32, 32), _Layer(32, 32)])]
        )
        self.change = nn.Conv2d(32, 2 + 4, 3, padding=1)
        with torch.no_grad():
            self.change.weight.mul_(0.05)
        self.change.bias = nn.Parameter(torch.zeros(6))

    def forward(self, distances: Tensor, noise: Tensor, textures: Tensor) -> tuple[Tensor, Tensor]:
        """From cells (count, 1, rows, columns), the push in x and y at half that size, and the growth of each cell."""
        views = torch.cat([(distances / reach).tanh() for reach in (0.7, 2.5, 8)], 1)
        maps = torch.cat([functional.pixel_unshuffle(views, 2), noise * 0.5], 1)
        maps, condition, skipped = maps.contiguous(memory_format=torch.channels_last), self.mapping(textures), []
        for stage in self.down:
            for layer in stage.children():
                maps = layer(maps, condition)
            skipped.append(maps)
        for stage, skip in zip(self.up, skipped[-2::-1], strict=True):
            maps = (functional.interpolate(maps, scale_factor=2.0) + skip) * 0.7
            for layer in stage.children():
                maps = layer(maps, condition)
        change = (self.change(maps).float() * 0.3).tanh()
        push = functional.avg_pool2d(change[:, :2], 3, 1, 1)
        # Growth fades out where strokes get thin: it would blunt a thorn's point, or snap it off.
        thickness = smoothed((dilated(dilated(distances)) / _THICK).clamp(0, 1) ** 2)
        growth = smoothed(functional.pixel_shuffle(change[:, 2:], 2)) * _EROSION
        return push * _PUSH, torch.where(growth > 0, (growth / _GROWTH).tanh() * _GROWTH, growth) * thickness


def _filtered(maps: Tensor, combine: Callable[[Tensor, Tensor, Tensor], Tensor]) -> Tensor:
    """Each cell with its two neighbours, across and then down. PyTorch's pooling is slow for one channel."""
    maps = functional.pad(maps, (1, 1, 1, 1), mode="replicate")
    maps = combine(maps[..., :-2], maps[..., 1:-1], maps[..., 2:])
    return combine(maps[:, :, :-2], maps[:, :, 1:-1], maps[:, :, 2:])


def smoothed(maps: Tensor) -> Tensor:
    """Under a 3×3 binomial filter, which removes any chequerboard."""
    return _filtered(maps, lambda before, own, after: (before + after) * 0.25 + own * 0.5)


def dilated(maps: Tensor) -> Tensor:
    """The largest value of each 3×3 cells."""
    return _filtered(maps, lambda before, own, after: before.maximum(own).maximum(after))


def worn(distances: Tensor, push: Tensor, growth: Tensor) -> Tensor:
    """What `fields.worn` does at full size, with gradients."""
    rows, columns = distances.shape[2:]
    with torch.autocast(distances.device.type, enabled=False):
        same = torch.eye(2, 3, device=distances.device)[None]
        grid = functional.affine_grid(same, [1, 1, rows, columns], align_corners=False)
        shift = functional.interpolate(push, scale_factor=2.0, mode="bilinear").permute(0, 2, 3, 1)
        grid = grid + shift * shift.new_tensor([2 / columns, 2 / rows])
        return functional.grid_sample(distances, grid, padding_mode="border", align_corners=False) + growth


class Critic(nn.Module):
    """Judges patches of ink at three scales of frozen features: are they real, and of this texture?"""

    def __init__(self) -> None:
        super().__init__()
        self.heads = nn.ModuleList(
            [
                nn.Sequential(spectral_conv(64 + 16, 64, 3), spectral_conv(64, 64, 3, 2)),
                nn.Sequential(spectral_conv(128, 64, 3), spectral_conv(64, 64, 3)),
                nn.Sequential(spectral_conv(256, 64, 1), spectral_conv(64, 64, 3)),
            ]
        )
        self.verdicts = nn.ModuleList(
            nn.utils.parametrizations.spectral_norm(nn.Conv2d(64, 1 + TEXTURE_SIZE, 1)) for _ in self.heads
        )

    def forward(self, features: Sequence[Tensor], textures: Tensor) -> list[Tensor]:
        weights = functional.pad(textures * 0.2, (1, 0), value=1)[:, :, None, None] * _VERDICT_GAIN
        parts = zip(self.heads, self.verdicts, features, strict=True)
        return [(verdict(head(maps)).float() * weights).sum(1) for head, verdict, maps in parts]
