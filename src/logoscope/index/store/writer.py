"""Bringing an index in line with its inputs.

New shards are written first, then the catalogue that names them, and only then are old ones removed. So an index is
whole wherever a run is killed, or the disk fills.
"""

import hashlib
import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.urls import is_url
from logoscope.index.described import Described
from logoscope.index.store import (
    CATALOGUE,
    INPUTS,
    SHARD_NAME,
    Catalogue,
    DamagedIndexError,
    Tally,
    given_inputs,
    parse_catalogue,
    read_shard,
    write_given_inputs,
)
from logoscope.index.store.shard import Item, Packed, pack, shard_bytes
from logoscope.index.store.shelf import Shelf
from logoscope.search.folder.identity import Searched, match, out_of_reach, place_of
from logoscope.search.inputs import Listing

SHARD_PICTURES = 1024
SAVE_SECONDS = 30.0
_UNREAD = "-"  # the stamp of an input that could not be read, which no file has


def _tally(items: Sequence[Item], parts: Sequence[Packed]) -> Tally:
    frames = sum(item.pictures for item, part in zip(items, parts, strict=True) if part.has_frames)
    unreadable = sum(item.error is not None for item in items)
    return Tally(photos=sum(item.pictures for item in items) - frames, frames=frames, unreadable=unreadable)


class _Scope:
    """Which places the inputs of this run answer for."""

    def __init__(self, listing: Listing) -> None:
        places = {place_of(listing.base, given).removesuffix("/") for given in listing.given}
        self._real = cache(lambda folder: folder if is_url(folder) else os.path.realpath(folder))
        self._roots = places | set(map(self._real, places))
        self._patterns = {os.path.dirname(place) for place in places if os.path.isfile(place)}  # noqa: PTH113, PTH120
        self._has_folder = cache(self._is_under)

    def _is_under(self, place: str) -> bool:
        above = os.path.dirname(place)  # noqa: PTH120
        return place in self._roots or (above != place and self._has_folder(above))

    def __contains__(self, place: str) -> bool:
        """Where files are named one by one, as a pattern such as `*.jpg` does, so is one that has gone from there."""
        folder, name = os.path.split(place)
        if self._is_under(place) or self._is_under(os.path.join(self._real(folder), name)):  # noqa: PTH118
            return True
        return folder in self._patterns and not os.path.lexists(place)


