"""Going back to a frame or stretch of a video, without decoding all that comes before it."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing, suppress
from functools import lru_cache
from itertools import dropwhile, pairwise
from pathlib import Path
from typing import cast

import av

from logoscope.core.errors import UnreadableFileError
from logoscope.media.video import Display, Frame, is_picture_file, opened, read_frames
from logoscope.media.video.decoding import Decoder, clock

_ROUNDING = 1e-3  # seconds; results store rounded times
_INSTANT = 0.002  # seconds
_RUN_UPS = (0, 3, 20)  # seconds; in a file without an index, a seek lands between key frames
_WORTH_SEEKING = 10.0  # seconds; a shorter gap is decoded through
_STEADY_STEP = 1.0  # seconds between stored pictures


def frame_at(path: Path, time: float) -> Frame:
    """The frame that `read_frames` gives for `time`. Raises `UnreadableFileError`."""
    with closing(_frames_from(path, time)) as frames:
        return next(frames)


def frames_within(path: Path, spans: Sequence[tuple[float, float]]) -> Generator[tuple[int, Frame], None, None]:
    """All frames of some stretches, which are in order and apart, each with the index of its stretch."""
    frame: Frame | None = None
    with ExitStack() as stack:
        for index, (start, end) in enumerate(spans):
            if frame is None or (start - frame.end > _WORTH_SEEKING and _can_seek(path)):
                stack.close()
                frame = next(frames := stack.enter_context(closing(_frames_from(path, start))))
            while frame is not None and frame.time < end - _ROUNDING:
                if frame.end > start + _ROUNDING:
                    yield index, frame
                if frame.end > end - _ROUNDING:
                    break
                frame = next(frames, None)


def frames_at(path: Path, times: Sequence[float]) -> Iterator[tuple[int, Frame]]:
    """One for each time, with its number, until one can't be read."""
    count = 0
    with suppress(UnreadableFileError):
        for number, frame in frames_within(path, [(time, time + _INSTANT) for time in times]):
            if number == count:
                count += 1
                yield number, frame


def _can_seek(path: Path) -> bool:
    return not is_picture_file(path) and _has_one_clock(path, path.stat().st_mtime_ns if path.exists() else 0)


def _frames_from(path: Path, time: float) -> Generator[Frame, None, None]:
    """From the first that lasts past `time`. Raises if there is none."""
    starts = [time - run_up for run_up in _RUN_UPS if time > run_up]
    for start in (*(starts if starts and _can_seek(path) else ()), None):
        with closing(_read_on(path, start, time)) as frames:
            first = next(frames, None)
            # After a seek, some containers only guess times.
            if first and (start is None or abs(first.time - time) <= _ROUNDING):
                yield first
                yield from frames
                return
    raise UnreadableFileError(path, f"it has no frame at {clock(time)}")


def _read_on(path: Path, start: float | None, time: float) -> Generator[Frame, None, None]:
    """The frames that last past `time`, reading from the key frame near `start`, or from the beginning."""
    if is_picture_file(path):
        yield from (frame for frame in read_frames(path) if frame.end > time + _ROUNDING)
        return
    with opened(path) as (container, stream):
        pictures = Decoder(container, stream, None).pictures()
        if start is not None:
            try:
                container.seek(round((start + _ROUNDING) * av.time_base) + (container.start_time or 0))
            except (av.FFmpegError, OSError):
                return
            pictures = dropwhile(lambda timed: not timed[2].key_frame, pictures)
        display = None
        for begin, end, picture, neighbours in pictures:
            if end > time + _ROUNDING:
                display = display or Display.of(stream, picture)
                yield Frame(begin, end, picture, display, neighbours)


@lru_cache(maxsize=64)
def _has_one_clock(path: Path, modified: int) -> bool:
    """A broadcast may reset its clock, and a seek would then land in the wrong part. `modified` keys the cache."""
    with opened(path) as (container, stream):
        if not container.format.flags & cast(int, av.format.Flags.ts_discont.value):
            return True
        ticks = (packet.dts for packet in container.demux(stream) if packet.dts is not None)
        try:
            return all(
                0 <= (after - before) * (stream.time_base or 0) <= _STEADY_STEP for before, after in pairwise(ticks)
            )
        except (av.FFmpegError, OSError):
            return False
