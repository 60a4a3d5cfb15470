"""An index as it is stored: `logoscope-index.json`, and the shards that it names."""

import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from os import PathLike
from pathlib import Path
from tokenize import TokenError
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter

from logoscope.core.detections import DEFAULT_FPS, Result
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.errors import LogoscopeError, UnreadableFileError, refuse_newer
from logoscope.core.json_text import parse_json
from logoscope.core.parallel import ordered_map
from logoscope.core.urls import Location, Url, is_url, output_folder
from logoscope.index.described import Described, Describer, recipe_of
from logoscope.index.store.shard import Item, Shard
from logoscope.index.store.shelf import Shelf
from logoscope.media.discovery import suffix_of
from logoscope.media.photos import Photo
from logoscope.media.video.seeking import frames_at
from logoscope.recognition.networks import shipped_networks
from logoscope.search.hit_pictures import LONG_SIDE
from logoscope.search.in_memory import one_or_many
from logoscope.search.inputs import Inputs
from logoscope.search.photos import content_digest, picture_at

FORMAT_VERSION = 1
CATALOGUE = "logoscope-index.json"
INPUTS = "logoscope-inputs.json"  # as they were given, which may be by the thousand
SHARD_NAME = r"^shard-[0-9a-f]{8}-[0-9a-f]{16}\.npz$"  # The first part tells its recipe.
_GIVEN = TypeAdapter(tuple[str, ...])
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError),
    *(KeyError, IndexError, TypeError, ValueError, SyntaxError),
)


class DamagedIndexError(LogoscopeError):
    def __init__(self, shelf: Shelf, name: str, cause: str) -> None:
        super().__init__(
            f"the index {shelf} is damaged: {name} {cause}. Run its `logoscope index` command again, which keeps the"
            " rest and describes only what is lost"
        )


class Tally(BaseModel):
    photos: int = 0
    frames: int = 0
    unreadable: int = 0  # inputs


class Catalogue(BaseModel):
    version: int = FORMAT_VERSION
    recipe: str
    effort: Effort = DEFAULT_EFFORT
    fps: float = Field(DEFAULT_FPS, gt=0)
    base: str = ""  # the folder that relative sources start from
    finished: bool = False
    shards: dict[Annotated[str, Field(pattern=SHARD_NAME)], Tally] = Field(default_factory=dict)


def parse_catalogue(shelf: Shelf, content: bytes) -> Catalogue:
    try:
        fields = parse_json(content)
        refuse_newer(shelf, fields["version"], FORMAT_VERSION)
        return Catalogue.model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedIndexError(shelf, CATALOGUE, "can't be read") from error


def given_inputs(shelf: Shelf) -> tuple[str, ...]:
    try:
        return _GIVEN.validate_python(parse_json(shelf.read(INPUTS) or b""))
    except ValueError as error:
        raise DamagedIndexError(shelf, INPUTS, "can't be read") from error


def write_given_inputs(shelf: Shelf, given: Sequence[str]) -> None:
    shelf.write(INPUTS, json.dumps(given).encode())


def read_shard(shelf: Shelf, name: str) -> Shard:
    if (content := shelf.read(name)) is None:
        raise DamagedIndexError(shelf, name, "is missing")
    try:
        return Shard(content)
    except _DAMAGE as error:
        raise DamagedIndexError(shelf, name, "is cut short or changed") from error


def is_index(given: object) -> bool:
    """Whether this is an `Index`, or the path or URL of one, whole or not."""
    if not isinstance(given, str | PathLike):
        return isinstance(given, Index)
    with suppress(OSError, ValueError, UnreadableFileError):  # Listing it as an input reports that.
        if isinstance(place := output_folder(given), Path):
            return (place / CATALOGUE).is_file() or (place / INPUTS).is_file()
        return not place.is_web and suffix_of(place.name) in ("", ".index") and bool((place / INPUTS).files())
    return False


