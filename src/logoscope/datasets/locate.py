"""Finding the pictures that a label file lists by the names that they had on another machine."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path

from logoscope.datasets.tree import fold, path_parts

_NAMES_TRIED = 24
_UPLOAD_MARK = re.compile(r"^[0-9a-f]{8}(-|__)")  # Label Studio puts one before a name, and `_` for its spaces.


def picture_name(written: object) -> str:
    """Raises a ValueError whose message is for the user."""
    if not isinstance(written, str) or not path_parts(written) or "\0" in written:
        raise ValueError("it has no usable file name")
    return written


def _listing(folder: Path) -> dict[str, Path]:
    entries = {fold(entry.name): entry for entry in folder.glob("*")}
    return {name.replace(" ", "_"): entry for name, entry in entries.items()} | entries


def _picture_folders(path: Path) -> Iterator[Path]:
    """Where COCO itself, Roboflow, CVAT, FiftyOne and Label Studio put the pictures."""
    subset = path.stem.removeprefix("instances_")
    yield path.parent
    for base in (path.parent, Path(os.path.normpath(path.parent / ".."))):
        yield from (base / subset, base / "images" / subset, base / "images", base / "data", base / "JPEGImages", base)


def locator(path: Path, names: Sequence[str]) -> Callable[[str], Path]:
    """One folder, and one number of leading parts to drop, serve a whole file: whichever finds the most pictures.

    Choosing for each picture would let a missing `a/1.jpg` turn into some other `1.jpg`.
    """
    listing = cache(_listing)

    def locate(folder: Path, dropped: int, name: str) -> Path:
        parts = path_parts(name)
        picture = folder.joinpath(*parts[min(dropped, len(parts) - 1) :])
        if os.path.isfile(picture):  # noqa: PTH113 (it never raises)
            return picture
        beside, key = listing(picture.parent), fold(picture.name)
        return beside.get(key) or beside.get(_UPLOAD_MARK.sub("", key), picture)

    tried = names[:: len(names) // _NAMES_TRIED + 1]
    depth = max((len(path_parts(name)) for name in tried), default=1)
    ways = [(folder, dropped) for dropped in range(depth) for folder in _picture_folders(path)]
    best, most = ways[0], 0
    for way in ways:
        found = len({picture for name in tried if os.path.isfile(picture := locate(*way, name))})  # noqa: PTH113
        if found > most:
            best, most = way, found
        if most == len(tried):
            break
    return lambda name: locate(*best, name)
