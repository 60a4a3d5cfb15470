"""What sets one lettering apart from another, besides its font."""

from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats


class Traits(NamedTuple):
    """All are 0 for plain type. The first six run from −1 to 1, and the others from 0 to 1."""

    width: float = 0
    spacing: float = 0
    slant: float = 0
    arch: float = 0  # The middle rises.
    bridge: float = 0  # The lower edge drops towards the ends.
    crown: float = 0  # The upper edge rises towards the ends.
    initials: float = 0  # larger first letters
    bounce: float = 0  # letters of uneven size and tilt
    fangs: float = 0  # stems drawn down to a point
    horns: float = 0  # stems drawn up to a point
    wings: float = 0  # blades from the first and the last letter
    barbs: float = 0  # a thorn on each corner
    thicket: float = 0  # thin roots and shoots
    # These are on from 0.5.
    capitals: float = 0
    stacked: float = 0  # Words go on two lines.
    mirrored: float = 0
    outlined: float = 0
    bevelled: float = 0


COUNT = len(Traits._fields)
SIGNED, THORNS, SWITCHES = slice(0, 6), slice(8, 13), slice(13, COUNT)
LOWEST = np.where(np.arange(COUNT) < SIGNED.stop, -1.0, 0.0)

_HOW_OFTEN = Traits(1, 1, 0.25, 0.3, 0.4, 0.3, 0.45, 0.25, 0.6, 0.5, 0.45, 0.55, 0.4, 0.6, 0.4, 0.4, 0.12, 0.08)


def any_traits(rng: np.random.Generator) -> Traits:
    """From the whole range, plain type included."""
    values = rng.uniform(LOWEST, 1)
    values[SWITCHES] = 1
    values[THORNS] *= rng.random() < 0.7
    return Traits(*(values * (rng.random(COUNT) < _HOW_OFTEN)).tolist())


class Dice:
    """Chance that is read from a latent, so that near latents give near logos. Each purpose has its own numbers."""

    SIZE = 509

    def __init__(self, latent: Floats) -> None:
        self._values = np.tanh(latent[: self.SIZE] * 0.85)  # about uniform

    def __call__(self, purpose: str, count: int = 1) -> Floats:
        """From −1 to 1."""
        start = int.from_bytes(purpose.encode())
        return self._values[(start % self.SIZE + np.arange(count) * (1 + start % 97)) % self.SIZE]

    def one(self, purpose: str) -> float:
        return float(self(purpose)[0])

    def index(self, purpose: str, count: int) -> int:
        return min(int((self.one(purpose) + 1) / 2 * count), count - 1)
