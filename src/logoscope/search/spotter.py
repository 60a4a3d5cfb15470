"""What a search needs from a model, whether that is a gallery or a trained detector."""

from typing import Protocol

from logoscope.core.detections import Detection
from logoscope.media.photos import Photo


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
