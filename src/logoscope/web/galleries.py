"""The server's galleries: each a name, a gallery file as `logoscope enroll` writes it, and the edits made to it."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from logoscope.core.brands import known_spelling
from logoscope.core.effort import Effort
from logoscope.recognition.gallery import Entry, Gallery
from logoscope.review.decisions import Decisions
from logoscope.review.edits import Edits, Move, picture_key
from logoscope.review.learning import improve_gallery
from logoscope.search.logos import open_spotter
from logoscope.search.self_test import tested
from logoscope.search.spotter import Spotter
from logoscope.web.errors import NotFoundError, named
from logoscope.web.storage import Record, Shelf
from logoscope.web.trash import Removal

GALLERY, EDITS = "logos.gallery", "edits.json"
_KEPT_OPEN = 8


class OpenGallery:
    def __init__(self, path: Path) -> None:
        self.gallery = Gallery.load(path)
        self.spotter: Callable[[Effort], Spotter] = cache(partial(open_spotter, self.gallery))

    @cached_property
    def references(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.gallery.entries}


@dataclass
class _Draft:
    gallery: Gallery
    edits: Edits

    def require(self, brand: str) -> None:
        if brand not in self.gallery.brands and not self.gallery.entries_of(brand):
            raise NotFoundError(f"the gallery has no brand {brand}")

    def add(self, added: Gallery) -> None:
        """A name that differs from a brand's only in case is that brand."""
        brands = dict.fromkeys(self.gallery.brands)
        for brand in added.brands:
            brands[name := known_spelling(brand, brands)] = None
            added = added if name == brand else added.renamed(name, brand)
        self.gallery = self.gallery.merged(added)


class Galleries:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.shelf = Shelf(root, scratch, Record, "gallery")
        self._open = lru_cache(_KEPT_OPEN)(OpenGallery)
        self._open_lock, self._change_lock = threading.Lock(), threading.Lock()

    def path(self, key: str) -> Path:
        return self.shelf.folder(key) / GALLERY

    def open(self, key: str) -> OpenGallery:
        with named(self.shelf.get(key).name):
            return self.open_file(self.path(key))

    def open_file(self, path: Path) -> OpenGallery:
        with self._open_lock:
            return self._open(path)

    def edits(self, key: str) -> Edits:
        path = self.shelf.folder(key) / EDITS
        return Edits.load(path) if path.exists() else Edits()

    def create(self, name: str) -> Record:
        record = Record(name=name)
        with self.shelf.adding(record) as folder:
            Gallery().save(folder / GALLERY)
        return record

    def rename(self, key: str, name: str) -> None:
        with self._change_lock:
            self.shelf.put(self.shelf.get(key).model_copy(update={"name": name}))

    def delete(self, key: str) -> Removal:
        with self._change_lock:
            return self.shelf.remove(key)

    def add(self, key: str, added: Gallery) -> None:
        added = tested(added)
        with self._changing(key) as draft:
            draft.add(added)

    def rename_brand(self, key: str, brand: str, name: str) -> None:
        with self._changing(key) as draft:
            draft.require(brand)
            name = known_spelling(name, [other for other in draft.gallery.brands if other != brand])
            draft.gallery = draft.gallery.renamed(name, brand)
            draft.edits.moves.append(Move(brand=brand, to=name))

    def add_name(self, key: str, name: str, brand: str | None) -> None:
        """Without `brand`, the name is that of a brand, which may be new."""
        with self._changing(key) as draft:
            if brand is not None:
                draft.require(brand)
            elif (same := known_spelling(name, draft.gallery.brands)) in draft.gallery.brands:
                brand = same
            draft.gallery = draft.gallery.named(name, brand)

    def remove(self, key: str, brand: str, only: Entry | str | None = None) -> Removal:
        """A brand with all that it has, or `only` one of its pictures or names."""
        with self._changing(key) as draft:
            draft.require(brand)
            before = draft.gallery
            if isinstance(only, str) and only not in before.names.get(brand, ()):
                raise NotFoundError(f"{brand} has no name {only}")
            picture = only.id if isinstance(only, Entry) else None
            entries = [entry for entry in before.entries_of(brand) if only is None or entry.id == picture]
            names = [name for name in before.names.get(brand, ()) if only is None or name == only]
            kept = tuple(name for name in before.names.get(brand, ()) if name not in names)
            draft.gallery = before.without(entries, [brand]).merged(Gallery(names={brand: kept} if kept else None))
            part = Gallery(entries, names={brand: tuple(names)} if names else None)
            pictures = {(picture_key(entry), entry.counter) for entry in entries} - draft.edits.removed
            draft.edits.removed |= pictures
            deletion = Move(brand=brand, to=None)
            if brand not in draft.gallery.brands:
                draft.edits.moves.append(deletion)

        def undo() -> None:
            with self._changing(key) as draft:
                draft.edits.removed -= pictures
                draft.edits.moves = [move for move in draft.edits.moves if move != deletion]
                name = draft.edits.since(deletion.at).name_now(brand, draft.gallery.brands)
                draft.add(part.renamed(name or brand, brand))

        return Removal(undo)

    def learn(self, key: str, decisions: Decisions, searched: datetime) -> tuple[Gallery, Gallery]:
        """From a search that was given the gallery at the time `searched`. Returns the gallery before and after."""
        with self._changing(key) as draft:
            before = draft.gallery
            draft.gallery = improve_gallery(before, decisions, draft.edits.since(searched))
        return before, draft.gallery

    @contextmanager
    def _changing(self, key: str) -> Iterator[_Draft]:
        with self._change_lock:
            yield (draft := _Draft(self.open(key).gallery, self.edits(key)))
            draft.edits.save(self.shelf.folder(key) / EDITS)
            with self._open_lock:
                draft.gallery.save(self.path(key))
                self._open.cache_clear()
