"""The data folder's building blocks: a folder for each gallery and job, and names for uploaded files."""

import filecmp
import logging
import re
import shutil
import unicodedata
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp
from typing import Generic, TypeVar

from pydantic import Field

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.stored import VersionedFile
from logoscope.media.drawing import WINDOWS_DEVICE
from logoscope.web.errors import NotFoundError
from logoscope.web.trash import Removal

_RECORD = "record.json"
_ID = re.compile(r"[0-9a-f]{12}")
_UNPORTABLE = re.compile(r'[\x00-\x1f<>:"|?*\ud800-\udfff]')
_MOST_PARTS, _LONGEST_PART, _LONGEST_PATH = 32, 240, 700  # lengths in bytes


class Record(VersionedFile):
    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    created: datetime = Field(default_factory=lambda: datetime.now(UTC))
    name: str


Kept = TypeVar("Kept", bound=Record)


@contextmanager
def scratch_folder(scratch: Path) -> Iterator[Path]:
    folder = Path(mkdtemp(dir=scratch))
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


class Shelf(Generic[Kept]):
    """Folders that each hold a record. One appears and disappears whole, by way of the scratch folder."""

    def __init__(self, root: Path, scratch: Path, model: type[Kept], noun: str) -> None:
        self._root, self._scratch, self._model, self._noun = root, scratch, model, noun
        root.mkdir(exist_ok=True)

    def folder(self, key: str) -> Path:
        if not (_ID.fullmatch(key) and (self._root / key).is_dir()):
            raise NotFoundError(f"there is no such {self._noun}; it may have been deleted")
        return self._root / key

    def get(self, key: str) -> Kept:
        return self._model.load(self.folder(key) / _RECORD)

    def put(self, record: Kept) -> None:
        record.save(self.folder(record.id) / _RECORD)

    def all(self) -> list[Kept]:
        """Newest first. A damaged record is logged, and hides no other."""
        records = []
        for path in self._root.glob(f"*/{_RECORD}"):
            try:
                records.append(self._model.load(path))
            except (UnreadableFileError, FileNotFoundError) as error:
                logging.getLogger(__name__).warning("%s", error)
        return sorted(records, key=lambda record: record.created, reverse=True)

    @contextmanager
    def adding(self, record: Kept) -> Iterator[Path]:
        with scratch_folder(self._scratch) as folder:
            yield folder
            record.save(folder / _RECORD)
            folder.rename(self._root / record.id)

    def remove(self, key: str) -> Removal:
        """Its files lie in the scratch folder until the removal is finished."""
        folder, bin_ = self.folder(key), Path(mkdtemp(dir=self._scratch))
        return Removal(partial(folder.rename(bin_ / key).rename, folder), bin_)


def upload_path(name: str | None) -> PurePosixPath:
    """A client's file name as a path that stays inside a folder, is not hidden, and that any file system takes."""
    parts = [_UNPORTABLE.sub("_", part) for part in re.split(r"[/\\]", unicodedata.normalize("NFC", name or ""))]
    parts = [f"_{part}" if WINDOWS_DEVICE.match(part) else part for text in parts if (part := text.strip(". "))]
    if not parts:
        raise LogoscopeError("an uploaded file needs a name")
    sizes = [len(part.encode()) for part in parts]
    if len(parts) > _MOST_PARTS or max(sizes) > _LONGEST_PART or sum(sizes) > _LONGEST_PATH:
        raise LogoscopeError(f"the name {parts[-1][:40]} is too long: the limit is {_LONGEST_PART} bytes a part")
    return PurePosixPath(*parts)


def free_path(root: Path, path: PurePosixPath, content: Path | None = None) -> Path:
    """Where a new file can go under `root`, its folders made. A name that is taken gets a number: `1 (2).jpg`.

    Where a copy of `content` has that name already, it is the copy's path.
    """

    def fits(choice: Path, is_folder: bool) -> bool:
        if not choice.exists() or is_folder:
            return not choice.is_file()
        return content is not None and filecmp.cmp(choice, content, shallow=False)

    place = root
    for depth, part in enumerate(map(PurePosixPath, path.parts), 1):
        choices = (place / (f"{part.stem} ({number}){part.suffix}" if number > 1 else part) for number in count(1))
        place = next(choice for choice in choices if fits(choice, depth < len(path.parts)))
    place.parent.mkdir(parents=True, exist_ok=True)
    return place
