"""Both networks of a config, and the generator as it is exported."""

from torch import Tensor, nn

from logoscope.generator.config import NetworkConfig
from logoscope.generator.dcgan import dcgan_discriminator, dcgan_generator
from logoscope.generator.lite import LiteDiscriminator, LiteGenerator
from logoscope.generator.parts import Discriminator, Generator
from logoscope.generator.sagan import sagan_discriminator, sagan_generator
from logoscope.generator.sampling import CODE_HEAD
from logoscope.generator.stylegan2 import StyleGenerator, style_discriminator


def make_networks(config: NetworkConfig, pretrained: bool = False) -> tuple[Generator, Discriminator]:
    """`pretrained` loads ImageNet weights, which may be a download, into the frozen part of `lite`."""
    match config.architecture:
        case "lite":
            return LiteGenerator(config), LiteDiscriminator(config, pretrained)
        case "dcgan":
            return dcgan_generator(config), dcgan_discriminator(config)
        case "sagan":
            return sagan_generator(config), sagan_discriminator(config)
        case "stylegan2":
            return StyleGenerator(config), style_discriminator(config)


class CodedGenerator(nn.Module):
    """Takes everything as one row, so that every architecture exports with the same input."""

    def __init__(self, generator: Generator) -> None:
        super().__init__()
        self.generator = generator

    def forward(self, code: Tensor) -> Tensor:
        return self.generator(code[:, CODE_HEAD:], code[:, 0], code[0, 1])