class Writer:
    """`remaining` are the sources to describe. `dropped` counts the inputs that have gone or changed."""

    def __init__(self, shelf: Shelf, wanted: Catalogue, listing: Listing, overwrite: bool) -> None:
        self._shelf, self._listing, self.catalogue = shelf, listing, wanted
        self._tag = f"shard-{hashlib.sha256(wanted.recipe.encode()).hexdigest()[:8]}-"
        self._stored = shelf.read(CATALOGUE)
        self._items: list[Item] = []  # of the open shard, which is written anew until it is full
        self._parts: list[Packed] = []
        self._open: str | None = None
        self._begun: list[Packed] = []  # of an input that is not complete
        self._size, self._unsaved, self._saved_at = 0, False, time.monotonic()
        self.dropped = self.damaged = 0
        self._follow(self._earlier(), overwrite)

    def _earlier(self) -> Catalogue:
        """Without a catalogue that can be read, the shards of this recipe are taken as they are found."""
        if self._stored is not None:
            with suppress(DamagedIndexError):
                return parse_catalogue(self._shelf, self._stored)
        names = self._shelf.names()
        if self._stored is None and not all(name == INPUTS or re.fullmatch(SHARD_NAME, name) for name in names):
            raise LogoscopeError(f"{self._shelf} holds other files, and is no index; choose another folder")
        found = {name: Tally() for name in names if name.startswith(self._tag)}
        return self.catalogue.model_copy(update={"shards": found})

    def _survey(self, earlier: Catalogue) -> tuple[dict[str, list[Searched]], set[Searched]]:
        """The inputs of each sound shard, and those that were described in another way."""
        by_shard, stale = {}, set[Searched]()
        for name in earlier.shards:
            try:
                shard = read_shard(self._shelf, name)
            except DamagedIndexError:
                self.damaged += 1
                continue
            by_shard[name] = own = [Searched(one.source, one.stamp or _UNREAD, one.sha256) for one in shard.items]
            if earlier.recipe != self.catalogue.recipe:
                stale.update(one for one in own if one.stamp != _UNREAD)
            elif earlier.fps != self.catalogue.fps:
                videos = {item.source for item, rows in shard.inputs() if shard.part(rows).has_frames}
                stale.update(one for one in own if one.source in videos)
        return by_shard, stale

    def _fates(self, every: Sequence[Searched], base: str, overwrite: bool) -> tuple[dict[Searched, Searched], ...]:
        """Those that are among today's inputs, and those that stay although they are not; each as it is named now."""
        listing, scope = self._listing, _Scope(self._listing)
        places = {} if overwrite else {one: place_of(base, one.source) for one in every}
        others = {one for one, place in places.items() if place not in scope}
        elsewhere = {one for one in others if is_url(one.source) or os.path.exists(places[one])}  # noqa: PTH110
        matching = match([one for one in every if one not in elsewhere], listing)
        closed = {} if overwrite else out_of_reach(matching, base, listing.base)
        staying = others.difference(matching.kept).union(closed.values())
        moves = base != self.catalogue.base
        return matching.kept, {one: one._replace(source=places[one]) if moves else one for one in staying}

    def _follow(self, earlier: Catalogue, overwrite: bool) -> None:
        self.catalogue.base = self.catalogue.base or earlier.base
        by_shard, stale = self._survey(earlier)
        every = list({one.source: one for own in by_shard.values() for one in own}.values())
        kept, staying = self._fates(every, earlier.base, overwrite)
        if outdated := stale.intersection(staying):
            how = "other weights" if earlier.recipe != self.catalogue.recipe else f"--fps {earlier.fps:g}"
            raise LogoscopeError(
                f"the index {self._shelf} was made with {how}, and {min(outdated).source} is not at hand to be"
                " described again; give all of its inputs, or leave those out with --overwrite"
            )
        self.dropped = sum(one.stamp != _UNREAD and one not in kept and one not in staying for one in every)
        now = {old: new for old, new in (kept | staying).items() if old not in stale}
        self._held = {one.source for one in now.values()}
        described = {new.source for old, new in kept.items() if old not in stale}
        self.remaining = [source for source in self._listing.sources if source not in described]
        for name, own in by_shard.items():
            tally, fates = earlier.shards[name], {one.source: now.pop(one) for one in own if one in now}
            unchanged = all(fates.get(one.source) == one for one in own)
            is_small = bool(self.remaining) and tally.photos + tally.frames < SHARD_PICTURES / 2
            if unchanged and tally != Tally() and not is_small:
                self.catalogue.shards[name] = tally
            elif fates:
                self._carry_over(name, fates)
        self._record_inputs(earlier.base, overwrite)
        self.save()
        for name in self._shelf.names():
            if re.fullmatch(SHARD_NAME, name) and name not in self.catalogue.shards:
                self._shelf.remove(name)

    def _carry_over(self, name: str, fates: dict[str, Searched]) -> None:
        shard = read_shard(self._shelf, name)
        for item, rows in shard.inputs():
            if now := fates.get(item.source):
                self._append(item._replace(source=now.source, stamp=item.stamp and now.stamp), shard.part(rows))
                if self._is_full():
                    self._write_open()

    def _record_inputs(self, base: str, overwrite: bool) -> None:
        """Earlier ones stay on record, unless they have gone and today's stand for them."""
        given, scope = list(self._listing.given), _Scope(self._listing)
        with suppress(DamagedIndexError):
            for one in () if overwrite else given_inputs(self._shelf):
                if (place := place_of(base, one)) not in scope and (is_url(place) or Path(place).exists()):
                    given.append(one if base == self.catalogue.base else place)
        write_given_inputs(self._shelf, sorted(given))

    def add(self, result: Result, stamp: str | None) -> None:
        """`stamp` comes with an input's last result."""
        if result.source in self._held:
            return
        if result.seen:
            self._begun.append(pack(Described.of(result)))
        if stamp or result.error is not None:
            begun, self._begun = self._begun, []
            item = Item(result.source, *((stamp, result.sha256) if begun else (None, None)), result.error, len(begun))
            self._append(item, begun[0] if len(begun) == 1 else Packed.joined(begun))
            if self._is_full() or time.monotonic() - self._saved_at > SAVE_SECONDS:
                self.save()

    def _append(self, item: Item, part: Packed) -> None:
        self._items.append(item)
        self._parts.append(part)
        self._size, self._unsaved = self._size + max(item.pictures, 1), True

    def _is_full(self) -> bool:
        return self._size >= SHARD_PICTURES

    def _write_open(self) -> None:
        content = shard_bytes(self._items, self._parts)
        self._shelf.write(name := f"{self._tag}{hashlib.sha256(content).hexdigest()[:16]}.npz", content)
        self.catalogue.shards.pop(self._open or "", None)
        self.catalogue.shards[name] = _tally(self._items, self._parts)
        self._open, self._unsaved = name, False
        if self._is_full():
            self._items, self._parts, self._size, self._open = [], [], 0, None

    def save(self) -> None:
        if self._shelf.read(CATALOGUE) != self._stored:
            raise LogoscopeError(f"another command has taken over the index {self._shelf}")
        replaced = self._open if self._unsaved else None
        if self._unsaved:
            self._write_open()
        self._shelf.write(CATALOGUE, content := json.dumps(self.catalogue.model_dump()).encode())
        self._stored, self._saved_at = content, time.monotonic()
        if replaced:
            self._shelf.remove(replaced)


@contextmanager
def open_writer(shelf: Shelf, wanted: Catalogue, listing: Listing, overwrite: bool) -> Iterator[Writer]:
    """The index is marked as finished if the block ends without an exception. `overwrite` drops all other inputs."""
    with shelf.locked():
        writer = Writer(shelf, wanted, listing, overwrite)
        try:
            yield writer
        except BaseException:
            with suppress(LogoscopeError):  # The disk may be what failed.
                writer.save()
            raise
        writer.catalogue.finished = True
        writer.save()
