"""The server's galleries: each a name and a gallery file, as `logoscope enroll` writes it."""

import os
import shutil
import threading
from collections.abc import Callable, Iterable
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path
from typing import BinaryIO

from logoscope.core.effort import Effort
from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.recognition.gallery import Entry, Gallery
from logoscope.search.logos import open_spotter
from logoscope.search.spotter import Spotter
from logoscope.web.storage import Record, Shelf, free_path, scratch_folder, upload_path

GALLERY = "logos.gallery"
_KEPT_OPEN = 8


class OpenGallery:
    def __init__(self, path: Path) -> None:
        self.gallery = Gallery.load(path)
        self.spotter: Callable[[Effort], Spotter] = cache(partial(open_spotter, self.gallery))

    @cached_property
    def references(self) -> dict[str, Entry]:
        return {entry.id: entry for entry in self.gallery.entries}


class Galleries:
    def __init__(self, root: Path, scratch: Path) -> None:
        self.shelf = Shelf(root, scratch, Record, "gallery")
        self._scratch = scratch
        self._open = lru_cache(_KEPT_OPEN)(OpenGallery)
        self._open_lock, self._change_lock = threading.Lock(), threading.Lock()

    def path(self, key: str) -> Path:
        return self.shelf.folder(key) / GALLERY

    def open(self, key: str) -> OpenGallery:
        return self.open_file(self.path(key))

    def open_file(self, path: Path) -> OpenGallery:
        with self._open_lock:
            return self._open(path)

    def create(self, name: str) -> Record:
        record = Record(name=name)
        with self.shelf.adding(record) as folder:
            Gallery().save(folder / GALLERY)
        return record

    def rename(self, key: str, name: str) -> None:
        with self._change_lock:
            self.shelf.put(self.shelf.get(key).model_copy(update={"name": name}))

    def change(self, key: str, edit: Callable[[Gallery], Gallery]) -> tuple[Gallery, Gallery]:
        """Returns the gallery before and after."""
        with self._change_lock:
            before = self.open(key).gallery
            after = edit(before)
            with self._open_lock:
                after.save(self.path(key))
                self._open.cache_clear()
        return before, after

    def delete(self, key: str) -> None:
        with self._change_lock:
            self.shelf.remove(key)

    def enrol(self, uploads: Iterable[tuple[str | None, BinaryIO]]) -> Gallery:
        """Each loose file, and each top folder in the names, is read as the command line reads LOGOS."""
        with scratch_folder(self._scratch) as staging:
            logos: dict[Path, None] = {}
            for number, (name, content) in enumerate(uploads):
                path = upload_path(name)
                root = staging / f"{number if len(path.parts) == 1 else 0:06}"  # Loose files may share a name.
                target = free_path(root, path)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)
                logos[root / target.relative_to(root).parts[0]] = None
            return Gallery(entry for part in ordered_map(_read_logos, logos) for entry in part.entries)


def _read_logos(path: Path) -> Gallery:
    try:
        return Gallery.from_logos(path)
    except LogoscopeError as error:
        raise LogoscopeError(str(error).replace(f"{path.parent}{os.sep}", "")) from error
