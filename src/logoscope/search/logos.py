"""Everything that may stand for LOGOS."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, cast

from logoscope.core.brands import brand_name
from logoscope.core.choices import choose
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.errors import LogoscopeError, UnreadableFileError, WrongTypeError
from logoscope.core.urls import Location
from logoscope.media.artwork import read_artwork
from logoscope.media.remote import LocalCopies
from logoscope.recognition.gallery import Gallery, Reference
from logoscope.recognition.networks import shipped_networks
from logoscope.recognition.plans import PLANS
from logoscope.runtime.device import Device
from logoscope.search.in_memory import PICTURE_KINDS, Picture, as_file, content_of, is_picture, one_or_many
from logoscope.search.open_set import GallerySpotter
from logoscope.search.spotter import Spotter
from logoscope.search.trained import TrainedSpotter, is_trained_model

Logo: TypeAlias = Location | Picture | Reference | Gallery
Artwork: TypeAlias = Logo | Iterable[Logo] | Mapping[str, Logo | Iterable[Logo]]
Logos: TypeAlias = Artwork | Spotter
Names: TypeAlias = str | Iterable[str | tuple[str, str]] | Mapping[str, str | Iterable[str]]


def refuse_effort(effort: str, reason: str) -> None:
    """For a source of detections that has no choice of effort."""
    if choose(Effort, effort) != DEFAULT_EFFORT:
        raise LogoscopeError(f"{reason}; the effort '{effort}' is for logo files and galleries")


def _reference(picture: Picture, brand: str) -> Reference:
    try:
        return Reference(brand, read_artwork(as_file(content_of(picture))))
    except UnreadableFileError as error:
        raise UnreadableFileError(f"the logo of {brand}", error.cause) from error


def _enrolled(logo: Any, brand: str | None, number: int) -> Gallery:
    """Without `brand`, a file's stem names it, and else its `number`."""
    if is_picture(logo):
        name = getattr(logo, "filename", None) or getattr(logo, "name", None)
        logo = _reference(logo, brand or (Path(name).stem if isinstance(name, str) else "") or f"#{number}")
    if isinstance(logo, Reference):
        logo = Gallery().extended([logo])
    elif isinstance(logo, str | PathLike):
        with LocalCopies() as copies:
            if is_trained_model(path := copies.path(logo)):
                raise LogoscopeError(
                    f"{path} is a trained model, which can't be joined with logos or given a brand or a name"
                )
            logo = Gallery.from_logos(path)
    elif not isinstance(logo, Gallery):
        raise WrongTypeError(
            f"a logo is a path, a Gallery, {PICTURE_KINDS}; several are a list, or a dict by brand. This is of the type"
            f" {type(logo).__name__}"
        )
    return logo if brand is None else logo.renamed(brand)


def _with_names(gallery: Gallery, names: Names) -> Gallery:
    for given in names.items() if isinstance(names, Mapping) else one_or_many(names):
        brand, own = given if isinstance(given, tuple) else (None, given)
        for name in one_or_many(own):
            gallery = gallery.named(name, brand)
    return gallery


def open_gallery(logos: Artwork, names: Names = ()) -> Gallery:
    """From one logo, a list of them, or a dict of each brand's; and names, by themselves or in a dict by brand."""
    named: list[tuple[Any, str | None]] = []
    if isinstance(logos, Mapping):
        for brand, own in logos.items():
            if not (each := one_or_many(own)):
                raise LogoscopeError(f"the brand {brand} has no logo")
            named += ((logo, brand_name(brand)) for logo in each)
    else:
        named += ((logo, None) for logo in one_or_many(logos))
    parts = [_enrolled(*pair, number) for number, pair in enumerate(named, 1)]
    return _with_names(parts[0] if len(parts) == 1 else Gallery().merged(*parts), names)


def _verifies(effort: Effort) -> bool:
    return any(plan.verified for plan in PLANS[effort])


def _new_spotter(gallery: Gallery, effort: Effort, device: Device) -> Spotter:
    if device == Device.CPU:
        gallery.networks.prepare()
    spotter = GallerySpotter(gallery, effort, device=device)
    if _verifies(effort):
        gallery.portrayed()
    return spotter


@lru_cache(maxsize=3)
def _spotter_of(gallery: Gallery, effort: Effort, device: Device) -> Spotter:
    """A program that asks about one picture after another pays once for setting up the comparison."""
    return _new_spotter(gallery, effort, device)


def open_spotter(logos: Logos, effort: str = DEFAULT_EFFORT, device: str = Device.CPU) -> Spotter:
    """From what `open_gallery` takes, or from a training output by its path or URL."""
    effort, device = choose(Effort, effort), choose(Device, device)
    if isinstance(logos, Gallery):
        return _spotter_of(logos, effort, device)
    if hasattr(logos, "spot"):
        refuse_effort(effort, "a spotter that is already open has one speed")
        if getattr(logos, "device", Device.CPU) != device:
            raise LogoscopeError(f"this spotter was not opened on the device '{device}'")
        return cast(Spotter, logos)
    if not isinstance(logos, str | PathLike):
        return _new_spotter(open_gallery(logos), effort, device)
    with LocalCopies() as copies:
        if is_trained_model(path := copies.path(logos)):
            refuse_effort(effort, "a trained model has one speed")
            return TrainedSpotter(path, device)
        if _verifies(effort):
            shipped_networks().prepare("verifier")
        return _new_spotter(Gallery.from_logos(path), effort, device)
