"""Writing a run's folder so that a killed run goes on where it stopped, and no earlier run is lost or mixed in."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.hit_table import COLUMNS, table_rows
from logoscope.core.tables import write_csv
from logoscope.core.urls import Url
from logoscope.search.folder import DETECTIONS, MANIFEST, TABLE, Manifest, Run
from logoscope.search.folder.identity import Files
from logoscope.search.folder.reader import STAMP, read_lines
from logoscope.search.folder.reports import remove_report
from logoscope.search.folder.resuming import Resumption
from logoscope.search.folder.store import PARTS, RemoteStore, Store, open_store
from logoscope.search.folder.upgrade import has_unpinned_decisions, list_written, pin_decisions

_DIFFERENCES = {
    "effort": "settings",
    "from_index": "inputs",
    "fingerprint": "logos or weights",
    **dict.fromkeys(("min_score", "fps", "explain", "pictures", "annotate_video", "device"), "settings"),
}


def _other_search(store: Store, difference: str) -> LogoscopeError:
    return LogoscopeError(
        f"{store} holds the results of a search with other {difference}; choose another folder, or overwrite them with"
        " --overwrite"
    )


def _start(store: Store, manifest: Manifest, overwrite: bool) -> None:
    """In a folder that holds no search."""
    for name in (PARTS, DETECTIONS, TABLE):
        if store.holds(name) and not (overwrite and name in store.written):
            raise LogoscopeError(f"{store}/{name} is in the way, and is not from a search; choose another folder")
    store.clear()
    _begin(store, manifest)


def _begin(store: Store, manifest: Manifest) -> None:
    store.written.record([MANIFEST, DETECTIONS, TABLE])
    Run(store.folder, manifest).save()
    (store.folder / DETECTIONS).touch()
    store.begin()


def _replace(store: Store, earlier: Run, manifest: Manifest, files: Files) -> None:
    """The earlier search goes, with its report. Decisions stay: they hold wherever the same hit is found again."""
    if not store.written:
        store.restore()
        list_written(store, earlier, files.sources)
    if has_unpinned_decisions(earlier):
        with suppress(UnreadableFileError):
            resumption = Resumption(store, earlier.manifest, manifest, files)
            pin_decisions(earlier, resumption.kept, resumption.lost)
    remove_report(store.folder)
    store.clear()
    _begin(store, manifest)


def _resume(store: Store, earlier: Run, manifest: Manifest, files: Files) -> tuple[list[str], bool]:
    """Returns the sources to search, and whether the results are as the earlier run finished them."""
    for key, difference in _DIFFERENCES.items():
        if getattr(earlier.manifest, key) != getattr(manifest, key):
            raise _other_search(store, difference)
    if manifest.every_sample and not earlier.manifest.every_sample:
        raise _other_search(store, "settings")
    manifest.edition = earlier.manifest.edition
    store.restore()
    resumption = Resumption(store, earlier.manifest, manifest, files)
    if resumption.has_other_inputs():
        raise _other_search(store, "inputs")
    if not store.written:
        list_written(store, earlier, files.sources)
    pin_decisions(earlier, resumption.kept, resumption.lost)
    Run(store.folder, earlier.manifest.model_copy(update={"finished": False})).save()
    resumption.set_aside()
    _begin(store, manifest)
    resumption.settle()
    return resumption.remaining(), resumption.changes_nothing


class Journal:
    """Appends results to a run's `detections.jsonl`. `remaining` are the sources that it has none for."""

    def __init__(self, run: Run, store: Store, file: TextIO, remaining: list[str]) -> None:
        self.run, self.remaining, self._store, self._file = run, remaining, store, file
        self.written = store.written  # Pictures are claimed here.
        # An index gives a million results in seconds, and gives again any that a killed run lost.
        self._flushes = isinstance(store, RemoteStore) or not run.manifest.from_index

    def add(self, result: Result, stamp: str | None) -> None:
        """`stamp` is the input's from before it was read, given with its last result alone."""
        record = result.to_record()
        # A damaged video counts as finished: what could be read of it is there.
        if stamp and (result.error is None or result.time is not None):
            record[STAMP] = stamp
        self._file.write(json.dumps(record) + "\n")
        if self._flushes:
            self._file.flush()
        self._store.keep()


def _write_table(run: Run) -> None:
    shown = read_lines(run.folder / DETECTIONS, blanks=False)
    write_csv(run.folder / TABLE, COLUMNS, (row for line in shown for row in table_rows(line.result())))


@contextmanager
def open_journal(out: Path | Url, manifest: Manifest, files: Files, overwrite: bool) -> Iterator[Journal]:
    """Start or resume a run. It is marked as finished if the block ends without an exception."""
    with open_store(out) as store:
        remaining, unchanged = files.sources, False
        if not (store.folder / MANIFEST).exists():
            _start(store, manifest, overwrite)
        elif overwrite:
            _replace(store, Run.open(store.folder), manifest, files)
        else:
            remaining, unchanged = _resume(store, Run.open(store.folder), manifest, files)
        run = Run(store.folder, manifest)
        try:
            with (store.folder / DETECTIONS).open("a", encoding="utf-8") as file:
                yield Journal(run, store, file, remaining)
        except BaseException:
            with suppress(LogoscopeError):  # The store may be what failed.
                store.keep(at_once=True)
            raise
        if remaining or not (unchanged and (store.folder / TABLE).exists()):
            _write_table(run)
        store.written.compact()
        Run(store.folder, manifest.model_copy(update={"finished": True})).save()
        store.finish()
