"""The photos and videos of a search, on this machine or behind URLs."""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.urls import Location, Url, located
from logoscope.core.written import is_list, outputs_around, parse_list, unlisted_outputs
from logoscope.media.discovery import input_files
from logoscope.media.remote import RemoteFile, remote_inputs
from logoscope.search.folder.identity import file_stamp
from logoscope.search.photos import content_digest

Inputs: TypeAlias = Location | Iterable[Location]
Input: TypeAlias = str | RemoteFile  # a local file's path, as results name it


def _remote_outputs(url: Url, names: Collection[str]) -> set[str]:
    """Of the files under a URL, what commands wrote. Material counts as input in the folder that is named itself."""
    entries = defaultdict(set)
    for folder, slash, name in (name.rpartition("/") for name in names):
        if is_list(name) or name.endswith((".json", ".jsonl", ".csv")):
            entries[folder + slash].add(name)
    outputs: set[str] = set()
    for folder, own in entries.items():

        def files_under(kind: str, folder: str = folder) -> Iterator[str]:
            return (name.removeprefix(f"{folder}{kind}/") for name in names if name.startswith(f"{folder}{kind}/"))

        outputs.update(folder + name for name in unlisted_outputs(own, files_under))
        for listing in (url / f"{folder}{name}" for name in own if is_list(name)):
            listed = parse_list(listing.read(), listing)
            outputs.update(folder + name for name, material in listed.items() if folder or not material)
    return outputs


def _remote_files(url: Url, passed_over: Counter[str]) -> Iterator[RemoteFile]:
    outputs: list[set[str]] = []

    def is_output(name: str, names: Collection[str]) -> bool:
        if not outputs:
            outputs.append(_remote_outputs(url, names))
        return name in outputs[0]

    return remote_inputs(url, is_output, passed_over)


def _less_own(paths: list[Path], out: Path | Url | None) -> list[Path]:
    """A pattern such as `hits/*` also names what this very search wrote."""
    own = set(outputs_around(os.path.realpath(out))) if isinstance(out, Path) else set()
    return [path for path in paths if not own or os.path.realpath(path) not in own]


class Listing:
    """`sources` names each file once, in the order of the search."""

    def __init__(self, inputs: Inputs, out: Path | Url | None = None) -> None:
        places = [located(one) for one in ([inputs] if isinstance(inputs, str | PathLike) else inputs)]
        self.given = tuple(sorted(str(place) if isinstance(place, Url) else place.as_posix() for place in places))
        relative = any(isinstance(place, Path) and not place.is_absolute() for place in places)
        self.base = str(Path.cwd()) if relative else ""  # the folder that relative sources start from
        self.passed_over: Counter[str] = Counter()  # files of other types in the folders, by suffix
        self._remote = {
            str(file.url): file
            for place in places
            if isinstance(place, Url)
            for file in _remote_files(place, self.passed_over)
        }
        paths = input_files(
            _less_own([place for place in places if isinstance(place, Path)], out), None, self.passed_over
        )
        self.sources = [*(path.as_posix() for path in paths), *self._remote]
        if not self.sources:
            raise LogoscopeError(f"no photos or videos in {', '.join(self.given) or 'the inputs'}")

    def input(self, source: str) -> Input:
        return self._remote.get(source, source)

    def stamp(self, source: str) -> str | None:
        """Changes when the file does. None if it is not there."""
        if source in self._remote:
            return self._remote[source].stamp
        return file_stamp(os.path.join(self.base, source))  # noqa: PTH118

    def digest(self, source: str) -> str | None:
        try:
            if source not in self._remote:
                return content_digest(Path(self.base, source))
            with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
                self._remote[source].url.download(copy := Path(scratch, "copy"))
                return content_digest(copy)
        except UnreadableFileError:
            return None
