"""The descriptions of some whole inputs, as one file that never changes."""

import io
import json
import math
import zlib
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from logoscope.core.arrays import Indices
from logoscope.core.detections import Result
from logoscope.core.json_text import parse_json
from logoscope.index.described import Described
from logoscope.index.store.codes import CODE_BYTES, decode_readings, decode_vectors, encode_reading, encode_vectors
from logoscope.recognition.describe import Description, Regions
from logoscope.recognition.describe.reader import Reading
from logoscope.search.video import end_of

PICTURE = np.dtype(
    [
        ("size", "<u4", 2),
        ("time", "<f8"),  # NaN for a photo
        ("duration", "<f8"),
        ("page", "<u4"),  # 0 for none
        ("shift", "<f4", 2),  # NaN at a cut
        ("carried", "?"),
        ("regions", "<u2"),  # Each of these three is its share of the array of that name.
        ("readings", "<u2"),
        ("text", "<u2"),
    ]
)
REGION = np.dtype([("box", "<u2", 4), ("finder", "<f2"), ("wholeness", "<f2")])
_WHOLE_SIDE = 2**16 - 1  # Boxes are in such parts of the picture's sides.
_REGION_BYTES = REGION.itemsize + CODE_BYTES
# For regions and lettering. With a photo's name and digest, that stays under 4,000 bytes.
_PHOTO_BYTES, _FRAME_BYTES = 3700, 16_000
_LETTERING_SHARE = 0.45  # of those, where the regions could fill them all


class Packed(NamedTuple):
    """Some pictures' descriptions."""

    pictures: Any  # of `PICTURE`
    regions: Any  # of `REGION`
    codes: Indices  # a row for each region
    readings: Indices  # bytes
    text: Indices  # bytes: the readings' letters, with no spaces

    @classmethod
    def joined(cls, parts: Sequence["Packed"]) -> "Packed":
        none = np.zeros(0, np.uint8)
        empty = cls(np.zeros(0, PICTURE), np.zeros(0, REGION), none.reshape(0, CODE_BYTES), none, none)
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

    @property
    def has_frames(self) -> bool:
        return not np.isnan(self.pictures["time"]).all()


