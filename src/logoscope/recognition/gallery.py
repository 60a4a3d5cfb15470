"""The logos to look for."""

import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from PIL import Image

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.brands import brand_name
from logoscope.core.errors import LogoscopeError, UnreadableFileError, refuse_newer
from logoscope.core.files import atomic_path
from logoscope.core.json_text import parse_json
from logoscope.core.parallel import ordered_map
from logoscope.media.artwork import read_artwork
from logoscope.media.crops import shrink
from logoscope.media.discovery import logo_files
from logoscope.recognition.embedder import Embedder, shipped_embedder
from logoscope.recognition.renderings import RENDERINGS_VERSION, embed_reference

FORMAT_VERSION = 1
_INDEX = "gallery.json"
_EMBEDDINGS = "embeddings.npy"
_MAX_SIDE = 1024
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"  # The width and the height follow.
_MAX_BYTES = 4 * 2**30


@dataclass(frozen=True)
class Reference:
    """An RGB or RGBA picture of a brand's logo; or, as a `counter` example, of something that is mistaken for it."""

    brand: str
    pixels: Pixels
    counter: bool = False


@dataclass(frozen=True)
class Entry:
    """An enrolled reference. Its picture is kept, so that other weights can embed it again."""

    brand: str
    counter: bool
    png: bytes
    embeddings: Floats  # one row a view

    @cached_property
    def id(self) -> str:
        """The same for the same picture with the same meaning."""
        return hashlib.sha256(ascii((self.brand, self.counter)).encode() + self.png).hexdigest()[:16]


