"""A GAN's networks as one state: their running average, what a run publishes, and starting another from that."""

import copy
from collections.abc import Iterable
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.utils import parametrize

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.generator.card import ONNX, TRAINABLE, GeneratorCard
from logoscope.generator.config import GanConfig
from logoscope.generator.networks import CodedGenerator, make_discriminator, make_generator
from logoscope.generator.parts import Generator
from logoscope.generator.sampling import CODE_HEAD
from logoscope.training.checkpoint import load_tensors, save_tensors, section
from logoscope.training.export import export_onnx
from logoscope.training.loop import Status

_AVERAGE_EVERY = 4  # steps
_AVERAGED_SHARE = 0.05  # The half-life is at most this share of the pictures so far.


@torch.no_grad()
def follow(average: nn.Module, network: nn.Module, half_life: float, status: Status) -> None:
    """Keep a running average of a network's weights. `half_life` is in steps."""
    if status.step % _AVERAGE_EVERY and status.share < 1:
        return
    half_life = min(half_life, _AVERAGED_SHARE * status.step)
    for mean, value in zip(average.state_dict().values(), network.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(value, 1 - 0.5 ** (_AVERAGE_EVERY / half_life))


class GanState(nn.Module):
    def __init__(self, config: GanConfig, pretrained: bool = False) -> None:
        super().__init__()
        self.config = config
        self.generator = make_generator(config.network)
        self.discriminator = make_discriminator(config.network, pretrained)
        self.to(memory_format=torch.channels_last)
        self.average = copy.deepcopy(self.generator).requires_grad_(False) if config.average_pictures else None

    def advance(self, status: Status) -> None:
        if self.average is not None:
            follow(self.average, self.generator, self.config.average_pictures / self.config.batch_size, status)

    @torch.no_grad()
    def finished_generator(self, aspect_batches: Iterable[Tensor]) -> Generator:
        """A copy on the CPU, to sample from. Its norms are measured anew: averaged weights have other statistics."""
        generator = make_generator(self.config.network)  # A deep copy would share its spectral norms' classes.
        generator.load_state_dict((self.average or self.generator).state_dict())
        if norms := [module for module in generator.modules() if isinstance(module, nn.BatchNorm2d)]:
            for norm in norms:
                norm.reset_running_stats()
                norm.momentum = None
            rng = torch.Generator().manual_seed(0)
            for aspects in aspect_batches:
                generator(torch.randn(len(aspects), generator.latent_size, generator=rng), aspects)
        return generator.eval()

    def publish(self, generator: Generator, card: GeneratorCard, out: Path) -> None:
        """Write what sampling needs, and what another training starts from. `generator` is a finished one."""
        tensors = nn.ModuleDict({"generator": generator, "discriminator": self.discriminator}).state_dict()
        save_tensors(out / TRAINABLE, tensors, {"gan": self.config.network.model_dump()}, half=True)
        for layer in list(filter(parametrize.is_parametrized, generator.modules())):  # Spectral norms don't export.
            parametrize.remove_parametrizations(layer, "weight")
        code = torch.ones(1, CODE_HEAD + generator.latent_size)
        export_onnx(CodedGenerator(generator), {"code": code}, ["picture"], {}, out / ONNX)
        card.save(out)

    def start_from(self, folder: Path) -> None:
        """Take both networks from what another run published."""
        tensors, facts = load_tensors(folder / TRAINABLE)
        if "gan" not in facts:
            raise UnreadableFileError(folder / TRAINABLE, "it holds no generator")
        own = self.config.network.model_dump()
        if changed := [f"{key} {value}" for key, value in facts["gan"].items() if own.get(key) != value]:
            raise LogoscopeError(f"{folder} holds other networks ({', '.join(changed)}); use the preset that made it")
        self.discriminator.load_state_dict(section(tensors, "discriminator."))
        for generator in filter(None, (self.generator, self.average)):
            generator.load_state_dict(section(tensors, "generator."))
