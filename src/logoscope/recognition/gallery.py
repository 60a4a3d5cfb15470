"""The logos to look for."""

import hashlib
import io
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from logoscope.core.arrays import Pixels
from logoscope.core.brands import brand_name
from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.media.artwork import read_artwork
from logoscope.media.crops import shrink
from logoscope.media.discovery import logo_files
from logoscope.recognition import enrolment, gallery_file
from logoscope.recognition.enrolment import Appearance
from logoscope.recognition.enrolment.study import study_logo, study_mistake
from logoscope.recognition.enrolment.words import Word, brand_words, name_tokens
from logoscope.recognition.gallery_file import Contents, Picture, is_gallery_file
from logoscope.recognition.networks import Networks, shipped_networks
from logoscope.recognition.spelling import in_other_script, spelt


@dataclass(frozen=True)
class Reference:
    """An RGB or RGBA picture of a brand's logo; or, as a `counter` example, of something that is mistaken for it."""

    brand: str
    pixels: Pixels
    counter: bool = False


@dataclass(frozen=True)
class Entry:
    """An enrolled reference. Its picture is kept, so that other weights can enrol it again."""

    brand: str
    counter: bool
    png: bytes
    appearance: Appearance

    @cached_property
    def id(self) -> str:
        """The same for the same picture with the same meaning."""
        return hashlib.sha256(ascii((self.brand, self.counter)).encode() + self.png).hexdigest()[:16]


def _study(rgba: Pixels, counter: bool, networks: Networks) -> Appearance:
    return (study_mistake if counter else study_logo)(rgba, networks)


def _enrol(reference: Reference, networks: Networks) -> Entry:
    brand, rgba = brand_name(reference.brand), reference.pixels
    if rgba.dtype != np.uint8 or rgba.ndim != 3 or rgba.shape[2] not in (3, 4) or not rgba.size:
        raise LogoscopeError(f"the reference for {brand} is not an RGB or RGBA array of bytes")
    if rgba.shape[2] == 3:
        rgba = cv2.cvtColor(np.ascontiguousarray(rgba), cv2.COLOR_RGB2RGBA)
    rgba = shrink(rgba, gallery_file.MAX_SIDE)
    png = io.BytesIO()
    Image.fromarray(rgba).save(png, "PNG", compress_level=1)
    return Entry(brand, reference.counter, png.getvalue(), _study(rgba, reference.counter, networks))


def _stamp(networks: Networks) -> str:
    return f"{networks.digest}-{enrolment.VERSION}"


