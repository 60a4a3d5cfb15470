"""Keeping a folder to one run, and work in progress that the next run clears away if this one is killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from logoscope.core.errors import LogoscopeError

_SCRATCH = ".partial-files"
_LOCK = ".lock"


@contextmanager
def locked(file: Path, refusal: str) -> Iterator[None]:
    """Raises `refusal` while another process or thread holds `file`. The system frees it when its holder dies."""
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(file.resolve(), is_singleton=True).acquire(blocking=False)
    except Timeout:
        raise LogoscopeError(refusal) from None
    with lock:
        yield


def scratch_of(folder: Path) -> Path:
    return folder / _SCRATCH / "files"


@contextmanager
def holding_scratch(folder: Path) -> Iterator[None]:
    """While this lasts, `scratch_of(folder)` holds nothing but what a killed run left. It is removed at the end."""
    holder = folder / _SCRATCH
    try:
        with locked(holder / _LOCK, f"another command is writing to {folder}; wait for it, or choose another folder"):
            try:
                yield
            finally:
                shutil.rmtree(scratch_of(folder), ignore_errors=True)
                with suppress(OSError):  # Windows removes it on release.
                    (holder / _LOCK).unlink()
    finally:
        with suppress(OSError):
            holder.rmdir()


@contextmanager
def scratch_in(folder: Path) -> Iterator[Path]:
    """An empty hidden folder in `folder`, so on its file system, for one run at a time."""
    with holding_scratch(folder):
        shutil.rmtree(scratch := scratch_of(folder), ignore_errors=True)
        scratch.mkdir()
        yield scratch
