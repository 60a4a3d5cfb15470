"""Writing files so that a reader, or a run killed midway, never sees half of one."""

import hashlib
import os
import re
import shutil
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from logoscope.core.errors import LogoscopeError

_READERS_BLOCK = os.name == "nt"  # Windows can't replace a file that a program has open.
_PATIENCE_SECONDS = 30.0


def replace_file(source: Path, target: Path) -> None:
    """Move `source` over `target`, waiting for those who read it."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if not _READERS_BLOCK:
                raise
            if time.monotonic() > deadline:
                raise LogoscopeError(
                    f"{target} can't be replaced: it is open in another program, or read-only"
                ) from error
            time.sleep(0.02)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A hidden path beside `path`, with the same suffix, that replaces it when the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex[:12]}.partial{path.suffix}")
    try:
        yield partial
        replace_file(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def is_partial(name: str) -> bool:
    """Whether `atomic_path` gave a file this name."""
    return re.fullmatch(r"\.[0-9a-f]{12}\.partial(\.\w+)?", name) is not None


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as partial:
        partial.write_text(text, encoding="utf-8")


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """`files` are by their paths in `folder`."""
    for name, content in files.items():
        with atomic_path(folder / name) as partial:
            partial.write_bytes(content)


def link_or_copy(source: Path | str, target: Path | str) -> None:
    try:
        os.link(source, target)
    except OSError:  # The disk has no hard links.
        shutil.copyfile(source, target)


def visible_files(folder: Path) -> list[str]:
    """The paths in `folder` of all files under it, less those that are still being written."""
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*") if path.is_file())


def file_digest(path: Path) -> str:
    """The file's SHA-256."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
