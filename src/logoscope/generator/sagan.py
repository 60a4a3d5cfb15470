"""SAGAN: spectrally normalised convolutions in both networks, and self-attention on the 16×16 maps."""

from itertools import pairwise

from torch import nn
from torch.nn.utils.parametrizations import spectral_norm

from logoscope.generator.config import NetworkConfig
from logoscope.generator.dcgan import StackDiscriminator, StackGenerator
from logoscope.generator.parts import ATTENTION_SIDE, Discriminator, Generator, SelfAttention, widths_by_side


def sagan_generator(config: NetworkConfig) -> Generator:
    widths = widths_by_side(config.channels, config.size // 2)
    layers: list[nn.Module] = []
    inputs = config.latent_size
    for side, outputs in widths.items():
        conv = nn.ConvTranspose2d(inputs, outputs, 4, 2, 1 if layers else 0, bias=False)
        layers += [spectral_norm(conv), nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
        if config.attention and side == ATTENTION_SIDE:
            layers.append(SelfAttention(outputs))
        inputs = outputs
    return StackGenerator(config.latent_size, [*layers, nn.ConvTranspose2d(inputs, 3, 4, 2, 1)])


def sagan_discriminator(config: NetworkConfig) -> Discriminator:
    widths = widths_by_side(config.channels, config.size // 2) | {config.size: 3}
    layers: list[nn.Module] = []
    for larger, side in pairwise(reversed(widths)):
        layers += [spectral_norm(nn.Conv2d(widths[larger], widths[side], 4, 2, 1)), nn.LeakyReLU(0.1, inplace=True)]
        if config.attention and side == ATTENTION_SIDE:
            layers.append(SelfAttention(widths[side]))
    return StackDiscriminator([*layers, spectral_norm(nn.Conv2d(widths[4], 1, 4))])
