"""Both networks of a config, and the generator as it is exported."""

from collections.abc import Callable

from torch import Tensor, nn

from logoscope.generator.config import NetworkConfig
from logoscope.generator.dcgan import dcgan_discriminator, dcgan_generator
from logoscope.generator.lite import LiteDiscriminator, LiteGenerator
from logoscope.generator.parts import Discriminator, Generator
from logoscope.generator.sagan import sagan_discriminator, sagan_generator
from logoscope.generator.sampling import CODE_HEAD
from logoscope.generator.stylegan2 import StyleGenerator, style_discriminator


def make_generator(config: NetworkConfig) -> Generator:
    makers: dict[str, Callable[[NetworkConfig], Generator]] = {
        "lite": LiteGenerator,
        "dcgan": dcgan_generator,
        "sagan": sagan_generator,
        "stylegan2": StyleGenerator,
    }
    return makers[config.architecture](config)


def make_discriminator(config: NetworkConfig, pretrained: bool = False) -> Discriminator:
    """`pretrained` loads ImageNet weights, which may be a download, into the frozen part of `lite`."""
    if config.architecture == "lite":
        return LiteDiscriminator(config, pretrained)
    makers = {"dcgan": dcgan_discriminator, "sagan": sagan_discriminator, "stylegan2": style_discriminator}
    return makers[config.architecture](config)


class CodedGenerator(nn.Module):
    """Takes everything as one row, so that every architecture exports with the same input."""

    def __init__(self, generator: Generator) -> None:
        super().__init__()
        self.generator = generator

    def forward(self, code: Tensor) -> Tensor:
        return self.generator(code[:, CODE_HEAD:], code[:, 0], code[0, 1])
