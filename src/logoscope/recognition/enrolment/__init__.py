"""What the networks make of a reference: its forms, their vectors, its lettering, and what is wrong with it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

from logoscope.core.arrays import Floats, Indices

VERSION = 2  # Raise it with any change to enrolment: saved galleries are then enrolled again from their pictures.
# Degrees anticlockwise, and whether mirrored: symbols on the left and right of a shoe or a car face opposite ways.
POSES = (
    *((angle, False) for angle in (0, -30, 30, -60, 60, -90, 90, 180)),
    *((angle, True) for angle in (0, -30, 30)),
)


class Form(IntEnum):
    WHOLE = 0
    NAME = 1
    SYMBOL = 2


class Inscription(NamedTuple):
    """A line of lettering in a reference."""

    text: str
    clarity: float
    height: float  # as a share of the tallest line's
    box: tuple[float, float, float, float]  # in fractions of the logo


@dataclass(frozen=True)
class Appearance:
    """A view is one form of the logo in one pose."""

    views: Floats  # the embedder's vectors
    forms: Indices  # for each view
    poses: Indices  # for each view, into `POSES`
    log_aspects: Floats  # for each view
    portrayal: Floats | Callable[[], Floats]  # `portraits`, or what makes them
    inscriptions: tuple[Inscription, ...] = ()  # from the top down
    faults: tuple[str, ...] = ()  # that could not be mended, in words for the user

    @property
    def portraits(self) -> Floats:
        """The verifier's vectors, of upright forms."""
        return self.portrayal() if callable(self.portrayal) else self.portrayal

    @property
    def is_lettered(self) -> bool:
        """Whether it has lettering that the reader can read."""
        return any(line.clarity > 0.6 and len(line.text) > 2 for line in self.inscriptions)

    @property
    def has_parts(self) -> bool:
        return bool((self.forms != Form.WHOLE).any())
