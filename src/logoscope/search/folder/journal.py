"""Writing a run's folder so that a killed run goes on where it stopped, and no earlier run is lost or mixed in."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path
from logoscope.core.hit_table import COLUMNS, table_rows
from logoscope.core.tables import write_csv
from logoscope.core.urls import Url
from logoscope.search.folder import DETECTIONS, MANIFEST, PICTURE_FOLDERS, TABLE, Manifest, Run
from logoscope.search.folder.store import PARTS, Store, open_store
from logoscope.search.hit_pictures import hit_picture_path
from logoscope.search.inputs import Listing
from logoscope.search.video.thumbnails import thumbnail_folder

_OWN = (PARTS, DETECTIONS, TABLE, *PICTURE_FOLDERS)
_STAMP = "stamp"  # On an input's last line. An input without one, or with another than the file's, is searched again.
_DIFFERENCES = {
    "effort": "settings",
    "fingerprint": "logos or weights",
    "inputs": "inputs",
    "base": "inputs",
    **dict.fromkeys(("min_score", "fps", "explain", "pictures", "annotate_video", "device"), "settings"),
}


def _claim(store: Store, manifest: Manifest, overwrite: bool) -> None:
    """Make sure that `store` holds no results but those of this same search."""
    if not (store.folder / MANIFEST).exists():
        if foreign := [name for name in _OWN if store.holds(name)]:
            raise LogoscopeError(f"{store}/{foreign[0]} is in the way, and is not from a search; choose another folder")
        return
    earlier = Run.open(store.folder).manifest
    if overwrite:
        for name in _OWN:
            store.remove(name)
    elif other := [what for key, what in _DIFFERENCES.items() if getattr(earlier, key) != getattr(manifest, key)]:
        raise LogoscopeError(
            f"{store} holds the results of a search with other {other[0]}; choose another folder, or overwrite them"
            " with --overwrite"
        )


def _line(record: Mapping[str, Any]) -> str:
    return json.dumps(record) + "\n"


def _stamps(run: Run) -> tuple[dict[str, str], bool]:
    """The stamp of each finished input, and whether the file holds nothing but those inputs' whole lines."""
    path = run.folder / DETECTIONS
    if not path.exists() or not path.stat().st_size:
        return {}, False
    stamps, begun = {}, set()
    for record in run.records():
        if _STAMP in record:
            stamps[record["source"]] = record[_STAMP]
        else:
            begun.add(record["source"])
    with path.open("rb") as file:
        file.seek(-1, 2)
        return stamps, file.read() == b"\n" and begun <= stamps.keys()


def _keep_finished(run: Run, store: Store, listing: Listing) -> list[str]:
    """Drop what there is of inputs that were cut off, unreadable or have changed. Returns the sources to search."""
    stamps, clean = _stamps(run)
    changed = [one for one in listing.sources if one in stamps and listing.stamp(one) not in (stamps[one], None)]
    for source in changed:
        del stamps[source]
        for pictures in (hit_picture_path(Path(), source), thumbnail_folder(Path(), source)):
            store.remove(pictures.as_posix())
    if changed or not clean:
        with atomic_path(run.folder / DETECTIONS) as partial, partial.open("w", encoding="utf-8") as file:
            if stamps:
                file.writelines(_line(record) for record in run.records() if record["source"] in stamps)
    return [source for source in listing.sources if source not in stamps]


class Journal:
    """Appends results to a run's `detections.jsonl`. `remaining` are the sources that it has none for."""

    def __init__(self, run: Run, store: Store, file: TextIO, remaining: list[str]) -> None:
        self.run, self.remaining, self._store, self._file = run, remaining, store, file

    def add(self, result: Result, stamp: str | None) -> None:
        """`stamp` is the input's from before it was read, given with its last result alone."""
        record = result.to_record()
        # A damaged video counts as finished: what could be read of it is there.
        if stamp and (result.error is None or result.time is not None):
            record[_STAMP] = stamp
        self._file.write(_line(record))
        self._file.flush()
        self._store.keep()


def _write_table(run: Run) -> None:
    write_csv(run.folder / TABLE, COLUMNS, (row for result in run.results() for row in table_rows(result)))


@contextmanager
def open_journal(out: Path | Url, manifest: Manifest, listing: Listing, overwrite: bool) -> Iterator[Journal]:
    """Start or resume a run. It is marked as finished if the block ends without an exception."""
    with open_store(out) as store:
        _claim(store, manifest, overwrite)
        store.restore()
        run = Run(store.folder, manifest)
        run.save()
        remaining = _keep_finished(run, store, listing)
        store.begin()
        try:
            with (store.folder / DETECTIONS).open("a", encoding="utf-8") as file:
                yield Journal(run, store, file, remaining)
        except BaseException:
            with suppress(LogoscopeError):  # The store may be what failed.
                store.keep(at_once=True)
            raise
        _write_table(run)
        Run(store.folder, manifest.model_copy(update={"finished": True})).save()
        store.finish()