def pack(described: Described) -> Packed:
    """What exceeds the allowance is left out: the weakest regions, and the lines that are dearest for what they say."""
    result, description = described.result, described.description
    assert description is not None
    allowance = _PHOTO_BYTES if result.time is None else _FRAME_BYTES
    regions, readings = description
    encoded, texts = [encode_reading(one) for one in readings], [one.text.replace(" ", "") for one in readings]
    costs = np.array([len(one) + len(text) for one, text in zip(encoded, texts, strict=True)], int)
    order = np.argsort(costs / [len(text) + 1e-3 for text in texts], kind="stable")
    room = max(allowance * _LETTERING_SHARE, allowance - len(regions.boxes) * _REGION_BYTES)
    kept = np.sort(order[np.cumsum(costs[order]) <= room])
    count = min(len(regions.boxes), (allowance - costs[kept].sum()) // _REGION_BYTES)

    rows, size = np.zeros(count, REGION), (result.width, result.height)
    rows["box"] = np.rint((regions.boxes[:count] / (size * 2)).clip(0, 1) * _WHOLE_SIDE)
    rows["finder"], rows["wholeness"] = regions.finder_scores[:count], regions.wholeness[:count]
    lines, text = b"".join(encoded[at] for at in kept), "".join(texts[at] for at in kept).encode()
    when = np.nan if result.time is None else result.time, result.duration or 0, result.page or 0
    picture = size, *when, described.shift or (np.nan, np.nan), described.carried, count, len(lines), len(text)
    arrays = (np.frombuffer(content, np.uint8) for content in (lines, text))
    return Packed(np.array([picture], PICTURE), rows, encode_vectors(regions.embeddings[:count]), *arrays)


class Item(NamedTuple):
    """One input."""

    source: str
    stamp: str | None  # None where it could not be read, so that it is tried again
    sha256: str | None
    error: str | None
    pictures: int


def shard_bytes(items: Sequence[Item], parts: Sequence[Packed]) -> bytes:
    """NumPy's archive: a zip, which has a checksum for each array."""
    listed = np.frombuffer(zlib.compress(json.dumps(items).encode(), 1), np.uint8)
    np.savez(content := io.BytesIO(), items=listed, **Packed.joined(parts)._asdict())
    return content.getvalue()


def _starts(counts: Any) -> Indices:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


class Shard:
    """Pictures are known by their row. `starts` has, for an array, where each picture's share begins, and the end."""

    def __init__(self, content: bytes) -> None:
        """Raises what `zipfile` and NumPy do for a damaged file, or a `ValueError`."""
        with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
            self.packed = packed = Packed(*(arrays[name] for name in Packed._fields))
            self.items = list(map(Item._make, parse_json(zlib.decompress(arrays["items"]))))
        self.starts = {name: _starts(packed.pictures[name]) for name in ("regions", "readings", "text")}
        self.starts["codes"] = self.starts["regions"]
        self._first_rows = _starts([item.pictures for item in self.items]).tolist()
        complete = all(len(getattr(packed, name)) == starts[-1] for name, starts in self.starts.items())
        kinds = [(array.dtype, array.shape[1:]) for array in (*packed, *Packed.joined(()))]
        if not (complete and self._first_rows[-1] == len(self) and kinds[: len(packed)] == kinds[len(packed) :]):
            raise ValueError("its arrays don't agree")

    def __len__(self) -> int:
        return len(self.packed.pictures)

    def inputs(self) -> Iterator[tuple[Item, range]]:
        """Each with the rows of its pictures."""
        return zip(self.items, map(range, self._first_rows, self._first_rows[1:]), strict=False)

    def item_of(self, row: int) -> Item:
        return self.items[bisect_right(self._first_rows, row) - 1]

    def is_frame(self, row: int) -> bool:
        return not math.isnan(self._columns[row][1])

    def undescribed(self, rows: range) -> list[int]:
        """The frames to which a search carried its hits: they show what the described ones around them do."""
        return (rows.start + np.flatnonzero(self.packed.pictures["carried"][rows.start : rows.stop])).tolist()

    def part(self, rows: range) -> Packed:
        spans = {name: slice(starts[rows.start], starts[rows.stop]) for name, starts in self.starts.items()}
        spans["pictures"] = slice(rows.start, rows.stop)
        return Packed(*(array[spans[name]] for name, array in zip(Packed._fields, self.packed, strict=True)))

    def rows_of(self, name: str, places: Indices) -> Indices:
        """The pictures that own these places of an array."""
        return np.searchsorted(self.starts[name], places, "right") - 1

    def regions(self, places: Indices) -> Regions:
        rows, sizes = self.packed.regions[places], self.packed.pictures["size"][self.rows_of("regions", places)]
        boxes = (rows["box"] * (np.tile(sizes, 2) / _WHOLE_SIDE)).astype(np.float32)
        scores, wholeness = (rows[name].astype(np.float32) for name in ("finder", "wholeness"))
        return Regions(boxes, scores, decode_vectors(self.packed.codes[places]), wholeness)

    def readings(self, row: int) -> list[Reading]:
        return list(decode_readings(self.packed.readings[slice(*self.starts["readings"][row : row + 2])].tobytes()))

    def description(self, row: int) -> Description:
        return Description(self.regions(np.arange(*self.starts["regions"][row : row + 2])), self.readings(row))

    @cached_property
    def _columns(self) -> list[tuple]:
        return list(
            zip(*(self.packed.pictures[name].tolist() for name in ("size", "time", "duration", "page")), strict=True)
        )

    def blank(self, item: Item, row: int) -> Result:
        """The picture's result, with no hits."""
        (width, height), time, duration, page = self._columns[row]
        if math.isnan(time):
            return Result(item.source, width, height, sha256=item.sha256)
        return Result(item.source, width, height, time=time, duration=duration, sha256=item.sha256, page=page or None)

    def shift(self, row: int) -> tuple[float, float] | None:
        shift = self.packed.pictures["shift"][row]
        return None if np.isnan(shift[0]) else tuple(shift.tolist())

    def fault(self, item: Item, rows: range) -> Result:
        """The last result of an input that has an `error`."""
        if not rows:
            return Result(item.source, error=item.error)
        return Result(item.source, time=end_of(self.blank(item, rows[-1])), sha256=item.sha256, error=item.error)

    def described(self, item: Item, row: int) -> Described:
        carried = bool(self.packed.pictures["carried"][row])
        return Described(self.blank(item, row), self.description(row), self.shift(row), carried)
