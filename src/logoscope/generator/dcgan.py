"""DCGAN+, layer by layer as in the LL-GAN paper's table. A smaller first kernel gives the smaller sizes."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn

from logoscope.generator.config import NetworkConfig
from logoscope.generator.parts import Discriminator, Generator


def _initialise(module: nn.Module) -> None:
    if isinstance(module, nn.Conv2d | nn.ConvTranspose2d):
        nn.init.normal_(module.weight, std=0.02)


class StackGenerator(Generator):
    """Layers that take the latent as a map of one pixel. Truncation shrinks the latent."""

    def __init__(self, latent_size: int, layers: Sequence[nn.Module]) -> None:
        super().__init__()
        self.latent_size = latent_size
        self.layers = nn.Sequential(*layers)

    def forward(self, latents: Tensor, aspects: Tensor, truncation: Tensor | float = 1.0) -> Tensor:
        return self.layers((latents * truncation)[:, :, None, None]).float().tanh()


class StackDiscriminator(Discriminator):
    """Layers from a picture to one logit."""

    def __init__(self, layers: Sequence[nn.Module]) -> None:
        super().__init__()
        self.layers = nn.Sequential(*layers)

    def forward(self, features: Sequence[Tensor], aspects: Tensor) -> list[Tensor]:
        return [self.layers(features[0]).float()]


def dcgan_generator(config: NetworkConfig) -> Generator:
    widths = [config.latent_size, *(config.channels >> halvings for halvings in range(5)), 3]
    kernels, pads = ((config.size - 26) // 32, 4, 4, 4, 2, 2), (0, 0, 1, 1, 1, 1)
    layers: list[nn.Module] = []
    for (inputs, outputs), kernel, pad in zip(pairwise(widths), kernels, pads, strict=True):
        conv = nn.ConvTranspose2d(inputs, outputs, kernel, 2, pad, bias=False)
        layers += [conv, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]
    generator = StackGenerator(config.latent_size, layers[:-2]).apply(_initialise)
    # The first pictures are dark, as the paper's logos are. The discriminator's norms hide a batch's brightness from
    # it, so a generator that starts grey gets no gradient towards a ground and stays grey.
    nn.init.normal_(conv.weight, mean=-4 / conv.in_channels, std=1 / conv.in_channels)
    return generator


def dcgan_discriminator(config: NetworkConfig) -> Discriminator:
    widths = [config.channels >> halvings for halvings in reversed(range(5))]
    layers: list[nn.Module] = [nn.Conv2d(3, widths[0], 4, 2, 1, bias=False), nn.LeakyReLU(0.2, inplace=True)]
    side = config.size // 2
    for inputs, outputs in pairwise(widths):
        conv = nn.Conv2d(inputs, outputs, 3, 2, 1, bias=False)
        layers += [conv, nn.BatchNorm2d(outputs), nn.LeakyReLU(0.2, inplace=True)]
        side = (side + 1) // 2
    return StackDiscriminator([*layers, nn.Flatten(), nn.Linear(widths[-1] * side**2, 1)]).apply(_initialise)
