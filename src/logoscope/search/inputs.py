"""The photos and videos of a search, on this machine or behind URLs."""

import os
from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from logoscope.core.errors import LogoscopeError
from logoscope.core.urls import Location, Url, located
from logoscope.media.discovery import input_files
from logoscope.media.remote import RemoteFile, remote_inputs
from logoscope.search.folder import MANIFEST, PICTURE_FOLDERS

Inputs: TypeAlias = Location | Iterable[Location]
Input: TypeAlias = str | RemoteFile  # a local file's path, as results name it


def file_stamp(path: Path | str) -> str | None:
    try:
        status = os.stat(path)  # noqa: PTH116 (a million paths are checked on resuming)
    except (OSError, ValueError):
        return None
    return f"{status.st_size}-{status.st_mtime_ns}"


def _is_picture_folder(folder: Path) -> bool:
    """Whether some run wrote this folder of pictures, which must not be searched as photos."""
    return folder.name in PICTURE_FOLDERS and (folder.parent / MANIFEST).is_file()


def _is_in_picture_folder(name: str, names: Mapping[str, str]) -> bool:
    parts = name.split("/")
    return any(part in PICTURE_FOLDERS and "/".join([*parts[:at], MANIFEST]) in names for at, part in enumerate(parts))


class Listing:
    """`sources` names each file once, in the order of the search."""

    def __init__(self, inputs: Inputs) -> None:
        places = [located(one) for one in ([inputs] if isinstance(inputs, str | PathLike) else inputs)]
        self.given = tuple(sorted(str(place) if isinstance(place, Url) else place.as_posix() for place in places))
        relative = any(isinstance(place, Path) and not place.is_absolute() for place in places)
        self.base = str(Path.cwd()) if relative else ""  # the folder that relative sources start from
        self._remote = {
            str(file.url): file
            for place in places
            if isinstance(place, Url)
            for file in remote_inputs(place, _is_in_picture_folder)
        }
        paths = input_files([place for place in places if isinstance(place, Path)], _is_picture_folder)
        self.sources = [*(path.as_posix() for path in paths), *self._remote]
        if not self.sources:
            raise LogoscopeError(f"no photos or videos in {', '.join(self.given) or 'the inputs'}")

    def input(self, source: str) -> Input:
        return self._remote.get(source, source)

    def stamp(self, source: str) -> str | None:
        """Changes when the file does. None if it is not there."""
        return self._remote[source].stamp if source in self._remote else file_stamp(source)
