"""The critic's update and then, on the same fakes, the network's."""

import torch
from torch import Tensor
from torch.nn import functional

from logoscope.generator.lite import FrozenFeatures
from logoscope.generator.named.card import NOISE_MAPS
from logoscope.generator.named.network import Critic, Wear, dilated, smoothed, worn
from logoscope.generator.style import gram
from logoscope.training.generator.named.data import Windows
from logoscope.training.generator.objectives import Losses, Objective, discriminator_loss, frozen, generator_loss
from logoscope.training.loop import Phase

_CRITIC_RATE, _WEAR_RATE = 8e-4, 5e-4
_BETAS = 0.3, 0.99
_GRAM, _SKELETON, _CHANGE, _BENDING = 1.0, 10.0, 0.6, 3.0  # weights
_CLEAR = 0.6  # cells that must stay between a skeleton and the outline


def _ridges(distances: Tensor) -> Tensor:
    """The middle lines of the positive parts."""
    return (distances > 0.2) & (distances > dilated(distances) - 0.45)


def skeleton_loss(before: Tensor, after: Tensor) -> Tensor:
    """Strokes must not break, and the gaps in and between letters must not fill."""
    both, changed = torch.cat([before, -before], 1), torch.cat([after, -after], 1)
    ridges = _ridges(both) & (both < 5)
    return ((both.clamp(max=_CLEAR) - changed).relu() * ridges).sum() / ridges.sum().clamp(min=1)


def gram_loss(real: Tensor, fake: Tensor) -> Tensor:
    """LL-GAN's loss with the window as the region, relative to the real matrices' size so that it needs no tuning."""
    wanted, got = gram(real).float(), gram(fake).float()
    return (wanted - got).square().mean() / wanted.square().mean().clamp(min=1e-6)


class Contest:
    _real: list[Tensor]
    _fake: list[Tensor]
    _change: tuple[Tensor, Tensor]

    def __init__(self, wear: Wear, critic: Critic, features: FrozenFeatures) -> None:
        self.wear, self.critic, self.features = wear, critic, features

    def phases(self, rate_factor: float) -> list[Phase]:
        parts = (self.critic, self._critic_losses, _CRITIC_RATE), (self.wear, self._wear_losses, _WEAR_RATE)
        return [
            Phase(
                Objective(network, losses),
                torch.optim.Adam(network.parameters(), rate * rate_factor, _BETAS, fused=True),
            )
            for network, losses, rate in parts
        ]

    def _seen(self, distances: Tensor) -> list[Tensor]:
        """Both sides are cut, thickened at random and blurred alike, so that an edge's softness tells nothing."""
        bolder = torch.rand_like(distances[:, :, :1, :1]) * 0.4 - 0.2
        ink = smoothed(((distances + bolder) * 2.5).tanh())
        fine, *coarse = self.features(ink)
        pixels = functional.pixel_unshuffle(ink, 4).to(fine.dtype, memory_format=torch.channels_last)
        return [torch.cat([fine, pixels], 1), *coarse]

    def _critic_losses(self, batch: Windows) -> Losses:
        count, _, rows, columns = batch.drawn.shape
        noise = torch.randn(count, NOISE_MAPS, rows // 2, columns // 2, device=batch.drawn.device)
        self._change = self.wear(batch.drawn, noise, batch.textures)
        self._real, self._fake = self._seen(batch.real), self._seen(worn(batch.drawn, *self._change))
        both = [torch.cat([real, fake.detach()]) for real, fake in zip(self._real, self._fake, strict=True)]
        verdicts = self.critic(both, batch.textures.repeat(2, 1))
        real, fake = [logits[:count] for logits in verdicts], [logits[count:] for logits in verdicts]
        return {"critic": discriminator_loss("hinge", real, fake)}

    def _wear_losses(self, batch: Windows) -> Losses:
        push, growth = self._change
        with frozen(self.critic):
            verdicts = self.critic(self._fake, batch.textures)
        return {
            "wear": generator_loss("logistic", verdicts),
            "gram": _GRAM * sum(map(gram_loss, self._real[:2], self._fake[:2]), torch.zeros((), device=push.device)),
            "skeleton": _SKELETON * skeleton_loss(batch.drawn, batch.drawn + growth),
            "change": _CHANGE * (growth.abs().mean() + 0.3 * push.square().mean()),
            "bending": _BENDING * (push.diff(dim=2).square().mean() + push.diff(dim=3).square().mean()),
        }
