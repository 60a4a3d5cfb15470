"""Searching one photo."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from logoscope.core.detections import DEFAULT_MIN_SCORE, MENTION, Detection, Result
from logoscope.core.errors import UnreadableFileError
from logoscope.media.decoding import open_file, unreadable
from logoscope.media.photos import Photo, read_photo
from logoscope.media.video.seeking import frame_at
from logoscope.search.spotter import Spotter, seen_in

CANDIDATE_FLOOR = 0.05  # Boxes from this score are stored, so that the threshold can be lowered afterwards.
_EXPLAINED = 3


def part_mentions(found: Sequence[Detection], min_score: float) -> tuple[list[Detection], tuple[Detection, ...]]:
    """A spotter's boxes as the logos, and the mentions that reach the threshold."""
    mentions = tuple(box for box in found if box.basis == MENTION and box.score >= min_score)
    return [box for box in found if box.basis != MENTION], mentions


def split(
    found: Sequence[Detection], min_score: float, explain: bool = False
) -> tuple[tuple[Detection, ...], tuple[Detection, ...]]:
    """Boxes, best first, as a result's detections and candidates. `explain` keeps the nearest few however far."""
    under = [box for box in found if box.score < min_score]
    kept = [box for rank, box in enumerate(under) if box.score >= CANDIDATE_FLOOR or (explain and rank < _EXPLAINED)]
    return tuple(box for box in found if box.score >= min_score), tuple(kept)


def content_digest(source: Path | bytes) -> str:
    """The SHA-256. Raises `UnreadableFileError`."""
    with open_file(source) as file:
        try:
            return hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
        except OSError as error:
            raise unreadable(source, error.strerror or str(error)) from error


def picture_at(path: Path, time: float | None, long_side: int | None = None) -> Photo:
    """A photo, or a video's frame at `time`. With `long_side` it may come back reduced."""
    return read_photo(path, long_side) if time is None else frame_at(path, time).photo(long_side)


def look_at(
    spotter: Spotter, source: Path | bytes, name: str, min_score: float, explain: bool = False
) -> tuple[Result, Photo | None]:
    """The result, and the decoded photo for those who draw on it."""
    try:
        digest = content_digest(source)  # First, so that it never vouches for a file that changes meanwhile.
        photo = read_photo(source, spotter.decode_side)
    except UnreadableFileError as error:
        return Result(name, error=error.cause), None
    except OSError as error:
        return Result(name, error=error.strerror or str(error)), None
    return result_of(spotter, photo, name, min_score, explain, digest), photo


def result_of(spotter: Spotter, photo: Photo, name: str, min_score: float, explain: bool, digest: str | None) -> Result:
    return with_hits(Result(name, photo.width, photo.height, sha256=digest), spotter.spot(photo), min_score, explain)


def with_hits(result: Result, found: list[Detection], min_score: float, explain: bool) -> Result:
    logos, mentions = part_mentions(found, min_score)
    detections, candidates = split(logos, min_score, explain)
    return replace(result, detections=detections, candidates=candidates, mentions=mentions, seen=seen_in(found))


def search_photo(
    spotter: Spotter, source: Path | bytes, name: str, min_score: float = DEFAULT_MIN_SCORE, explain: bool = False
) -> Result:
    """A file that can't be read gives a result with an `error`."""
    return look_at(spotter, source, name, min_score, explain)[0]
