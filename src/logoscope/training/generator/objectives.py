"""The two updates of a GAN's step: the discriminator's and then, on the same fakes, the generator's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize

from logoscope.generator.augment import augment
from logoscope.generator.config import GanConfig
from logoscope.generator.parts import Discriminator, Generator
from logoscope.generator.style import StyleLoss
from logoscope.generator.stylegan2 import StyleGenerator
from logoscope.training.generator.data import LogoBatch
from logoscope.training.loop import Phase

PENALTY_EVERY = 16  # steps; StyleGAN2's regularisers are costly and need not run more often
_ENOUGH_VARIETY = 0.9

Losses = dict[str, Tensor]


def _mean(verdicts: Iterable[Tensor]) -> Tensor:
    """Every head counts the same, however many patches it judges."""
    return torch.stack([values.mean() for values in verdicts]).mean()


def discriminator_loss(kind: str, real_logits: Sequence[Tensor], fake_logits: Sequence[Tensor]) -> Tensor:
    margins = [*real_logits, *(-logits for logits in fake_logits)]
    return 2 * _mean((1 - margin).relu() if kind == "hinge" else functional.softplus(-margin) for margin in margins)


def generator_loss(kind: str, fake_logits: Sequence[Tensor]) -> Tensor:
    return _mean(-logits if kind == "hinge" else functional.softplus(-logits) for logits in fake_logits)


def variety(fake: Tensor, real: Tensor) -> Tensor:
    """How far a fake is from the nearest other fake, over the same for as many real pictures."""

    def spacing(pictures: Tensor) -> Tensor:
        thumbnails = functional.avg_pool2d(pictures, 4).flatten(1)
        squares = (thumbnails[:, None] - thumbnails).square().mean(2)
        return (squares.fill_diagonal_(torch.inf).amin(1) + 1e-10).sqrt().mean()

    return spacing(fake) / spacing(real).clamp(min=0.01)


def _trainable(network: nn.Module) -> nn.ParameterList:
    return nn.ParameterList(parameter for parameter in network.parameters() if parameter.requires_grad)


@contextmanager
def frozen(network: nn.Module) -> Iterator[None]:
    parameters = _trainable(network).requires_grad_(False)
    try:
        yield
    finally:
        parameters.requires_grad_(True)


class Objective(nn.Module):
    """Holds only the parameters that its phase updates, so that several processes share just those gradients."""

    def __init__(self, network: nn.Module, losses: Callable[[Any], Losses]) -> None:
        super().__init__()
        self.updated, self.losses = _trainable(network), losses

    def forward(self, batch: Any) -> Losses:
        with parametrize.cached():
            return self.losses(batch)


class Contest:
    """The fakes and their frozen features are made once a step, which saves a third of the work."""

    _fake: Tensor
    _fake_features: list[Tensor]

    def __init__(
        self, generator: Generator, discriminator: Discriminator, config: GanConfig, style: StyleLoss | None = None
    ) -> None:
        self.generator, self.discriminator, self.config, self.style = generator, discriminator, config, style
        self._steps = 0

    def phases(self) -> list[Phase]:
        config = self.config
        return [
            self._phase(self.discriminator, self._discriminator_losses, config.discriminator_rate),
            self._phase(self.generator, self._generator_losses, config.generator_rate),
        ]

    def _phase(self, network: nn.Module, losses: Callable[[LogoBatch], Losses], rate: float) -> Phase:
        objective, config = Objective(network, losses), self.config
        adam = torch.optim.Adam(objective.updated, rate, config.betas, weight_decay=config.weight_decay, fused=True)
        return Phase(objective, adam)

    def _features(self, pictures: Tensor) -> list[Tensor]:
        return self.discriminator.features(augment(pictures, self.config.augment))

    @property
    def _penalties_due(self) -> bool:
        return self._steps % PENALTY_EVERY == 1

    def _discriminator_losses(self, batch: LogoBatch) -> Losses:
        self._steps += 1
        latents = torch.randn(len(batch.pictures), self.generator.latent_size, device=batch.pictures.device)
        self._fake = self.generator(latents, batch.aspects)
        self._fake_features = self._features(self._fake)
        penalised = self._penalties_due and self.config.gradient_penalty > 0
        real = batch.pictures.detach().requires_grad_(penalised)
        real_logits = self.discriminator(self._features(real), batch.aspects)
        fake_logits = self.discriminator([maps.detach() for maps in self._fake_features], batch.aspects)
        losses = {"discriminator": discriminator_loss(self.config.loss, real_logits, fake_logits)}
        if penalised:
            (slope,) = torch.autograd.grad(_mean(real_logits) * len(real), real, create_graph=True)
            losses["r1"] = slope.square().sum((1, 2, 3)).mean() * self.config.gradient_penalty / 2 * PENALTY_EVERY
        return losses

    def _generator_losses(self, batch: LogoBatch) -> Losses:
        with frozen(self.discriminator):
            logits = self.discriminator(self._fake_features, batch.aspects)
        losses = {"generator": generator_loss(self.config.loss, logits)}
        if self.config.variety_weight:
            shortfall = (_ENOUGH_VARIETY - variety(self._fake, batch.pictures)).relu()
            losses["sameness"] = shortfall * self.config.variety_weight
        if self.style:
            losses |= self.style.to(self._fake.device)(batch.pictures, self._fake, batch.boxes_xyxy)
        if self._penalties_due and self.config.path_penalty and isinstance(self.generator, StyleGenerator):
            penalty = self.generator.path_penalty(len(self._fake) // 2)
            losses["path"] = penalty * self.config.path_penalty * PENALTY_EVERY
        return losses
