"""Which of today's inputs have been searched, under whatever name.

An input is its content. Its stamp spares reading it: that changes when the file does, and survives a rename.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Protocol

from logoscope.core.parallel import ordered_map
from logoscope.core.urls import is_url
from logoscope.media.discovery import is_video
from logoscope.search.folder.reader import STAMP, Line


class Files(Protocol):
    """The inputs of a search, as they are now."""

    sources: list[str]

    def stamp(self, source: str) -> str | None:
        """None if it can't be reached."""

    def digest(self, source: str) -> str | None:
        """The SHA-256 of its content; None if it can't be read."""


def file_stamp(path: Path | str) -> str | None:
    """Size, time of change and number on its disk."""
    try:
        status = os.stat(path)  # noqa: PTH116 (a million paths are checked on resuming)
    except (OSError, ValueError):
        return None
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ino}"


def memory_stamp(digest: str) -> str:
    """For a picture that has no file."""
    return f"0-{digest}"


def size_of(stamp: str) -> str:
    return stamp.partition("-")[0]


def place_of(base: str, source: str) -> str:
    """A source as it is named from any working folder."""
    return source if is_url(source) else os.path.normpath(os.path.join(base, source))  # noqa: PTH118


class Searched(NamedTuple):
    """An input whose lines are complete."""

    source: str
    stamp: str
    sha256: str | None  # Release 0.2.0 stored none for a video.
    waiting: bool = False  # Its lines are set aside.


def searched_inputs(lines: Iterable[Line], waiting: bool = False) -> tuple[list[Searched], bool]:
    """Also whether there are no other lines than theirs."""
    done, begun = {}, set()
    for line in lines:
        source, stamp = line.record["source"], line.record.get(STAMP)
        if stamp is None:
            begun.add(source)
        elif isinstance(stamp, str) and isinstance((sha256 := line.record.get("sha256")) or "", str):
            done[source] = Searched(source, stamp, sha256, waiting)
        else:
            raise line.fault("its stamp and its SHA-256 must be text")
    return list(done.values()), begun <= done.keys()


@dataclass
class Matching:
    kept: dict[Searched, Searched]  # each as it was, and as it is now
    lost: list[Searched]
    stamps: Mapping[str, str | None]  # of today's sources


def match(earlier: Sequence[Searched], files: Files) -> Matching:
    """Pairs each earlier input with at most one of today's. Only files of a size that is looked for are read."""
    stamps = {source: files.stamp(source) for source in files.sources} if earlier else {}
    kept = {one: one for one in earlier if not one.waiting and stamps.get(one.source) == one.stamp}
    taken = {one.source for one in kept}
    lost = [one for one in earlier if one not in kept]
    free = {source: Searched(source, stamp, None) for source, stamp in stamps.items() if stamp and source not in taken}

    def pair(candidates: Iterable[Searched], key: Callable[[Searched], Hashable]) -> None:
        """Those with the same key, unless that is empty. Of several, one that has kept its name goes first."""
        candidates = list(candidates)
        for name in (lambda one: one.source, lambda one: is_video(one.source)):
            offered = defaultdict(list)
            for new in reversed(candidates):
                if new.source in free:
                    offered[name(new), key(new)].append(new)
            for old in lost:
                if old not in kept and key(old) and (same := offered.get((name(old), key(old)))):
                    new = free.pop(same.pop().source)
                    kept[old] = new._replace(sha256=old.sha256 or files.digest(new.source))

    if lost and free:
        pair(free.values(), _file_identity)
        sizes = {size_of(one.stamp) for one in lost if one not in kept and one.sha256}
        alike = [one for one in free.values() if size_of(one.stamp) in sizes]
        pair(ordered_map(lambda one: one._replace(sha256=files.digest(one.source)), alike), lambda one: one.sha256)
        undigested = {one.stamp for one in lost if not one.sha256}
        pair(free.values(), lambda one: _size_and_time(one) in undigested and not one.sha256 and _size_and_time(one))
    return Matching(kept, [one for one in lost if one not in kept], stamps)


def out_of_reach(matching: Matching, earlier_base: str, base: str) -> dict[str, Searched]:
    """By their places, the lost inputs at or under a source that is missing, a broken link or a closed folder."""
    lost = {place_of(earlier_base, one.source): one for one in matching.lost}
    if not lost:
        return {}
    done = {one.source for one in matching.kept.values()}
    closed = {
        PurePosixPath(place_of(base, source).replace(os.sep, "/"))
        for source, stamp in matching.stamps.items()
        if source not in done and (stamp is None or Path(base, source).is_dir())
    }

    def is_closed(place: str) -> bool:
        path = PurePosixPath(place.replace(os.sep, "/"))
        return path in closed or not closed.isdisjoint(path.parents)

    return {place: one for place, one in lost.items() if closed and is_closed(place)}


def _file_identity(one: Searched) -> str | None:
    """Two objects in a store may have the same stamp, as may two files on a disk that doesn't number them."""
    return None if is_url(one.source) or one.stamp.endswith("-0") else one.stamp


def _size_and_time(one: Searched) -> str:
    """The stamp as release 0.2.0 made it."""
    return "-".join(one.stamp.split("-")[:2])
