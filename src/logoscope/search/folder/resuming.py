"""Bringing an earlier search's lines and pictures in line with the inputs as they are now.

Results follow a file that was renamed, go with one that has gone or changed, and wait in a hidden folder while theirs
can't be reached. Pictures change names by way of that folder, under their input's digest, so the next run completes
the work wherever this one is killed.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain
from pathlib import Path

from logoscope.core.files import atomic_path
from logoscope.core.urls import is_url
from logoscope.media.drawing import safe_name
from logoscope.search.folder import DETECTIONS, Manifest
from logoscope.search.folder.identity import (
    Files,
    Searched,
    file_stamp,
    match,
    memory_stamp,
    out_of_reach,
    place_of,
    searched_inputs,
)
from logoscope.search.folder.pictures import key_of, with_key
from logoscope.search.folder.reader import STAMP, Line, read_lines
from logoscope.search.folder.store import Store

_ASIDE = ".waiting"
_WAITING = f"{_ASIDE}/{DETECTIONS}"


def _roots(manifest: Manifest) -> set[str]:
    places = (place_of(manifest.base, given) for given in manifest.inputs)
    return {place.removesuffix("/") if is_url(place) else os.path.realpath(place) for place in places}


def _aside(one: Searched) -> str:
    return safe_name(one.sha256 or one.stamp)


def _ends_whole(path: Path) -> bool:
    if not path.exists() or not path.stat().st_size:
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\n"


def forget_waiting(store: Store) -> None:
    """Inputs that can't be reached are then searched again when they can."""
    store.remove([name for name in store.written if name.startswith(f"{_ASIDE}/")])


class Resumption:
    """What is to become of the results in `store`. Nothing changes before `set_aside`."""

    def __init__(self, store: Store, earlier: Manifest, manifest: Manifest, files: Files) -> None:
        self._store, self._earlier, self._manifest, self._files = store, earlier, manifest, files
        store.fetch(_WAITING)
        listed, clean = searched_inputs(self._lines(waiting=False))
        waiting, _ = searched_inputs(self._lines(waiting=True), waiting=True)
        self._matching = match(listed + waiting, files)
        self.kept, self.lost = self._matching.kept, self._matching.lost
        unchanged = all(self.kept.get(one) == one for one in listed)
        self._lines_stay = clean and unchanged and not waiting and _ends_whole(store.folder / DETECTIONS)
        self.changes_nothing = self._lines_stay and earlier.finished
        self._held = out_of_reach(self._matching, earlier.base, manifest.base)

    def has_other_inputs(self) -> bool:
        """Whether going on would drop the results of files that are still there, or would keep none at all."""
        same = (self._earlier.inputs, self._earlier.base) == (self._manifest.inputs, self._manifest.base)
        lost = [one for one in self.lost if not one.waiting]
        if any(one.stamp == memory_stamp(one.sha256 or "") for one in lost):
            return True
        if same or not lost or _roots(self._earlier) == _roots(self._manifest):
            return False
        today = self._matching.stamps
        stamps, carried_on = set(today.values()), bool(self.kept or self._held)
        folders = tuple(f"{root}/" for root in _roots(self._manifest) if is_url(root))
        for place in (place_of(self._earlier.base, one.source) for one in lost):
            if is_url(place):
                there = place in today
                left_out = not (there or place.startswith(folders))  # Asking would send a request to anywhere.
            else:
                stamp = file_stamp(place)
                there, left_out = stamp is not None, stamp is not None and stamp not in stamps
            if left_out:
                return True
            carried_on |= there
        return not carried_on

    def remaining(self) -> list[str]:
        """The sources to search."""
        done = {one.source for one in self.kept.values()}
        return [source for source in self._files.sources if source not in done]

    def set_aside(self) -> None:
        """Rewrites the lines, and leaves only the pictures that keep their names."""
        if self.changes_nothing:
            return
        self._set_pictures_aside()
        if self._held:
            held = {one: one._replace(source=place) for place, one in self._held.items()}
            self._write(_WAITING, held | {one: one for one in self.kept if one.waiting})
        if not self._lines_stay:
            self._write(DETECTIONS, self.kept)

    def settle(self) -> None:
        """Once the new lines are stored: pictures get their new names, and what no longer waits is removed."""
        aside = defaultdict(list)
        for name in self._store.written:
            if name.startswith(f"{_ASIDE}/") and name != _WAITING:
                aside[name.split("/")[1]].append(name)
        self._store.copy(
            (name, with_key(name.split("/", 2)[2], safe_name(new.source)))
            for old, new in (self.kept.items() if aside else ())
            for name in aside.get(_aside(old), ())
        )
        held = [one._replace(source=place, waiting=True) for place, one in self._held.items()]
        if held:
            self._write(_WAITING, {one: one for one in held})
        unused = aside.keys() - set(map(_aside, held))
        self._store.remove([name for folder in unused for name in aside[folder]] + [_WAITING] * (not held))

    def _lines(self, waiting: bool) -> Iterator[Line]:
        path = self._store.folder / (_WAITING if waiting else DETECTIONS)
        return read_lines(path, whole=False) if path.exists() else iter(())

    def _write(self, name: str, inputs: Mapping[Searched, Searched]) -> None:
        """The lines of these inputs, each as it is now."""
        now = {(old.waiting, old.source): new for old, new in inputs.items()}

        def records(waiting: bool) -> Iterator[dict]:
            for record in (line.record for line in self._lines(waiting)):
                if one := now.get((waiting, record["source"])):
                    stamp = {STAMP: one.stamp} if record.pop(STAMP, None) else {}
                    yield record | {"source": one.source} | ({"sha256": one.sha256} if one.sha256 else {}) | stamp

        self._store.written.record([name])
        with atomic_path(self._store.folder / name) as partial, partial.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in chain(records(False), records(True)))
        if name == _WAITING:
            self._store.send(name)

    def _set_pictures_aside(self) -> None:
        """Only those of inputs that keep their names stay. The others move, or are removed."""
        pictures = {name: key for name in self._store.written if (key := key_of(name)) is not None}
        if not pictures:
            return
        listed = {old: new for old, new in self.kept.items() if not old.waiting}
        staying = {safe_name(old.source) for old, new in listed.items() if old.source == new.source}
        going = {name: key for name, key in pictures.items() if key not in staying}
        leaving = chain(listed, (one for one in self._held.values() if not one.waiting))
        folders = {safe_name(one.source): _aside(one) for one in leaving} if going else {}
        self._store.copy(
            (name, f"{_ASIDE}/{folders[key]}/{with_key(name, '_')}") for name, key in going.items() if key in folders
        )
        self._store.remove(going)
