"""What a batch of photos showed, in bounded memory, and crops that prove it."""

import hashlib
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from logoscope.core.detections import Detection, Result
from logoscope.core.errors import UnreadableFileError
from logoscope.media.photos import read_photo
from logoscope.search.video.thumbnails import close_up

MAX_MATCHES = 500  # on the page; evidence.csv has them all
MAX_UNREADABLE = 200
_CROP_SIZE = (360, 270)


@dataclass(frozen=True, order=True)
class Match:
    """A brand's best box in one photo. Better matches sort later; of two equal ones, the earlier photo is better."""

    rank: tuple[float, int]
    photo: Result = field(compare=False)
    found: Detection = field(compare=False)


class Photos:
    """Counts every photo and keeps each brand's best matches."""

    def __init__(self) -> None:
        self.searched = 0
        self.matched = 0
        self.by_brand: Counter[str] = Counter()
        self._best: dict[str, list[Match]] = defaultdict(list)

    def add(self, photo: Result, detections: Sequence[Detection]) -> None:
        self.searched += 1
        self.matched += bool(detections)
        for brand, found in {found.brand: found for found in sorted(detections, key=lambda one: one.score)}.items():
            self.by_brand[brand] += 1
            keep = heapq.heappush if len(self._best[brand]) < MAX_MATCHES else heapq.heappushpop
            keep(self._best[brand], Match((found.score, -self.searched), photo, found))

    def best(self, brand: str) -> list[Match]:
        return sorted(self._best[brand], reverse=True)


def relocated(source: str, folder: Path) -> Path:
    """The file in `folder` whose path shares the longest ending with `source`."""
    parts = [part for part in Path(source).parts if part not in (Path(source).anchor, "..")]
    places = (folder.joinpath(*parts[start:]) for start in range(len(parts)))
    return next((place for place in places if place.is_file()), folder)


def crop(match: Match, path: Path) -> tuple[bytes | None, str | None]:
    """A JPEG of the match, if `path` still holds the photo that was searched, and a remark if anything is amiss."""
    stored = match.photo
    try:
        if not path.is_file():
            return None, "No crop: the file has moved or is gone."
        content = path.read_bytes()
        if stored.sha256 and hashlib.sha256(content).hexdigest() != stored.sha256:
            return None, "No crop: the file has changed since the search."
        left, top, right, bottom = match.found.box
        needed = _CROP_SIZE[0] * max(stored.width, stored.height) / max(right - left, bottom - top, 1)
        photo = read_photo(content, math.ceil(needed))
    except (OSError, UnreadableFileError):
        return None, "No crop: the file can no longer be read."
    if (photo.width, photo.height) != (stored.width, stored.height):
        return None, "No crop: the file has changed since the search."
    return close_up(photo, match.found, _CROP_SIZE), None if stored.sha256 else "Not verified: no SHA-256 was stored."
