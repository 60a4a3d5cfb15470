"""What a moment on screen is worth, as a share of an advert of the same length."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields

from logoscope.core.errors import LogoscopeError
from logoscope.exposure.amounts import parse_amount


@dataclass(frozen=True)
class Weights:
    """How much each of four discounts counts, from 0 (not at all) to 1, and where two of them end."""

    size: float = 0.5
    position: float = 0.5
    duration: float = 0.5
    clutter: float = 0.5
    full_size: float = 10.0  # the percentage of the screen from which size is not discounted
    full_seconds: float = 5.0  # the length from which an appearance is not discounted

    def __post_init__(self) -> None:
        for name in ("size", "position", "duration", "clutter"):
            if not 0 <= getattr(self, name) <= 1:
                raise LogoscopeError(f"the weight of {name} lies between 0 and 1, not at {getattr(self, name):g}")
        if not 0 < self.full_size <= 100:
            raise LogoscopeError(f"full_size is a percentage above 0 and up to 100, not {self.full_size:g}")
        if not 0 < self.full_seconds < math.inf:
            raise LogoscopeError(f"full_seconds must be a number above 0, not {self.full_seconds:g}")

    @classmethod
    def of(cls, given: "Weights | Mapping[str, float | str] | None") -> "Weights":
        """The defaults, but for those that are given by name."""
        if isinstance(given, Weights):
            return given
        names = [one.name for one in fields(cls)]
        if unknown := set(given or ()).difference(names):
            raise LogoscopeError(f"there is no weight '{min(unknown)}': choose from {', '.join(names)}")
        return cls(**{name: parse_amount(value, f"the weight {name}") for name, value in (given or {}).items()})

    def prominence(self, screen_share: float, off_centre: float) -> float:
        """`off_centre` runs from 0 in the middle of the screen to 1 in a corner."""
        return min(1.0, 100 * screen_share / self.full_size) ** self.size * (1 - self.position * off_centre)

    def shared(self, prominences: Sequence[float]) -> list[float]:
        """What is left of each for brands that are on screen at once. Together they have at most 1."""
        divisor = max(len(prominences) ** self.clutter, sum(prominences))
        return [prominence / divisor for prominence in prominences]

    def for_length(self, seconds: float) -> float:
        return min(1.0, seconds / self.full_seconds) ** self.duration
