"""Writing a run's folder so that a killed run goes on where it stopped, and no earlier run is lost or mixed in."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from filelock import FileLock, Timeout

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path
from logoscope.core.tables import write_csv
from logoscope.search.folder import DETECTIONS, HITS, MANIFEST, TABLE, Manifest, Run

PICTURE_FOLDERS = (HITS, "annotated", "thumbnails")
_OWN = (DETECTIONS, TABLE, *PICTURE_FOLDERS)
_STAMP = "stamp"  # On an input's last line. An input without one, or with another than the file's, is searched again.
_DIFFERENCES = {
    "effort": "settings",
    "fingerprint": "logos or weights",
    "inputs": "inputs",
    "base": "inputs",
    **dict.fromkeys(("min_score", "fps", "explain", "pictures", "annotate_video"), "settings"),
}


def file_stamp(path: Path) -> str | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return f"{status.st_size}-{status.st_mtime_ns}"


def is_picture_folder(folder: Path) -> bool:
    """Whether some run wrote this folder of pictures, which must not be searched as photos."""
    return folder.name in PICTURE_FOLDERS and (folder.parent / MANIFEST).is_file()


def _claim(folder: Path, manifest: Manifest, overwrite: bool) -> None:
    """Make sure that `folder` holds no results but those of this same search."""
    if not (folder / MANIFEST).exists():
        if foreign := [name for name in _OWN if (folder / name).exists()]:
            raise LogoscopeError(
                f"{folder / foreign[0]} is in the way, and is not from a search; choose another folder"
            )
        return
    earlier = Run.open(folder).manifest
    if overwrite:
        for name in _OWN:
            if (folder / name).is_dir():
                shutil.rmtree(folder / name)
            (folder / name).unlink(missing_ok=True)
    elif other := [what for key, what in _DIFFERENCES.items() if getattr(earlier, key) != getattr(manifest, key)]:
        raise LogoscopeError(
            f"{folder} holds the results of a search with other {other[0]}; choose another folder, or overwrite them"
            " with --overwrite"
        )


def _line(record: Mapping[str, Any]) -> str:
    return json.dumps(record) + "\n"


def _keep_finished(run: Run, sources: Iterable[str]) -> set[str]:
    """Drop the lines of inputs that were cut off, unreadable or have changed since. Returns the inputs that stay."""
    stamps = {}
    if (run.folder / DETECTIONS).exists():
        stamps = {record["source"]: record[_STAMP] for record in run.records() if _STAMP in record}
    for source in sources:
        if source in stamps and file_stamp(run.locate(source)) not in (stamps[source], None):
            del stamps[source]
    with atomic_path(run.folder / DETECTIONS) as partial, partial.open("w", encoding="utf-8") as file:
        if stamps:
            file.writelines(_line(record) for record in run.records() if record["source"] in stamps)
    return set(stamps)


class Journal:
    """Appends results to a run's `detections.jsonl`."""

    def __init__(self, run: Run, file: TextIO, finished: set[str]) -> None:
        self.run, self.finished, self._file = run, finished, file

    def add(self, result: Result, stamp: str | None) -> None:
        """`stamp` is the input's `file_stamp` from before it was read, given with its last result alone."""
        record = result.to_record()
        # A damaged video counts as finished: what could be read of it is there.
        if stamp and (result.error is None or result.time is not None):
            record[_STAMP] = stamp
        self._file.write(_line(record))
        self._file.flush()


def _write_table(run: Run) -> None:
    def rows() -> Iterator[tuple[object, ...]]:
        for result in run.results():
            if result.error is not None:
                yield result.source, result.time, *[None] * 6, result.error
            for found in result.detections:
                yield result.source, result.time, found.brand, round(found.score, 4), *found.box, None

    write_csv(run.folder / TABLE, ("source", "time", "brand", "score", "x0", "y0", "x1", "y1", "error"), rows())


@contextmanager
def open_journal(folder: Path, manifest: Manifest, sources: Iterable[str], overwrite: bool) -> Iterator[Journal]:
    """Start or resume a run. It is marked as finished if the block ends without an exception."""
    if folder.exists() and not folder.is_dir():
        raise LogoscopeError(f"{folder} is a file; the results need a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise LogoscopeError(f"another search is writing to {folder}") from None
    with lock:
        _claim(folder, manifest, overwrite)
        run = Run(folder, manifest)
        run.save()
        finished = _keep_finished(run, sources)
        with (folder / DETECTIONS).open("a", encoding="utf-8") as file:
            yield Journal(run, file, finished)
        _write_table(run)
        Run(folder, manifest.model_copy(update={"finished": True})).save()