def index_among(inputs: "Inputs | Index") -> "tuple[Inputs, Index | None]":
    """The inputs as a list, and the index if they are one. Among several, only local ones are looked into."""
    given = one_or_many(inputs)
    if not any(is_index(one) for one in given if len(given) == 1 or not is_url(one)):
        return given, None
    if len(given) > 1:
        raise LogoscopeError("an index must be the only input; `logoscope index` adds photos and videos to it")
    return [], given[0] if isinstance(given[0], Index) else Index(given[0])


class Index:
    """What `logoscope index` wrote. One that is empty, damaged or from other weights is refused.

    Args:
        location: its folder or URL.
    """

    def __init__(self, location: Location) -> None:
        self.shelf = Shelf(output_folder(location))
        if (content := self.shelf.read(CATALOGUE)) is None:
            if is_index(location):
                raise DamagedIndexError(self.shelf, CATALOGUE, "is missing")
            raise LogoscopeError(f"{self} is no index; `logoscope index` makes one")
        self.catalogue = parse_catalogue(self.shelf, content)
        tallies = self.catalogue.shards.values()
        self.photos, self.frames = sum(one.photos for one in tallies), sum(one.frames for one in tallies)
        if self.catalogue.recipe != recipe_of(shipped_networks(), self.catalogue.effort):
            raise LogoscopeError(
                f"the index {self} was made with other weights; `logoscope index --out {self}` brings it up to date"
            )
        if not len(self):
            raise LogoscopeError(f"the index {self} is empty: no photo or frame has been described into it")

    def __str__(self) -> str:
        return str(self.shelf)

    def __len__(self) -> int:
        """Its photos and frames."""
        return self.photos + self.frames

    def shard(self, name: str) -> Shard:
        try:
            return read_shard(self.shelf, name)
        except DamagedIndexError:
            if name not in parse_catalogue(self.shelf, self.shelf.read(CATALOGUE) or b"").shards:
                raise LogoscopeError(f"the index {self} was updated while it was read; try again") from None
            raise

    def shards(self) -> Iterator[Shard]:
        return map(self.shard, self.catalogue.shards)

    def described(self) -> Iterator[Described]:
        """A record for each photo and frame, and for each fault; a video's are together and in order."""
        for shard in self.shards():
            for item, rows in shard.inputs():
                yield from self._completed(shard, item, rows)
                if item.error is not None:
                    yield Described(shard.fault(item, rows), None)

    def _completed(self, shard: Shard, item: Item, rows: range) -> Iterator[Described]:
        """Frames that a search left undescribed are described now, if their video is at hand."""
        lacking = shard.undescribed(rows) if len(rows) > 1 else []
        with ExitStack() as stack:
            fresh: Iterator[Any] = iter(())
            if lacking:
                spot = Describer(shipped_networks(), self.catalogue.effort).spot
                with suppress(UnreadableFileError):
                    path = stack.enter_context(self.original(item.source, item.sha256))
                    frames = frames_at(path, [shard.blank(item, row).time or 0 for row in lacking])
                    fresh = stack.enter_context(closing(ordered_map(lambda one: spot(one[1].photo()), frames)))
            due = set(lacking)
            for row in rows:
                stored = shard.described(item, row)
                if row in due and (spotted := next(fresh, None)) is not None:
                    stored = stored._replace(description=spotted.seen.description, carried=False)
                yield stored

    @contextmanager
    def original(self, source: str, sha256: str | None) -> Iterator[Path]:
        """The file that was described. Raises `UnreadableFileError` if it has gone or changed."""
        with self._file(source) as path:
            if content_digest(path) != sha256:
                raise UnreadableFileError(source, "it has changed since it was indexed")
            yield path

    def picture(self, result: Result, long_side: int = LONG_SIDE) -> Photo:
        """A record's photo or frame, read again. Raises `UnreadableFileError`."""
        with self.original(result.source, result.sha256) if result.time is None else self._file(result.source) as path:
            return picture_at(path, result.time, long_side)

    @contextmanager
    def _file(self, source: str) -> Iterator[Path]:
        if not is_url(source):
            yield Path(self.catalogue.base, source)
            return
        with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
            Url(source).download(copy := Path(scratch, "copy" + suffix_of(Url(source).name)[:8]))
            yield copy
