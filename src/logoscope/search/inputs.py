"""The photos and videos of a search, on this machine, behind URLs or in memory."""

import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError, UnreadableFileError, WrongTypeError
from logoscope.core.urls import Location, Url, located
from logoscope.core.written import is_list, outputs_around, parse_list, unlisted_outputs
from logoscope.media.discovery import input_files, is_video
from logoscope.media.photos import Photo
from logoscope.media.remote import RemoteFile, remote_inputs
from logoscope.search.folder.identity import file_stamp, memory_stamp
from logoscope.search.hit_pictures import LONG_SIDE
from logoscope.search.in_memory import (
    PICTURE_KINDS,
    Content,
    Picture,
    as_photo,
    content_of,
    digest_of,
    is_picture,
    one_or_many,
    spooled,
)
from logoscope.search.photos import content_digest, picture_at

Inputs: TypeAlias = Location | Picture | Iterable[Location | Picture]


class Held(NamedTuple):
    """A picture in memory."""

    source: str
    content: Content


Input: TypeAlias = str | RemoteFile | Held  # a local file's path, as results name it


def _input(given: Any, number: int) -> Path | Url | Held:
    if isinstance(given, str | PathLike):
        return located(given)
    if not is_picture(given):
        raise WrongTypeError(
            f"an input is a path, a URL, {PICTURE_KINDS}, or a list of them; not {type(given).__name__}"
        )
    name = getattr(given, "name", None)
    if isinstance(name, str) and is_video(name) and Path(name).is_file():
        return Path(name)
    return Held(f"<picture {number}>", content_of(given))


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
        given = [_input(one, number) for number, one in enumerate(one_or_many(inputs), 1)]
        places = [one for one in given if not isinstance(one, Held)]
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
        self._held = {one.source: one for one in given if isinstance(one, Held)}
        self.in_memory = bool(self._held)
        sources: list[str] = []
        for is_held, group in groupby(given, lambda one: isinstance(one, Held)):
            if is_held:
                sources += (one.source for one in group if isinstance(one, Held))
            else:
                paths = input_files(
                    _less_own([place for place in group if isinstance(place, Path)], out), None, self.passed_over
                )
                sources += (path.as_posix() for path in paths)
        self.sources = list(dict.fromkeys([*sources, *self._remote]))
        if not self.sources:
            raise LogoscopeError(f"no photos or videos in {', '.join(self.given) or 'the inputs'}")

    def input(self, source: str) -> Input:
        return self._held.get(source) or self._remote.get(source, source)

    def stamp(self, source: str) -> str | None:
        """Changes when the file does. None if it is not there."""
        if source in self._held:
            return memory_stamp(digest_of(self._held[source].content))
        if source in self._remote:
            return self._remote[source].stamp
        return file_stamp(os.path.join(self.base, source))  # noqa: PTH118

    def digest(self, source: str) -> str | None:
        if source in self._held:
            return digest_of(self._held[source].content)
        try:
            with self._file(source) as path:
                return content_digest(path)
        except UnreadableFileError:
            return None

    def picture(self, result: Result) -> Photo:
        """What a result was found in, read again."""
        if held := self._held.get(result.source):
            if not isinstance(held.content, bytes):
                return as_photo(held.content, LONG_SIDE)
            with spooled(held.content) as path:
                return picture_at(path, result.time, LONG_SIDE)
        with self._file(result.source) as path:
            if result.time is None and content_digest(path) != result.sha256:
                raise UnreadableFileError(result.source, "it has changed since the search")
            return picture_at(path, result.time, LONG_SIDE)

    @contextmanager
    def _file(self, source: str) -> Iterator[Path]:
        if source not in self._remote:
            yield Path(self.base, source)
            return
        with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
            self._remote[source].url.download(copy := Path(scratch, "copy"))
            yield copy
