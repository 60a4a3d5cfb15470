"""Where a run's folder is kept: on this machine, or behind a URL.

An object store can't append, rename or lock. There the search works in a scratch folder, and sends its new lines as
numbered parts. `.journal/head.json` names the one writer whose parts count, and the digest of the `detections.jsonl`
that they continue. So once the parts are merged into that file they count no more, wherever the run is killed.
"""

import shutil
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import file_digest, visible_files
from logoscope.core.parallel import threaded_map
from logoscope.core.stored import VersionedFile
from logoscope.core.urls import TRANSFERS, MissingError, Url
from logoscope.search.folder import DETECTIONS, MANIFEST, PICTURE_FOLDERS, TABLE

PARTS = ".journal"
SEND_SECONDS = 10.0
_HEAD = f"{PARTS}/head.json"


class Store:
    """A local folder. The search writes into `folder`, and tells the store how far it is, which here needs no more."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def __str__(self) -> str:
        return str(self.folder)

    def holds(self, name: str) -> bool:
        return (self.folder / name).exists()

    def remove(self, name: str) -> None:
        """A file or a folder, if it is there."""
        if (self.folder / name).is_dir():
            shutil.rmtree(self.folder / name)
        (self.folder / name).unlink(missing_ok=True)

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
        super().__init__(scratch)
        self._url, self._writer = url, uuid.uuid4().hex
        self._stored_digest = ""
        self._parts = self._sent_bytes = 0
        self._sent_at = time.monotonic()
        with suppress(MissingError):
            (url / MANIFEST).download(scratch / MANIFEST)

    def __str__(self) -> str:
        return str(self._url)

    def holds(self, name: str) -> bool:
        return bool((self._url / name).files())

    def remove(self, name: str) -> None:
        self._remove(f"{name}/{inner}".removesuffix("/") for inner in (self._url / name).files())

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
        pictures = [f"{folder}/{name}" for folder in PICTURE_FOLDERS for name in visible_files(self.folder / folder)]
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
        self.remove(PARTS)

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
        list(threaded_map(Url.remove, (self._url / name for name in names), TRANSFERS))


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
