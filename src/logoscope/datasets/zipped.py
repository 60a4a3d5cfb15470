"""Sets that come as a zip. Their pictures are needed long after reading, so they stay unpacked until the exit."""

import tempfile
from pathlib import Path

from logoscope.core.archives import unpack_zip

MAX_FILES = 2_000_000
MAX_BYTES = 100 * 10**9

_unpacked: dict[tuple[Path, int, int], tuple[tempfile.TemporaryDirectory[str], Path]] = {}


def unzipped(path: Path) -> Path:
    """For a zip, a temporary folder with its files. Any other path stands for itself."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        return path
    status = path.stat()
    key = path.resolve(), status.st_size, status.st_mtime_ns
    if key not in _unpacked:
        scratch = tempfile.TemporaryDirectory(prefix="logoscope-")
        try:
            unpack_zip(path, Path(scratch.name, path.name), name=path, max_files=MAX_FILES, max_bytes=MAX_BYTES)
        except BaseException:
            scratch.cleanup()
            raise
        _unpacked[key] = scratch, path
    scratch, named = _unpacked[key]
    return Path(scratch.name, named.name)


def as_named(text: object) -> str:
    """With `labels.zip/a.jpg` in place of a temporary path."""
    restated = str(text)
    for scratch, named in _unpacked.values():
        restated = restated.replace(str(Path(scratch.name, named.name)), str(named))
    return restated
