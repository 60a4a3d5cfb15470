"""From a container's packets to pictures on a player's clock, going on past damage."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TypeAlias, cast

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from logoscope.core.parallel import core_count

Neighbours: TypeAlias = tuple[av.VideoFrame | None, av.VideoFrame | None]  # the pictures before and after one

_MOST_THREADS = 16  # FFmpeg advises against more
_REORDERING = 32  # packets; H.264 lets pictures be stored at most 16 places from where they are shown
_CLOCK_JUMP = 10.0  # seconds; in a broadcast stream, a longer gap is a reset of its clock and not a pause
_END_TOLERANCE = 0.5  # seconds by which a whole file may end before its declared length


def samples_between(start: float, end: float, fps: float) -> bool:
    """Whether a multiple of 1 / `fps` falls in [start, end), allowing for timestamps rounded to milliseconds."""
    return math.ceil((start - 6e-4) * fps) < math.ceil((end - 6e-4) * fps)


def clock(seconds: float) -> str:
    """A time as h:mm:ss.t"""
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


class Decoder:
    """One pass over a video stream. With `fps`, pictures that are neither sampled nor referred to may be left out."""

    def __init__(self, container: InputContainer, stream: VideoStream, fps: float | None) -> None:
        self._container, self._stream = container, stream
        self._origin = (container.start_time or 0) / av.time_base
        self._tick = float(stream.time_base or 0)
        self._frame_seconds = 1 / float(stream.guessed_rate or 25)
        self._broadcast = bool(container.format.flags & cast(int, av.format.Flags.ts_discont.value))
        # Elsewhere, packets' times may be guesses, or a picture marked as unreferenced may serve a higher layer.
        skippable = stream.codec_context.name == "h264" and container.format.name.startswith(("mov", "matroska"))
        self._skip_at_fps = fps if skippable else None
        self._shown_until = 0.0
        self._read_until = 0.0  # on the file's own clock, over all its streams
        self._damaged_at: float | None = None
        self._broke_off = False
        stream.codec_context.thread_type = "AUTO"
        stream.codec_context.thread_count = min(core_count(), _MOST_THREADS)  # FFmpeg would exceed a worker's one core.

    def pictures(self) -> Iterator[tuple[float, float, av.VideoFrame, Neighbours]]:
        """Each picture with its start and end. It lasts until the next one, unless some were lost in between."""
        held: av.VideoFrame | None = None
        before: av.VideoFrame | None = None
        start, shift, lost = 0.0, 0.0, False
        for picture in self._decoded():
            if picture is None or picture.is_corrupt:
                self._note_damage(started=held is not None)
            if picture is None:
                lost = True
                continue
            due = self._shown_until
            time = due if picture.pts is None else max(self._seconds(picture.pts) + shift, 0.0)
            if held is not None:
                if time < start - 1 or (self._broadcast and time > due + _CLOCK_JUMP):
                    shift, time = shift + due - time, due
                elif time <= start:
                    time = due
                yield (
                    start,
                    min(due, time) if lost else time,
                    held,
                    (before, picture) if held.interlaced_frame else (None, None),
                )
            before, held, start, lost = held, picture, time, False
            self._shown_until = time + (picture.duration * self._tick if picture.duration > 0 else self._frame_seconds)
        if held is not None:
            yield start, self._shown_until, held, (before, None)

    def fault(self) -> str | None:
        """What was wrong with the file, once `pictures` has ended."""
        stop = clock(self._shown_until)
        if self._broke_off or self._read_until < self._declared_end() - _END_TOLERANCE:
            return f"the video is cut short: it was read up to {stop}"
        if self._damaged_at is not None:
            return f"the video is damaged, first at {clock(self._damaged_at)}; the rest was read up to {stop}"
        return None

    def _seconds(self, pts: int) -> float:
        return pts * self._tick - self._origin

    def _note_damage(self, started: bool) -> None:
        # A recording of a broadcast begins between key frames, with packets that no player can show.
        if self._damaged_at is None and (started or not self._broadcast):
            self._damaged_at = self._shown_until

    def _declared_end(self) -> float:
        if self._broadcast:
            return 0.0  # FFmpeg only estimates it
        if self._stream.duration and self._container.format.name.startswith("mov"):
            return ((self._stream.start_time or 0) + self._stream.duration) * self._tick
        return (self._container.duration or 0) / av.time_base

    def _packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self._container.demux():
                if packet.pts is not None and packet.time_base:
                    end = float((packet.pts + (packet.duration or 0)) * packet.time_base)
                    self._read_until = max(self._read_until, end)
                if packet.size and packet.stream_index == self._stream.index:
                    self._broke_off = packet.is_corrupt  # stands only if no whole packet follows
                    yield packet
        except (av.FFmpegError, OSError):
            self._broke_off = True

    def _decoded(self) -> Iterator[av.VideoFrame | None]:
        """None stands for a packet that could not be decoded."""
        codec = self._stream.codec_context
        for packet, next_pts in chain(_with_next_pts(self._packets()), [(None, None)]):
            codec.skip_frame = "NONREF" if packet is not None and self._unsampled(packet.pts, next_pts) else "DEFAULT"
            try:
                pictures = codec.decode(packet)
            except av.FFmpegError:
                yield None
                continue
            if any(picture.interlaced_frame for picture in pictures):
                self._skip_at_fps = None  # a packet may hold half a picture
            yield from pictures

    def _unsampled(self, pts: int | None, next_pts: int | None) -> bool:
        if self._skip_at_fps is None or pts is None or next_pts is None:
            return False
        return not samples_between(self._seconds(pts), self._seconds(next_pts), self._skip_at_fps)


def _with_next_pts(packets: Iterable[av.Packet]) -> Iterator[tuple[av.Packet, int | None]]:
    """Each packet, in stored order, with the timestamp of the picture that is shown after its own."""
    waiting: deque[av.Packet] = deque()
    nearby: deque[int] = deque(maxlen=2 * _REORDERING)

    def take() -> tuple[av.Packet, int | None]:
        packet = waiting.popleft()
        own = packet.pts
        return packet, None if own is None else min((pts for pts in nearby if pts > own), default=None)

    for packet in packets:
        waiting.append(packet)
        if packet.pts is not None:
            nearby.append(packet.pts)
        if len(waiting) > _REORDERING:
            yield take()
    while waiting:
        yield take()