class Gallery:
    """Brands, their references, and any names given for them. It never changes: editing it gives a new one."""

    def __init__(
        self,
        entries: Iterable[Entry] = (),
        networks: Networks | None = None,
        names: Mapping[str, tuple[str, ...]] | None = None,
    ) -> None:
        self.entries, self.names = tuple(entries), dict(names or {})
        self.networks = networks or shipped_networks()

    @cached_property
    def brands(self) -> tuple[str, ...]:
        return tuple(sorted({entry.brand for entry in self.entries if not entry.counter} | self.names.keys()))

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same references and names, in any order."""
        keys = [entry.id for entry in self.entries] + [ascii((brand, sorted(own))) for brand, own in self.names.items()]
        return hashlib.sha256("".join(sorted(keys)).encode()).hexdigest()[:16]

    def appearances(self, counter: bool = False) -> list[list[Appearance]]:
        """For each of `brands`: those of its references, or of its counter-examples."""
        by_brand: dict[str, list[Appearance]] = {brand: [] for brand in self.brands}
        for entry in self.entries:
            if entry.counter == counter and entry.brand in by_brand:
                by_brand[entry.brand].append(entry.appearance)
        return list(by_brand.values())

    def portrayed(self) -> "Gallery":
        """With the verifier's vectors made now, on all cores, and not when they are first needed."""
        appearances = (entry.appearance for entry in self.entries)
        list(ordered_map(lambda one: one.portraits, (one for one in appearances if callable(one.portrayal))))
        return self

    @cached_property
    def words(self) -> dict[str, list[Word]]:
        """For each of `brands`, what the reader looks for."""
        return {
            brand: brand_words(brand, self.names.get(brand, ()), [one.inscriptions for one in own])
            for brand, own in zip(self.brands, self.appearances(), strict=True)
        }

    @cached_property
    def notes(self) -> list[tuple[str, str]]:
        """What enrolment could not mend: a brand, and a sentence for the user."""
        notes = []
        for brand, own in zip(self.brands, self.appearances(), strict=True):
            notes += [(brand, f"reference {at}: {fault}") for at, one in enumerate(own, 1) for fault in one.faults]
            foreign = any(map(in_other_script, (brand, *self.names.get(brand, ()))))
            if foreign and not any(word.share for word in self.words[brand]):
                notes.append((brand, "the reader knows only Latin letters and digits, so it is found by shape alone"))
        return notes

    @classmethod
    def from_logos(cls, logos: str | PathLike[str], networks: Networks | None = None) -> "Gallery":
        """From a logo file, a folder of them (file stem or sub-folder name = brand) or a saved gallery."""
        path, used = Path(logos), networks or shipped_networks()
        if is_gallery_file(path):
            return cls.load(path, used)
        files = [(brand, file) for brand, own in logo_files(path).items() for file in own]
        used.prepare()
        return cls(ordered_map(lambda named: _enrol(Reference(named[0], read_artwork(named[1])), used), files), used)

    def extended(self, references: Iterable[Reference]) -> "Gallery":
        """With these references too."""
        return self.merged(Gallery(ordered_map(lambda new: _enrol(new, self.networks), references), self.networks))

    def named(self, name: str, brand: str | None = None) -> "Gallery":
        """With `name` as a word that spells `brand`. Without `brand`, that is the one of this name, or a new one."""
        name = brand_name(name)
        same = (known for known in self.brands if "".join(name_tokens(known)) == spelt(name).replace(" ", "") != "")
        brand = next(same, name) if brand is None else brand_name(brand)
        if len(spelt(name).replace(" ", "")) < 2 and brand not in self.brands:
            raise LogoscopeError(f"'{name}' needs a logo file: a name alone needs two Latin letters or digits, or more")
        return self.merged(Gallery((), self.networks, {brand: (name,)}))

    def merged(self, *others: "Gallery") -> "Gallery":
        """All the galleries' references and names; one that is in several counts once."""
        entries, names = {entry.id: entry for one in (self, *others) for entry in one.entries}, dict(self.names)
        for brand, own in (pair for other in others for pair in other.names.items()):
            names[brand] = tuple(dict.fromkeys(names.get(brand, ()) + own))
        return Gallery(entries.values(), self.networks, names)

    def without(self, unwanted: Iterable[Entry] = (), names_of: Iterable[str] = ()) -> "Gallery":
        """Less these references, and less the names given for these brands."""
        ids, brands = {entry.id for entry in unwanted}, set(names_of)
        names = {brand: own for brand, own in self.names.items() if brand not in brands}
        return Gallery((entry for entry in self.entries if entry.id not in ids), self.networks, names)

    def entries_of(self, brand: str) -> tuple[Entry, ...]:
        """A brand's references and counter-examples."""
        return tuple(entry for entry in self.entries if entry.brand == brand)

    def renamed(self, name: str, brand: str | None = None) -> "Gallery":
        """With `brand`, or else every brand, called `name`. Taking another brand's name joins the two."""
        name, own = brand_name(name), self.entries if brand is None else self.entries_of(brand)
        named = [known for known in self.names if brand in (None, known)]
        names = {name: tuple(given for known in named for given in self.names[known])} if named else {}
        return self.without(own, named).merged(Gallery((replace(one, brand=name) for one in own), self.networks, names))

    def save(self, path: str | PathLike[str]) -> None:
        """Write it as one file, which `load` and every command that takes logos can open."""
        pictures = [Picture(entry.brand, entry.counter, entry.png) for entry in self.entries]
        contents = Contents(pictures, self.names, [entry.appearance for entry in self.portrayed().entries])
        gallery_file.write_gallery(Path(path), contents, _stamp(self.networks))

    @classmethod
    def load(cls, path: str | PathLike[str], networks: Networks | None = None) -> "Gallery":
        """Open a saved gallery. One that was saved with other weights is enrolled again from its pictures."""
        used = networks or shipped_networks()
        pictures, names, appearances = gallery_file.read_gallery(Path(path), _stamp(used))

        def again(picture: Picture) -> Appearance:
            with gallery_file.reporting_damage(Path(path)):
                rgba = gallery_file.picture_pixels(picture.png)
            return _study(rgba, picture.counter, used)

        pairs = zip(pictures, ordered_map(again, pictures) if appearances is None else appearances, strict=True)
        return cls((Entry(*picture, appearance) for picture, appearance in pairs), used, names)
