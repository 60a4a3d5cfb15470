"""What a search needs from a model, whether that is a gallery or a trained detector."""

from collections.abc import Iterable
from typing import Protocol

from logoscope.core.detections import Detection, Seen
from logoscope.media.photos import Photo


class Spotted(list[Detection]):
    """What `spot` returns where the result is to carry more than the hits."""

    def __init__(self, found: Iterable[Detection], description: object) -> None:
        super().__init__(found)
        self.seen = Seen(description)


def seen_in(found: list[Detection]) -> Seen | None:
    return found.seen if isinstance(found, Spotted) else None


class Spotter(Protocol):
    """Safe to call from several threads at once; each call uses one core."""

    @property
    def brands(self) -> tuple[str, ...]: ...

    @property
    def model_version(self) -> str:
        """Names the weights, for evidence reports."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever the weights or the enrolled logos do."""

    @property
    def decode_side(self) -> int:
        """The `long_side` at which photos need to be decoded."""

    def spot(self, photo: Photo) -> list[Detection]:
        """Everything it sees, however doubtful, best first and without duplicates, in the photo's full-size pixels."""
