"""A gallery on disk: a zip of `gallery.json`, each reference as a PNG, and a cache of their appearances."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from pydantic import TypeAdapter
from safetensors import SafetensorError
from safetensors.numpy import load, save

from logoscope.core.arrays import Pixels
from logoscope.core.errors import UnreadableFileError, refuse_newer
from logoscope.core.files import atomic_path
from logoscope.core.json_text import parse_json
from logoscope.recognition.enrolment import Appearance, Inscription

FORMAT_VERSION = 2  # Version 1 has no names, and its cache is of other weights.
MAX_SIDE = 1024
_INDEX = "gallery.json"
_CACHE = "appearances.safetensors"
_ARRAYS = {"views": "views", "forms": "views", "poses": "views", "log_aspects": "views", "portraits": "portraits"}
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"  # The width and the height follow.
_MAX_BYTES = 4 * 2**30
_NAMES = TypeAdapter(dict[str, tuple[str, ...]])
_DAMAGE = (
    *(OSError, EOFError, RuntimeError, SyntaxError, zipfile.BadZipFile, zlib.error, SafetensorError),
    *(KeyError, TypeError, ValueError),
)


class _Notes(NamedTuple):
    inscriptions: tuple[Inscription, ...]
    faults: tuple[str, ...]


_NOTES = TypeAdapter(_Notes)


class Picture(NamedTuple):
    brand: str
    counter: bool
    png: bytes


def picture_pixels(png: bytes) -> Pixels:
    """RGBA."""
    return np.asarray(Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA"))


class Contents(NamedTuple):
    pictures: Sequence[Picture]
    names: Mapping[str, tuple[str, ...]]
    appearances: Sequence[Appearance] | None  # None where other weights made them


def is_gallery_file(path: Path) -> bool:
    """By its first bytes, so that one that is cut short is reported as a damaged gallery."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PK\x03\x04"


def write_gallery(path: Path, contents: Contents, stamp: str) -> None:
    """`stamp` names the weights that made the appearances."""
    appearances = contents.appearances or ()
    listed = [
        {
            "brand": picture.brand,
            "counter": picture.counter,
            "file": f"references/{number}.png",
            "cache": {
                "views": len(one.views),
                "portraits": len(one.portraits),
                "notes": [one.inscriptions, one.faults],
            },
        }
        for number, (picture, one) in enumerate(zip(contents.pictures, appearances, strict=True))
    ]
    index = {"version": FORMAT_VERSION, "embedded_with": stamp, "names": contents.names, "references": listed}
    arrays = {name: np.concatenate([getattr(one, name) for one in appearances]) for name in _ARRAYS if appearances}
    with atomic_path(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.writestr(_INDEX, json.dumps(index))
        for item, picture in zip(listed, contents.pictures, strict=True):
            archive.writestr(str(item["file"]), picture.png)
        archive.writestr(_CACHE, save(arrays))


def _picture(item: Any, archive: zipfile.ZipFile) -> Picture:
    """Checked before any pixel is decoded."""
    brand, counter, png = item["brand"], item["counter"], archive.read(item["file"])
    if not (isinstance(brand, str) and brand and isinstance(counter, bool) and png.startswith(_PNG_START)):
        raise ValueError("a reference needs a brand and a PNG picture")
    width, height = (int.from_bytes(png[start : start + 4]) for start in (16, 20))
    if max(width, height) > MAX_SIDE:
        raise ValueError(f"a picture of {brand} has {width:,} × {height:,} pixels; the limit is {MAX_SIDE:,} a side")
    return Picture(brand, counter, png)


def _appearances(cached: list[Any], arrays: Mapping[str, Any]) -> list[Appearance]:
    if not cached:
        return []
    fields: list[dict[str, Any]] = [_NOTES.validate_python(item["notes"])._asdict() for item in cached]
    for name, counted in _ARRAYS.items():
        ends = np.cumsum([item[counted] for item in cached])
        if ends[-1] != len(arrays[name]):
            raise ValueError("its cache is incomplete")
        for own, rows in zip(fields, np.split(arrays[name], ends[:-1]), strict=True):
            own[name] = rows
    return [Appearance(portrayal=own.pop("portraits"), **own) for own in fields]


@contextmanager
def reporting_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise UnreadableFileError(path, f"it is not a Logoscope gallery, or is damaged ({error})") from error


def read_gallery(path: Path, stamp: str) -> Contents:
    with reporting_damage(path), zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
            raise UnreadableFileError(path, f"it unpacks to more than the limit of {_MAX_BYTES >> 30} GB")
        index = parse_json(archive.read(_INDEX))
        refuse_newer(path, index["version"], FORMAT_VERSION)
        pictures, appearances = [_picture(item, archive) for item in index["references"]], None
        if index["embedded_with"] == stamp:
            appearances = _appearances([item["cache"] for item in index["references"]], load(archive.read(_CACHE)))
        return Contents(pictures, _NAMES.validate_python(index.get("names", {})), appearances)
