"""Where a run's folder is kept: on this machine, or behind a URL.

An object store can't append, rename or lock. There the search works in a scratch folder, and sends its new lines as
numbered parts. `.journal/head.json` names the one writer whose parts count, and the digest of the `detections.jsonl`
that they continue. So once the parts are merged into that file they count no more, wherever the run is killed.
"""

import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path, file_digest, link_or_copy, visible_files
from logoscope.core.parallel import threaded_map
from logoscope.core.stored import VersionedFile
from logoscope.core.urls import TRANSFERS, MissingError, Url
from logoscope.core.written import Written, list_name
from logoscope.search.folder import DETECTIONS, MANIFEST, TABLE
from logoscope.search.folder.pictures import PICTURE_FOLDERS

PARTS = ".journal"
SEND_SECONDS = 10.0
_COMMAND = "find"
_LIST = list_name(_COMMAND)
_HEAD = f"{PARTS}/head.json"


class Store:
    """A local folder. The search writes into `folder`, and tells the store how far it is, which here needs no more."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.written = Written(folder, _COMMAND)

    def __str__(self) -> str:
        return str(self.folder)

    def holds(self, name: str) -> bool:
        return (self.folder / name).exists()

    def names(self, folder: str) -> list[str]:
        """The files under one of its folders, whoever wrote them."""
        return [f"{folder}/{name}" for name in visible_files(self.folder / folder)]

    def remove(self, names: Iterable[str]) -> None:
        """Those of these files that the search wrote."""
        self.written.remove(names)

    def clear(self) -> None:
        """Removes all that the search wrote, but for the manifest."""
        self.remove([DETECTIONS])
        self.remove([name for name in self.written if name != MANIFEST])

    def copy(self, pairs: Iterable[tuple[str, str]]) -> None:
        """From one name to another, for those of the files that are there."""
        for name, target in pairs:
            if (self.folder / name).is_file():
                with atomic_path(self.written.claim(target)) as partial:
                    link_or_copy(self.folder / name, partial)

    def fetch(self, name: str) -> None:
        """Makes sure that `folder` has this file, if there is one."""

    def send(self, name: str) -> None:
        """This file in `folder` has changed."""

    def restore(self) -> None:
        """Makes sure that `folder` has every line that was recorded."""

    def begin(self) -> None:
        """`folder` has the manifest, and the lines that stay."""

    def keep(self, at_once: bool = False) -> None:
        """Lines were appended."""

    def finish(self) -> None:
        """`folder` is complete."""


class _Head(VersionedFile):
    writer: str
    continues: str


class RemoteStore(Store):
    def __init__(self, url: Url, scratch: Path) -> None:
        for name in (MANIFEST, _LIST):
            with suppress(MissingError):
                (url / name).download(scratch / name)
        super().__init__(scratch)
        self._url, self._writer = url, uuid.uuid4().hex
        self._foreign: set[str] = set()
        self._sent_list = b""
        self._stored_digest = ""
        self._parts = self._sent_bytes = 0
        self._sent_at = time.monotonic()

    def __str__(self) -> str:
        return str(self._url)

    def holds(self, name: str) -> bool:
        return bool((self._url / name).files())

    def names(self, folder: str) -> list[str]:
        return [f"{folder}/{name}" for name in (self._url / folder).files() if name]

    def remove(self, names: Iterable[str]) -> None:
        if listed := [name for name in names if name in self.written]:
            self._remove(listed)
            super().remove(listed)
            self._send_list()

    def clear(self) -> None:
        self._remove(self.names(PARTS))
        super().clear()
        self._stored_digest = ""

    def copy(self, pairs: Iterable[tuple[str, str]]) -> None:
        def copy_one(pair: tuple[str, str]) -> None:
            with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch, suppress(MissingError):
                (self._url / pair[0]).download(copy := Path(scratch, "copy"))
                (self._url / pair[1]).upload(copy)

        if pairs := list(pairs):
            self._announce([target for _, target in pairs])
            list(threaded_map(copy_one, pairs, TRANSFERS))

    def fetch(self, name: str) -> None:
        if name in self.written:
            with suppress(MissingError):
                (self._url / name).download(self.folder / name)

    def send(self, name: str) -> None:
        self._announce([name])
        self._upload(name)

    def restore(self) -> None:
        lines = self.folder / DETECTIONS
        try:
            (self._url / DETECTIONS).download(lines)
        except MissingError:
            return
        self._stored_digest = file_digest(lines)
        if (head := self._head()) and head.continues == self._stored_digest:
            parts = self._url / PARTS / head.writer
            with lines.open("ab") as file:
                file.writelines(threaded_map(Url.read, (parts / name for name in sorted(parts.files())), TRANSFERS))

    def begin(self) -> None:
        self._foreign = {name for kind in PICTURE_FOLDERS for name in self.names(kind) if name not in self.written}
        self._send_list()
        self._upload(MANIFEST)
        self._upload_lines()
        _Head(writer=self._writer, continues=self._stored_digest).save(self.folder / _HEAD)
        self._upload(_HEAD)
        self._remove_parts()

    def keep(self, at_once: bool = False) -> None:
        """Pictures go first, so that no line is without its picture."""
        if not at_once and time.monotonic() - self._sent_at < SEND_SECONDS:
            return
        if (head := self._head()) is None or head.writer != self._writer:
            raise LogoscopeError(f"another search has taken over {self}")
        pictures = [name for folder in PICTURE_FOLDERS for name in Store.names(self, folder)]
        self._announce(pictures)
        for name in threaded_map(self._upload, pictures, TRANSFERS):
            (self.folder / name).unlink()
        with (self.folder / DETECTIONS).open("rb") as file:
            file.seek(self._sent_bytes)
            if lines := file.read():
                (self._url / PARTS / self._writer / f"{self._parts:09d}.jsonl").write(lines)
                self._parts, self._sent_bytes = self._parts + 1, self._sent_bytes + len(lines)
        self._sent_at = time.monotonic()

    def finish(self) -> None:
        self.keep(at_once=True)
        self._upload_lines()
        self._upload(TABLE)
        self._upload(MANIFEST)
        self._remove(self.names(PARTS))

    def _announce(self, names: list[str]) -> None:
        """Lists files before they are sent."""
        if foreign := self._foreign.intersection(names):
            raise LogoscopeError(f"{self._url / min(foreign)} is in the way, and is not from a search; move it")
        self.written.record(names)
        self._send_list()

    def _send_list(self) -> None:
        if claimed := [name for name in self._foreign if name in self.written]:
            self.written.forget(claimed)
        if self.written and (content := self.written.path.read_bytes()) != self._sent_list:
            (self._url / _LIST).write(content)
            self._sent_list = content

    def _head(self) -> _Head | None:
        try:
            (self._url / _HEAD).download(self.folder / _HEAD)
        except MissingError:
            return None
        return _Head.load(self.folder / _HEAD)

    def _upload(self, name: str) -> str:
        (self._url / name).upload(self.folder / name)
        return name

    def _upload_lines(self) -> None:
        lines = self.folder / DETECTIONS
        if (digest := file_digest(lines)) != self._stored_digest:
            self._upload(DETECTIONS)
        self._stored_digest, self._sent_bytes = digest, lines.stat().st_size

    def _remove_parts(self) -> None:
        self._remove(f"{PARTS}/{name}" for name in (self._url / PARTS).files() if name.endswith(".jsonl"))

    def _remove(self, names: Iterable[str]) -> None:
        def remove_one(name: str) -> None:
            with suppress(MissingError):
                (self._url / name).remove()

        list(threaded_map(remove_one, names, TRANSFERS))


@contextmanager
def open_store(out: Path | Url) -> Iterator[Store]:
    if isinstance(out, Url):
        if "" in out.files():
            raise LogoscopeError(f"{out} is a file; the results need a folder")
        with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
            yield RemoteStore(out, Path(scratch))
        return
    if out.exists() and not out.is_dir():
        raise LogoscopeError(f"{out} is a file; the results need a folder")
    out.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(out / ".lock").acquire(blocking=False)
    except Timeout:
        raise LogoscopeError(f"another search is writing to {out}") from None
    with lock:
        yield Store(out)
