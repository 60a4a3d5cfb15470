"""Searching inputs in one process: the work that a search does itself, or hands to Ray's workers."""

import os
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeAlias

from logoscope.core.detections import Result
from logoscope.core.effort import Effort
from logoscope.core.errors import UnreadableFileError
from logoscope.core.parallel import core_count, threaded_map
from logoscope.core.urls import TRANSFERS
from logoscope.core.written import Written
from logoscope.media.decoding import HEAD_BYTES, picture_format
from logoscope.media.discovery import is_video, suffix_of
from logoscope.media.photos import Photo
from logoscope.media.remote import RemoteFile
from logoscope.media.video import has_frames
from logoscope.runtime.device import Device
from logoscope.search.folder.identity import file_stamp, memory_stamp
from logoscope.search.hit_pictures import write_hit_picture
from logoscope.search.in_memory import as_photo, digest_of, spooled
from logoscope.search.inputs import Held, Input
from logoscope.search.options import Options
from logoscope.search.photos import content_digest, look_at, result_of
from logoscope.search.spotter import Spotter
from logoscope.search.video import search_video

Stamped: TypeAlias = tuple[Result, str | None]  # An input's last result has its stamp from before it was read.

# For each core. While one thread is in Python, a second keeps the networks busy; those that wait for a GPU make up its
# next batch.
THREADS = {Device.CPU: 2, Device.CUDA: 4}


class _File(NamedTuple):
    source: str
    path: Path
    original: RemoteFile | None = None  # of which `path` is a copy
    error: str | None = None  # why there is no copy

    def stamp(self) -> str | None:
        return self.original.stamp if self.original else file_stamp(self.path)

    def release(self) -> None:
        if self.original:
            self.path.unlink(missing_ok=True)


def is_video_input(file: Input) -> bool:
    return not isinstance(file, Held) and is_video(file if isinstance(file, str) else file.url.name)


def _out_of_reach(path: Path) -> str | None:
    if os.path.isdir(path):  # noqa: PTH112 (it never raises)
        return "the folder can't be listed"
    is_broken = os.path.islink(path) and not os.path.exists(path)  # noqa: PTH110, PTH114
    return "it is a link to something that does not exist, or can't be reached" if is_broken else None


def _fetch(scratch: str, file: RemoteFile) -> _File:
    copy = _File(str(file.url), Path(scratch, uuid.uuid4().hex + suffix_of(file.url.name)[:8]), file)
    try:
        file.url.download(copy.path)
    except UnreadableFileError as error:
        copy.release()
        return copy._replace(error=error.cause)
    return copy


@dataclass(frozen=True)
class Searcher:
    spotter: Spotter
    options: Options
    base: str  # the folder that relative paths start from
    out: Written | None  # for the pictures

    @property
    def _threads(self) -> int:
        return core_count() * THREADS[Device(self.options.device)]

    def search(self, inputs: Iterable[Input]) -> Iterator[Stamped]:
        """Remote files are copied to a scratch folder a little ahead of the search, and removed after it."""
        for (videos, kind), group in groupby(inputs, lambda file: (is_video_input(file), type(file))):
            if kind is Held:
                pictures = [one for one in group if isinstance(one, Held)]
                # Starting a thread for one picture would cost a share of its search.
                each = threaded_map(self._held, pictures, self._threads) if pictures[1:] else map(self._held, pictures)
                yield from (stamped for results in each for stamped in results)
                continue
            if kind is str:
                yield from self._files(map(self._local, map(str, group)), videos)
                continue
            with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
                remote = (file for file in group if isinstance(file, RemoteFile))
                threads, ahead = (1, 1) if videos else (TRANSFERS, None)
                with closing(threaded_map(partial(_fetch, scratch), remote, threads, ahead)) as copies:
                    yield from self._files(copies, videos)

    def _local(self, source: str) -> _File:
        return _File(source, Path(self.base, source))

    def _files(self, files: Iterable[_File], videos: bool) -> Iterator[Stamped]:
        if videos:
            return (stamped for file in files for stamped in self._video(file))
        return (stamped for results in threaded_map(self._by_content, files, self._threads) for stamped in results)

    def _by_content(self, file: _File) -> Iterable[Stamped]:
        """What turns out to have frames is searched only when its turn comes, as it takes all the threads."""
        return self._video(file) if not file.error and has_frames(file.path) else [self._photo(file)]

    def _photo(self, file: _File) -> Stamped:
        if file.error:
            return Result(file.source, error=file.error), None
        stamp = file.stamp()
        result, photo = look_at(self.spotter, file.path, file.source, self.options.min_score, self.options.explain)
        if result.error is not None:
            result = replace(result, error=_out_of_reach(file.path) or result.error)
        self._draw(result, photo)
        file.release()
        return result, stamp

    def _held(self, held: Held) -> Iterable[Stamped]:
        if isinstance(held.content, bytes) and picture_format(held.content[:HEAD_BYTES]) != "JPEG":
            with spooled(held.content) as path:
                if has_frames(path):
                    return self._held_video(held.source, held.content)
        return [self._held_photo(held)]

    def _held_video(self, source: str, content: bytes) -> Iterator[Stamped]:
        with spooled(content) as path:
            for result, stamp in self._video(_File(source, path)):
                yield result, stamp and result.sha256 and memory_stamp(result.sha256)

    def _held_photo(self, held: Held) -> Stamped:
        """Pixels are hashed only for a results folder, which needs to know them again."""
        settings = held.source, self.options.min_score, self.options.explain
        if isinstance(held.content, bytes):
            result, photo = look_at(self.spotter, held.content, *settings)
        else:
            photo = as_photo(held.content, self.spotter.decode_side)
            result = result_of(
                self.spotter, photo, *settings, digest_of(held.content) if self.out is not None else None
            )
        self._draw(result, photo)
        return result, result.sha256 and memory_stamp(result.sha256)

    def _draw(self, result: Result, photo: Photo | None) -> None:
        if self.out is not None and self.options.pictures and photo:
            write_hit_picture(self.out, result, photo)

    def _video(self, file: _File) -> Iterator[Stamped]:
        if file.error:
            yield Result(file.source, error=file.error), None
            return
        options, annotate = self.options, self.options.annotate_video and self.out is not None
        stamp, held = file.stamp(), None
        try:
            digest = content_digest(file.path)
        except UnreadableFileError as error:
            yield Result(file.source, error=_out_of_reach(file.path) or error.cause), None
            return
        every_sample = options.every_sample or getattr(self.spotter, "effort", None) == Effort.THOROUGH
        settings = options.min_score, options.fps, self.out, annotate, self._threads, every_sample
        for result in search_video(self.spotter, file.path, file.source, *settings):
            if held:
                yield held, None
            held = result if result.time is None and result.error else replace(result, sha256=digest)
        file.release()
        if held:
            yield held, stamp
