"""Where an index's files lie: in a folder, or behind a URL."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path, is_partial
from logoscope.core.urls import MissingError, Url
from logoscope.media.strays import is_stray


@dataclass(frozen=True)
class Shelf:
    place: Path | Url

    def __str__(self) -> str:
        return str(self.place)

    def read(self, name: str) -> bytes | None:
        """None where there is no such file."""
        with suppress(FileNotFoundError, NotADirectoryError, MissingError):
            return (self.place / name).read() if isinstance(self.place, Url) else (self.place / name).read_bytes()
        return None

    def write(self, name: str, content: bytes) -> None:
        """Whole or not at all, also if the power fails."""
        if isinstance(self.place, Url):
            (self.place / name).write(content)
            return
        try:
            with atomic_path(self.place / name) as partial, partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise LogoscopeError(
                f"the index {self} can't be written: {error.strerror}. It keeps what it had, and the same command goes"
                " on from there"
            ) from error

    def names(self) -> list[str]:
        """Less hidden files."""
        names = self.place.files() if isinstance(self.place, Url) else (path.name for path in self.place.iterdir())
        return sorted(name for name in names if not is_stray(name))

    def remove(self, name: str) -> None:
        with suppress(FileNotFoundError, MissingError):
            (self.place / name).remove() if isinstance(self.place, Url) else (self.place / name).unlink()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """For the one writer. An object store has no locks."""
        if isinstance(self.place, Url):
            yield
            return
        self.place.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.place / ".lock").acquire(blocking=False)
        except Timeout:
            raise LogoscopeError(f"another command is writing to the index {self}") from None
        with lock:
            for path in self.place.glob(".*.partial*"):
                if is_partial(path.name):
                    path.unlink()
            yield
