"""Everything that may stand for LOGOS."""

from os import PathLike
from typing import TypeAlias

from logoscope.core.choices import choose
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.errors import LogoscopeError
from logoscope.media.remote import LocalCopies
from logoscope.recognition.gallery import Gallery
from logoscope.runtime.device import Device
from logoscope.search.open_set import GallerySpotter
from logoscope.search.spotter import Spotter
from logoscope.search.trained import TrainedSpotter, is_trained_model

Logos: TypeAlias = str | PathLike[str] | Gallery | Spotter


def refuse_effort(effort: str, reason: str) -> None:
    """For a source of detections that has no choice of effort."""
    if choose(Effort, effort) != DEFAULT_EFFORT:
        raise LogoscopeError(f"{reason}; the effort '{effort}' is for logo files and galleries")


def open_spotter(logos: Logos, effort: str = DEFAULT_EFFORT, device: str = Device.CPU) -> Spotter:
    """From a logo file, a folder of them, a gallery or its file, or a training output; each by its path or URL."""
    effort, device = choose(Effort, effort), choose(Device, device)
    if isinstance(logos, Gallery):
        return GallerySpotter(logos, effort, device=device)
    if not isinstance(logos, str | PathLike):
        refuse_effort(effort, "a spotter that is already open has one speed")
        if getattr(logos, "device", Device.CPU) != device:
            raise LogoscopeError(f"this spotter was not opened on the device '{device}'")
        return logos
    with LocalCopies() as copies:
        if is_trained_model(path := copies.path(logos)):
            refuse_effort(effort, "a trained model has one speed")
            return TrainedSpotter(path, device)
        return GallerySpotter(Gallery.from_logos(path), effort, device=device)
