"""The `lite` networks, sized to learn in minutes on a CPU.

The generator draws ink on a wide canvas. One part of the latent sets the style of the whole logo, and each column,
about a letter wide, has a part of its own. All columns share their weights, so it can't settle on one favourite word.
The discriminator judges patches by frozen ImageNet features: a thousand logos are few, but they hold ten thousand
letters.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.parametrizations import spectral_norm

from logoscope.generator.config import NetworkConfig
from logoscope.generator.parts import Discriminator, Generator, with_batch_spread
from logoscope.runtime.hub import timm_model

_CELL = 16  # pixels
_COLUMN_LATENTS = 16
_LAYOUT_CHANNELS = 64
_STEEPNESS = 2
_VERDICT_GAIN = 4  # Spectral norms alone leave the verdicts too flat to tell even poor fakes from real logos.
_BACKBONE = "resnet18.tv_in1k"


def _condition(aspects: Tensor) -> Tensor:
    """About standard normal for logos, whose usual aspect is near e."""
    return (aspects.log()[:, None] - 1) * 1.5


class _Layer(nn.Module):
    """A convolution whose normalised output the style scales and shifts."""

    def __init__(self, inputs: int, outputs: int, style_size: int, upsample: bool = False) -> None:
        super().__init__()
        self.upsample = upsample
        self.conv = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(outputs, affine=False)
        self.modulation = nn.Linear(style_size, 2 * outputs)
        nn.init.normal_(self.conv.weight, std=0.03)
        nn.init.normal_(self.modulation.weight, std=0.01)

    def forward(self, maps: Tensor, styles: Tensor) -> Tensor:
        if self.upsample:
            maps = functional.interpolate(maps, scale_factor=2.0)
        scale, shift = self.modulation(styles)[:, :, None, None].chunk(2, 1)
        return functional.leaky_relu(self.norm(self.conv(maps)) * (1 + scale) + shift, 0.2, inplace=True)


class LiteGenerator(Generator):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.rows, self.columns = config.height // _CELL, config.size // _CELL
        self.shared_size, wide = config.latent_size, config.channels
        self.latent_size = config.latent_size + _COLUMN_LATENTS * self.columns
        self.mapping = nn.Linear(config.latent_size, wide)
        self.aspect = nn.Linear(1, wide, bias=False)
        self.letters = nn.Linear(_COLUMN_LATENTS, self.rows * _LAYOUT_CHANNELS, bias=False)
        self.lines = nn.Linear(wide, self.rows * _LAYOUT_CHANNELS)
        nn.init.normal_(self.letters.weight, std=1 / math.sqrt(_COLUMN_LATENTS))
        self.layers = nn.ModuleList(
            [
                _Layer(_LAYOUT_CHANNELS, wide, wide),
                _Layer(wide, wide, wide),
                _Layer(wide, wide, wide, upsample=True),
                _Layer(wide, wide, wide),
                _Layer(wide, wide // 2, wide, upsample=True),
                _Layer(wide // 2, wide // 2, wide),
                _Layer(wide // 2, wide // 2, wide),
            ]
        )
        # Each position at a quarter of the size draws its own 4×4 pixels; maps at full size would be too slow.
        self.draw = nn.Conv2d(wide // 2, 16, 3, padding=1)
        with torch.no_grad():  # The 16 start alike, so that there is no chequerboard to unlearn.
            self.draw.weight.copy_(self.draw.weight[:1].clone())
        self.draw.bias = nn.Parameter(torch.full((16,), -0.2))

    def forward(self, latents: Tensor, aspects: Tensor, truncation: Tensor | float = 1.0) -> Tensor:
        shared, columns = latents[:, : self.shared_size], latents[:, self.shared_size :]
        styles = functional.leaky_relu(self.mapping(shared * truncation) + self.aspect(_condition(aspects)), 0.2)
        layout = self.letters(columns.reshape(-1, self.columns, _COLUMN_LATENTS)) + self.lines(styles)[:, None]
        maps = layout.view(-1, self.columns, self.rows, _LAYOUT_CHANNELS).transpose(1, 2).contiguous()
        maps = functional.leaky_relu(maps, 0.2).permute(0, 3, 1, 2)
        for layer in self.layers:
            maps = layer(maps, styles)
        field = functional.pixel_shuffle(self.draw(maps), 4).float().contiguous()
        # A smooth field that is cut steeply has clean outlines, without the seams between the blocks.
        field = functional.avg_pool2d(functional.avg_pool2d(field, 2, 1, 1, count_include_pad=False), 2, 1)
        return (field * _STEEPNESS).tanh()


class _Stem(nn.Module):
    """A 7×7 convolution of stride 2 on one channel, as a 4×4 one on 2×2 blocks, which a CPU runs much faster."""

    def __init__(self, original: nn.Conv2d) -> None:
        super().__init__()
        self.conv = nn.Conv2d(4, original.out_channels, 4)
        self.conv.weight.data = functional.pixel_unshuffle(functional.pad(original.weight.data, (1, 0, 1, 0)), 2)
        self.conv.bias = original.bias

    def forward(self, pictures: Tensor) -> Tensor:
        blocks = functional.pixel_unshuffle(functional.pad(pictures, (4, 2, 4, 2)), 2)
        return self.conv(blocks.contiguous(memory_format=torch.channels_last))


class FrozenFeatures(nn.Module):
    """The first stages of a ResNet-18, for one channel, with its norms folded into the convolutions."""

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        resnet = timm_model(_BACKBONE, pretrained, in_chans=1).eval()
        blocks = [*resnet.layer1, *resnet.layer2, resnet.layer3[0]]
        for block in [resnet, *blocks]:
            block.conv1, block.bn1 = nn.utils.fuse_conv_bn_eval(block.conv1, block.bn1), nn.Identity()
        for block in blocks:
            block.conv2, block.bn2 = nn.utils.fuse_conv_bn_eval(block.conv2, block.bn2), nn.Identity()
            if block.downsample is not None:
                block.downsample = nn.utils.fuse_conv_bn_eval(*block.downsample)
        self.stages = nn.ModuleList(
            [
                nn.Sequential(_Stem(resnet.conv1), resnet.maxpool, nn.ReLU(), *blocks[:2]),
                nn.Sequential(*blocks[2:4]),
                blocks[4],
            ]
        )
        self.requires_grad_(False)

    def forward(self, pictures: Tensor) -> list[Tensor]:
        maps = [pictures * 2]  # about the range of ImageNet's normalised pixels
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]


def spectral_conv(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2)
    return nn.Sequential(spectral_norm(conv), nn.LeakyReLU(0.2, inplace=True))


class LiteDiscriminator(Discriminator):
    """A head for each stage of the features, and one for the whole canvas."""

    def __init__(self, config: NetworkConfig, pretrained: bool) -> None:
        super().__init__()
        wide = config.channels
        self.frozen = FrozenFeatures(pretrained)
        self.heads = nn.ModuleList(
            [
                nn.Sequential(spectral_conv(64 + 16, wide // 2, 3, 2), spectral_conv(wide // 2, wide // 2, 3)),
                nn.Sequential(spectral_conv(128, wide // 2, 3), spectral_conv(wide // 2, wide, 3, 2)),
                nn.Sequential(spectral_conv(256, wide, 1), spectral_conv(wide, wide, 3)),
            ]
        )
        self.whole = nn.Sequential(spectral_conv(wide + 1, wide // 2, 3, 2), nn.Flatten())
        cells = math.ceil(config.height / _CELL / 2) * math.ceil(config.size / _CELL / 2)
        # Each verdict has two parts, of which the aspect weights the second.
        self.verdicts = nn.ModuleList(spectral_norm(nn.Conv2d(width, 2, 1)) for width in (wide // 2, wide, wide))
        self.whole_verdict = spectral_norm(nn.Linear(cells * (wide // 2), 2))

    def features(self, pictures: Tensor) -> list[Tensor]:
        fine, *coarse = self.frozen(pictures)
        # The pixels come along, because the frozen features are blind to some faults.
        pixels = functional.pixel_unshuffle(pictures, 4).to(fine.dtype, memory_format=torch.channels_last)
        return [torch.cat([fine, pixels], 1), *coarse]

    def forward(self, features: Sequence[Tensor], aspects: Tensor) -> list[Tensor]:
        hidden = [head(maps) for head, maps in zip(self.heads, features, strict=True)]
        parts = [verdict(maps).flatten(2) for verdict, maps in zip(self.verdicts, hidden, strict=True)]
        parts.append(self.whole_verdict(self.whole(with_batch_spread(hidden[-1])))[:, :, None])
        return [(part[:, 0].float() + part[:, 1].float() * _condition(aspects)) * _VERDICT_GAIN for part in parts]
