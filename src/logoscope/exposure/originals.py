"""Going back to the photos and videos that were searched, for pictures that prove a hit."""

import hashlib
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

from logoscope.core.detections import Result
from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import file_digest
from logoscope.core.urls import is_url
from logoscope.exposure.hits import Hit, is_frame
from logoscope.media.animation import pages
from logoscope.media.decoding import open_picture
from logoscope.media.discovery import is_video
from logoscope.media.photos import Photo, read_photo, shown_photo
from logoscope.media.video.seeking import frame_at
from logoscope.search.folder import Run
from logoscope.search.folder.identity import file_stamp, size_of
from logoscope.search.video.thumbnails import close_up

_CHANGED = "the file has changed since the search"


class Crop(NamedTuple):
    jpeg: bytes | None
    remark: str | None = None  # if anything is amiss


def relocated(source: str, folder: Path) -> Path:
    """The file in `folder` whose path shares the longest ending with `source`."""
    parts = [part for part in Path(source).parts if part not in (Path(source).anchor, "..")]
    places = (folder.joinpath(*parts[start:]) for start in range(len(parts)))
    return next((place for place in places if place.is_file()), folder)


class Originals:
    """`stamps` has the videos' stamps, which spare reading one through. Files are looked for in `moved`, if given."""

    def __init__(self, run: Run, moved: Path | None, stamps: Mapping[str, str]) -> None:
        self._run, self._moved, self._stamps = run, moved, stamps
        self._is_unchanged = cache(self._check)

    def path(self, picture: Result) -> Path:
        """The file of a frame or page, if it is still as it was searched. Raises `UnreadableFileError`."""
        path = self._locate(picture.source)
        if not self._is_unchanged(path, picture.sha256, self._stamps.get(picture.source)):
            raise UnreadableFileError(path, _CHANGED)
        return path

    def crop(self, hit: Hit, size: tuple[int, int]) -> Crop:
        stored, (left, top, right, bottom) = hit.picture, hit.found.box
        needed = size[0] * max(stored.width, stored.height) / max(right - left, bottom - top, 1)
        try:
            photo = self._read(stored, math.ceil(needed))
        except UnreadableFileError as error:
            return Crop(None, f"No crop: {error.cause}.")
        except OSError:
            return Crop(None, "No crop: the file can no longer be read.")
        if (photo.width, photo.height) != (stored.width, stored.height):
            return Crop(None, f"No crop: {_CHANGED}.")
        unverified = not (stored.sha256 or is_frame(stored))
        return Crop(close_up(photo, hit.found, size), "Not verified: no SHA-256 was stored." if unverified else None)

    def _locate(self, source: str) -> Path:
        if is_url(source) and not self._moved:  # Opening someone's results must not send requests.
            kind = "video" if is_video(source) else "photo"
            raise UnreadableFileError(source, f"the {kind} is behind a URL, and --photos-in names no local copy")
        path = relocated(source, self._moved) if self._moved else self._run.locate(source)
        if not path.is_file():
            raise UnreadableFileError(source, "the file has moved or is gone")
        return path

    @staticmethod
    def _check(path: Path, sha256: str | None, stamp: str | None) -> bool:
        now = file_stamp(path) or ""
        if sha256:
            return now == stamp or file_digest(path) == sha256
        return stamp is None or size_of(now) == size_of(stamp)

    def _read(self, stored: Result, long_side: int) -> Photo:
        if stored.page is not None:
            with open_picture(self.path(stored)) as image:
                if stored.page not in pages(image):
                    raise UnreadableFileError(stored.source, _CHANGED)
                return shown_photo(image)
        if stored.time is not None:
            return frame_at(self.path(stored), stored.time).photo(long_side)
        content = self._locate(stored.source).read_bytes()
        if stored.sha256 and hashlib.sha256(content).hexdigest() != stored.sha256:
            raise UnreadableFileError(stored.source, _CHANGED)
        return read_photo(content, long_side)
