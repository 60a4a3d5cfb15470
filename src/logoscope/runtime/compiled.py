"""Compiled networks, kept between runs: loading one takes a fifth of the time that compiling it does.

OpenVINO's own cache writes in place, so a second process could read half of a file. Here a file appears whole, is named
by all that went into it, and starts with its checksum. Whatever goes wrong, the network is compiled as if it had none.
"""

import hashlib
import os
import zlib
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path

VARIABLE = "LOGOSCOPE_CACHE"  # names another folder; if it is empty, nothing is kept
_SUFFIX = ".compiled"
_MOST_BYTES = 400 * 10**6


def _folder() -> Path | None:
    """None also where another user could put a file in it."""
    if (chosen := os.environ.get(VARIABLE)) == "":
        return None
    folder = (Path(chosen) if chosen else user_cache_path("logoscope", appauthor=False)) / "networks"
    folder.mkdir(0o700, parents=True, exist_ok=True)
    status = folder.stat()
    return None if os.name == "posix" and (status.st_uid != os.geteuid() or status.st_mode & 0o022) else folder


def place_for(recipe: object) -> Path | None:
    """The file for what is made of `recipe`. None where nothing can be kept."""
    with suppress(OSError, RuntimeError):  # The latter is for a user with no home.
        if folder := _folder():
            return folder / (hashlib.sha256(ascii(recipe).encode()).hexdigest()[:32] + _SUFFIX)
    return None


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def recall(place: Path) -> bytes | None:
    with suppress(OSError), place.open("rb", buffering=0) as file:
        checksum, content = file.read(4), file.read()
        with suppress(OSError):
            os.utime(place)
        return content if checksum == _checksum(content) else None
    return None


def keep(place: Path, content: bytes) -> None:
    """Those that were used longest ago make room."""
    with suppress(OSError, LogoscopeError):
        with atomic_path(place) as partial, partial.open("wb") as file:
            file.writelines([_checksum(content), content])
        room, kept = _MOST_BYTES, {path: path.stat() for path in place.parent.glob(f"*{_SUFFIX}")}
        for path in sorted(kept, key=lambda path: -kept[path].st_mtime_ns):
            if (room := room - kept[path].st_size) < 0:
                path.unlink(missing_ok=True)