def _decode(png: bytes) -> Pixels:
    return np.asarray(Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA"))


def _stored_reference(item: Any, archive: zipfile.ZipFile) -> tuple[str, bool, bytes]:
    """Checked before any pixel is decoded. Raises a `ValueError`."""
    brand, counter, png = item["brand"], item["counter"], archive.read(item["file"])
    if not (isinstance(brand, str) and brand and isinstance(counter, bool) and png.startswith(_PNG_START)):
        raise ValueError("a reference needs a brand and a PNG picture")
    width, height = (int.from_bytes(png[start : start + 4]) for start in (16, 20))
    if max(width, height) > _MAX_SIDE:
        raise ValueError(f"a picture of {brand} has {width:,} × {height:,} pixels; the limit is {_MAX_SIDE:,} a side")
    return brand, counter, png


def _enrol(reference: Reference, embedder: Embedder) -> Entry:
    brand, rgba = brand_name(reference.brand), reference.pixels
    if rgba.dtype != np.uint8 or rgba.ndim != 3 or rgba.shape[2] not in (3, 4) or not rgba.size:
        raise LogoscopeError(f"the reference for {brand} is not an RGB or RGBA array of bytes")
    if rgba.shape[2] == 3:
        rgba = cv2.cvtColor(np.ascontiguousarray(rgba), cv2.COLOR_RGB2RGBA)
    rgba = shrink(rgba, _MAX_SIDE)
    png = io.BytesIO()
    Image.fromarray(rgba).save(png, "PNG", compress_level=1)
    return Entry(brand, reference.counter, png.getvalue(), embed_reference(rgba, embedder))


def _stamp(embedder: Embedder) -> str:
    return f"{embedder.digest}-{RENDERINGS_VERSION}"


def is_gallery_file(path: Path) -> bool:
    """By its first bytes, so that one that is cut short is reported as a damaged gallery."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


class Gallery:
    """Brands and their references. It never changes: editing it gives a new one."""

    def __init__(self, entries: Iterable[Entry] = (), embedder: Embedder | None = None) -> None:
        self.entries = tuple(entries)
        self.embedder = embedder or shipped_embedder()

    @cached_property
    def brands(self) -> tuple[str, ...]:
        return tuple(sorted({entry.brand for entry in self.entries if not entry.counter}))

    @cached_property
    def fingerprint(self) -> str:
        """The same for the same references, in any order."""
        keys = sorted(ascii((entry.brand, entry.counter, hashlib.sha256(entry.png).digest())) for entry in self.entries)
        return hashlib.sha256("".join(keys).encode()).hexdigest()[:16]

    @classmethod
    def from_logos(cls, logos: str | PathLike[str], embedder: Embedder | None = None) -> "Gallery":
        """From a logo file, a folder of them (file stem or sub-folder name = brand) or a saved gallery."""
        path = Path(logos)
        if is_gallery_file(path):
            return cls.load(path, embedder)
        network = embedder or shipped_embedder()

        def enrol(named: tuple[str, Path]) -> Entry:
            return _enrol(Reference(named[0], read_artwork(named[1])), network)

        files = [(brand, file) for brand, own in logo_files(path).items() for file in own]
        return cls(ordered_map(enrol, files), network)

    def extended(self, references: Iterable[Reference]) -> "Gallery":
        return self.merged(Gallery(ordered_map(lambda new: _enrol(new, self.embedder), references), self.embedder))

    def merged(self, other: "Gallery") -> "Gallery":
        """Both galleries' references; one that is in both counts once."""
        entries = {(entry.brand, entry.counter, entry.png): entry for entry in self.entries + other.entries}
        return Gallery(entries.values(), self.embedder)

    def without(self, unwanted: Iterable[Entry]) -> "Gallery":
        """Less these references."""
        ids = {entry.id for entry in unwanted}
        return Gallery((entry for entry in self.entries if entry.id not in ids), self.embedder)

    def entries_of(self, brand: str) -> tuple[Entry, ...]:
        """A brand's references and counter-examples."""
        return tuple(entry for entry in self.entries if entry.brand == brand)

    def renamed(self, name: str, brand: str | None = None) -> "Gallery":
        """With `brand`, or else every brand, called `name`. Taking another brand's name joins the two."""
        own = self.entries if brand is None else self.entries_of(brand)
        return self.without(own).merged(Gallery((replace(one, brand=brand_name(name)) for one in own), self.embedder))

    def save(self, path: str | PathLike[str]) -> None:
        """Write a zip file: `gallery.json`, the references as PNG, and their embeddings as a cache."""
        listed = [
            {"brand": entry.brand, "counter": entry.counter, "file": f"references/{number}.png"}
            for number, entry in enumerate(self.entries)
        ]
        index = {"version": FORMAT_VERSION, "embedded_with": _stamp(self.embedder), "references": listed}
        with atomic_path(Path(path)) as partial, zipfile.ZipFile(partial, "w") as archive:
            archive.writestr(_INDEX, json.dumps(index, indent=1))
            for item, entry in zip(listed, self.entries, strict=True):
                archive.writestr(str(item["file"]), entry.png)
            with archive.open(_EMBEDDINGS, "w") as member:
                np.save(member, np.array([entry.embeddings for entry in self.entries]))

    @classmethod
    def load(cls, path: str | PathLike[str], embedder: Embedder | None = None) -> "Gallery":
        """Open a saved gallery. One that was saved with other weights is embedded again from its pictures."""
        network = embedder or shipped_embedder()
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
                    raise UnreadableFileError(path, f"it unpacks to more than the limit of {_MAX_BYTES >> 30} GB")
                index = parse_json(archive.read(_INDEX))
                refuse_newer(path, index["version"], FORMAT_VERSION)
                stored = [_stored_reference(item, archive) for item in index["references"]]
                if index["embedded_with"] == _stamp(network):
                    embeddings = list(np.load(io.BytesIO(archive.read(_EMBEDDINGS))))
                else:
                    embeddings = list(ordered_map(lambda item: embed_reference(_decode(item[2]), network), stored))
                return cls((Entry(*item, rows) for item, rows in zip(stored, embeddings, strict=True)), network)
        except (
            OSError,
            EOFError,
            RuntimeError,
            SyntaxError,
            zipfile.BadZipFile,
            zlib.error,
            KeyError,
            TypeError,
            ValueError,
        ) as error:
            raise UnreadableFileError(path, f"it is not a Logoscope gallery, or is damaged ({error})") from error
