"""A small StyleGAN2, written from Karras et al.'s paper: a skip generator and a residual discriminator."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.generator.config import NetworkConfig
from logoscope.generator.dcgan import StackDiscriminator
from logoscope.generator.parts import (
    ATTENTION_SIDE,
    Discriminator,
    Generator,
    SelfAttention,
    widths_by_side,
    with_batch_spread,
)

_MAPPING_DEPTH = 2
_MAPPING_RATE = 0.01
_MIXING_CHANCE = 0.9


def _activate(values: Tensor) -> Tensor:
    return functional.leaky_relu(values, 0.2) * math.sqrt(2)


def _doubled(maps: Tensor) -> Tensor:
    return functional.interpolate(maps, scale_factor=2.0, mode="bilinear")


class _Equalised(nn.Module):
    """A linear layer, or with `kernel` a convolution, that scales its weights when it runs, so all learn alike."""

    def __init__(self, inputs: int, outputs: int, kernel: int = 0, rate: float = 1, linear: bool = False) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(outputs, inputs, *[kernel] * 2 * bool(kernel)) / rate)
        self.bias = nn.Parameter(torch.zeros(outputs))
        self.gain, self.rate, self.linear = rate / math.sqrt(self.weight[0].numel()), rate, linear

    def forward(self, values: Tensor) -> Tensor:
        weight, bias = self.weight * self.gain, self.bias * self.rate
        if weight.ndim == 2:
            values = functional.linear(values.flatten(1), weight, bias)
        else:
            values = functional.conv2d(values, weight, bias, padding=self.weight.shape[-1] // 2)
        return values if self.linear else _activate(values)


class _StyledConv(nn.Module):
    """Modulation and demodulation scale the maps, which equals scaling each picture's own copy of the weights."""

    noise: Tensor

    def __init__(self, inputs: int, outputs: int, style_size: int, side: int) -> None:
        super().__init__()
        self.affine = _Equalised(style_size, inputs, linear=True)
        self.weight = nn.Parameter(torch.randn(outputs, inputs, 3, 3))
        self.bias = nn.Parameter(torch.zeros(outputs, 1, 1))
        self.noise_gain = nn.Parameter(torch.zeros(()))
        self.register_buffer("noise", torch.randn(side, side))  # for sampling, where a latent gives one picture

    def forward(self, maps: Tensor, styles: Tensor) -> Tensor:
        scales = self.affine(styles) + 1
        norms = (scales.square() @ self.weight.square().sum((2, 3)).T + 1e-8).rsqrt()
        maps = functional.conv2d(maps * scales[:, :, None, None], self.weight, padding=1) * norms[:, :, None, None]
        noise = torch.randn_like(maps[:, :1]) if self.training else self.noise
        return _activate(maps + (noise * self.noise_gain).to(maps.dtype) + self.bias.to(maps.dtype))


class _SynthesisBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, side: int, config: NetworkConfig) -> None:
        super().__init__()
        widths = [inputs, outputs, outputs] if side > 4 else [inputs, outputs]
        self.convs = nn.ModuleList(_StyledConv(*pair, config.latent_size, side) for pair in pairwise(widths))
        self.attention = SelfAttention(outputs) if config.attention and side == ATTENTION_SIDE else nn.Identity()
        self.rgb_affine = _Equalised(config.latent_size, outputs, linear=True)
        self.to_rgb = _Equalised(outputs, 3, 1, linear=True)

    def forward(self, maps: Tensor, styles: Tensor) -> tuple[Tensor, Tensor]:
        for conv in self.convs:
            maps = conv(maps, styles)
        maps = self.attention(maps)
        return maps, self.to_rgb(maps * (self.rgb_affine(styles) + 1)[:, :, None, None]).float()


class StyleGenerator(Generator):
    mean_style: Tensor
    mean_path: Tensor

    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.latent_size = size = config.latent_size
        widths = widths_by_side(config.channels, config.size)
        self.mapping = nn.Sequential(*(_Equalised(size, size, rate=_MAPPING_RATE) for _ in range(_MAPPING_DEPTH)))
        self.constant = nn.Parameter(torch.randn(1, widths[4], 4, 4))
        self.blocks = nn.ModuleList(
            _SynthesisBlock(widths[max(4, side // 2)], width, side, config) for side, width in widths.items()
        )
        self.register_buffer("mean_style", torch.zeros(size))
        self.register_buffer("mean_path", torch.zeros(()))

    def styles(self, latents: Tensor) -> Tensor:
        """(count, blocks, size). In training, the later blocks mostly take another picture's style."""
        styles = self.mapping(latents * (latents.square().mean(1, keepdim=True) + 1e-8).rsqrt()).float()
        switch = len(self.blocks)
        if self.training:
            self.mean_style.lerp_(styles.detach().mean(0), 0.01)
            if torch.rand(()) < _MIXING_CHANCE:
                switch = int(torch.randint(1, switch, ()))
        return torch.stack([styles if at < switch else styles.roll(1, 0) for at in range(len(self.blocks))], 1)

    def synthesise(self, styles: Tensor) -> Tensor:
        maps, pictures = self.blocks[0](self.constant, styles[:, 0])
        for index in range(1, len(self.blocks)):
            maps, detail = self.blocks[index](_doubled(maps), styles[:, index])
            pictures = _doubled(pictures) + detail
        return pictures

    def path_penalty(self, count: int) -> Tensor:
        """How unevenly a step in style moves the picture."""
        styles = self.styles(torch.randn(count, self.latent_size, device=self.constant.device))
        pictures = self.synthesise(styles)
        probe = (pictures * torch.randn_like(pictures)).sum() / pictures.shape[-1]
        lengths = torch.autograd.grad(probe, styles, create_graph=True)[0].square().sum(2).mean(1).sqrt()
        self.mean_path.lerp_(lengths.detach().mean(), 0.01)
        return (lengths - self.mean_path).square().mean()

    def forward(self, latents: Tensor, aspects: Tensor, truncation: Tensor | float = 1.0) -> Tensor:
        styles = self.styles(latents)
        return self.synthesise(self.mean_style + (styles - self.mean_style) * truncation)


class _ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.main = nn.Sequential(_Equalised(inputs, inputs, 3), nn.AvgPool2d(2), _Equalised(inputs, outputs, 3))
        self.skip = nn.Sequential(nn.AvgPool2d(2), _Equalised(inputs, outputs, 1, linear=True))

    def forward(self, maps: Tensor) -> Tensor:
        return (self.main(maps) + self.skip(maps)) / math.sqrt(2)


class _BatchSpread(nn.Module):
    def forward(self, maps: Tensor) -> Tensor:
        return with_batch_spread(maps)


def style_discriminator(config: NetworkConfig) -> Discriminator:
    widths = widths_by_side(config.channels, config.size)
    layers: list[nn.Module] = [_Equalised(3, widths[config.size], 1)]
    for larger, side in pairwise(reversed(widths)):
        layers.append(_ResidualBlock(widths[larger], widths[side]))
        if config.attention and side == ATTENTION_SIDE:
            layers.append(SelfAttention(widths[side]))
    wide = widths[4]
    tail = [_Equalised(wide + 1, wide, 3), _Equalised(16 * wide, wide), _Equalised(wide, 1, linear=True)]
    return StackDiscriminator([*layers, _BatchSpread(), *tail])
