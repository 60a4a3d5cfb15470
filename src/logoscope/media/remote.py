"""Photos, videos and logos behind URLs: listing them, and copying them to this machine."""

import os
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from types import TracebackType
from typing import NamedTuple, Self

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.parallel import threaded_map
from logoscope.core.urls import TRANSFERS, Location, Url, located
from logoscope.media.decoding import HEAD_BYTES, picture_format
from logoscope.media.discovery import INPUTS, is_video, suffix_of
from logoscope.media.drawing import WINDOWS_DEVICE
from logoscope.media.strays import is_stray

_ON_WINDOWS = os.name == "nt"
_NOT_IN_A_WINDOWS_NAME = re.compile(r'[\\:*?"<>|\x00-\x1f%]|[. ]$')


class RemoteFile(NamedTuple):
    url: Url
    stamp: str | None  # None if it is not there


def _visible(names: Iterable[str]) -> list[str]:
    """In the order of a walk through a local folder. `..` counts as hidden, so no name leads out of the folder."""
    shown = (name for name in names if not any(map(is_stray, name.split("/"))))
    return sorted(shown, key=lambda name: name.replace("/", "\0"))


def local_path(folder: Path, key: str) -> Path:
    """Where an object's copy goes. It lies inside `folder` whatever the key, such as `a\\..\\..\\x` or `D:\\y`."""

    def escaped(part: str) -> str:
        if not _ON_WINDOWS:
            return "%2E." if part == ".." else part.replace("\0", "%00")
        part = _NOT_IN_A_WINDOWS_NAME.sub(lambda letter: f"%{ord(letter[0]):02X}", part)
        return f"%{ord(part[0]):02X}{part[1:]}" if WINDOWS_DEVICE.match(part) else part

    return folder.joinpath(*map(escaped, key.split("/")))


def _starts_as_picture(url: Url) -> bool:
    """A file that can't be read counts too, so that it is reported."""
    try:
        return picture_format(url.read(HEAD_BYTES)) is not None
    except UnreadableFileError:
        return True


def remote_inputs(
    url: Url, skip: Callable[[str, Mapping[str, str]], bool], passed_over: Counter[str]
) -> Iterator[RemoteFile]:
    """What `input_files` gives for a path. `skip` is asked about each file's path in the folder, given all of them."""
    try:
        stamps = url.files()
    except UnreadableFileError:
        if not url.is_web:
            raise
        stamps = {}  # It is one file, whose download reports the cause.
    if not stamps or "" in stamps:
        yield RemoteFile(url, stamps.get(""))
        return
    names = [name for name in _visible(stamps) if not skip(name, stamps)]
    folders = defaultdict(list)
    for name in names:
        folders[name.rpartition("/")[0]].append(name)
    wanted = {name: verdict for own in folders.values() for name, verdict in zip(own, INPUTS.judge(own), strict=True)}
    unsure = [name for name in names if wanted[name] is None and not stamps[name].startswith("0-")]
    wanted.update(
        zip(unsure, threaded_map(_starts_as_picture, (url / name for name in unsure), TRANSFERS), strict=True)
    )
    passed_over.update(suffix_of(name) for name in names if not wanted[name])
    yield from (RemoteFile(url / name, stamps[name]) for name in names if wanted[name])


class LocalCopies:
    """Temporary copies of what URLs hold. An error that leaves the block names the URL, not the copy."""

    def __init__(self) -> None:
        self._copies: dict[Url, Path] = {}
        self._folders: list[tempfile.TemporaryDirectory[str]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        for folder in self._folders:
            folder.cleanup()
        if isinstance(error, LogoscopeError) and (message := self.restate(str(error))) != str(error):
            raise LogoscopeError(message) from None

    def path(self, location: Location) -> Path:
        """A local path as it is; for a URL, a copy of the file or folder, less any videos in it."""
        place = located(location)
        if isinstance(place, Url) and place not in self._copies:
            self._copies[place] = self._copy(place)
        return self._copies[place] if isinstance(place, Url) else place

    def restate(self, text: str) -> str:
        """`text` with the URLs in place of their copies' paths."""
        for url, copy in self._copies.items():
            text = text.replace(str(copy), str(url).removesuffix("/"))
        return text

    def _copy(self, url: Url) -> Path:
        if not (files := url.files()):
            raise LogoscopeError(f"{url} does not exist")
        self._folders.append(tempfile.TemporaryDirectory(prefix="logoscope-"))
        copy = local_path(Path(self._folders[-1].name), url.name.lstrip(".") or "files")
        if "" in files:
            url.download(copy)
        else:
            copy.mkdir()
            names = (name for name in _visible(files) if not is_video(name))
            list(threaded_map(lambda name: (url / name).download(local_path(copy, name)), names, TRANSFERS))
        return copy
