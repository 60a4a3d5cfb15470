"""Going back to one frame of a video, without decoding all that comes before it."""

from functools import lru_cache
from itertools import dropwhile, pairwise
from pathlib import Path
from typing import cast

import av

from logoscope.core.errors import UnreadableFileError
from logoscope.media.video import Display, Frame, is_picture_file, opened, read_frames
from logoscope.media.video.decoding import Decoder, clock

_ROUNDING = 1e-3  # seconds; results store rounded times
_RUN_UPS = (0, 3, 20)  # seconds; in a file without an index, a seek lands between key frames
_STEADY_STEP = 1.0  # seconds between stored pictures


def frame_at(path: Path, time: float) -> Frame:
    """The frame that `read_frames` gives for `time`. Raises `UnreadableFileError`."""
    if is_picture_file(path):
        if frame := next((frame for frame in read_frames(path) if frame.end > time + _ROUNDING), None):
            return frame
        raise UnreadableFileError(path, f"it has no frame at {clock(time)}")
    starts = [time - run_up for run_up in _RUN_UPS if time > run_up]
    if starts and _has_one_clock(path, path.stat().st_mtime_ns if path.exists() else 0):
        for start in starts:
            frame = _read_on(path, start, time)
            if frame and abs(frame.time - time) <= _ROUNDING:  # After a seek, some containers only guess times.
                return frame
    if frame := _read_on(path, None, time):
        return frame
    raise UnreadableFileError(path, f"it has no frame at {clock(time)}")


def _read_on(path: Path, start: float | None, time: float) -> Frame | None:
    """The first frame that lasts past `time`, reading from the key frame near `start`, or from the beginning."""
    with opened(path) as (container, stream):
        pictures = Decoder(container, stream, None).pictures()
        if start is not None:
            try:
                container.seek(round((start + _ROUNDING) * av.time_base) + (container.start_time or 0))
            except (av.FFmpegError, OSError):
                return None
            pictures = dropwhile(lambda timed: not timed[2].key_frame, pictures)
        for begin, end, picture, neighbours in pictures:
            if end > time + _ROUNDING:
                return Frame(begin, end, picture, Display.of(stream, picture), neighbours)
    return None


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
