"""Reading a video's frames as a player shows them, by their real timestamps."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.photos import Photo
from logoscope.media.video.decoding import Decoder, samples_between

MAX_FRAME_PIXELS = 8192 * 8192

# Playlists, concat scripts and the like name other files or URLs, so they are not on the list; nor is any protocol.
_SELF_CONTAINED = {
    "format_whitelist": "asf,avi,dv,flv,gif,h264,hevc,ivf,m4v,matroska,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg,rm,wtv,"
    "yuv4mpegpipe",
    "protocol_whitelist": "none",
}
_UNSPECIFIED_COLOURS = 2


@dataclass(frozen=True)
class Display:
    """What a player does to a decoded picture: stretch its pixels, then turn or mirror it."""

    pixel_aspect: float
    transposed: bool
    mirrored: bool
    upended: bool

    @classmethod
    def of(cls, stream: VideoStream, picture: av.VideoFrame) -> "Display":
        matrix = picture.side_data.get("DISPLAYMATRIX")
        a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        aspect = float(stream.sample_aspect_ratio or 1)
        aspect = aspect if 1 / 8 <= aspect <= 8 else 1.0
        return cls(aspect, True, c < 0, b < 0) if abs(b) > abs(a) else cls(aspect, False, a < 0, d < 0)


@dataclass(frozen=True)
class Frame:
    """A sampled frame. Turning it into RGB is left to `photo`, so that another thread can do it."""

    time: float
    end: float  # where the stretch of video that it stands for ends
    picture: av.VideoFrame
    display: Display

    def photo(self, long_side: int | None = None) -> Photo:
        """With `long_side`, a larger frame's pixels are reduced to that."""
        picture, display = self.picture, self.display
        width, height = max(round(picture.width * display.pixel_aspect), 1), picture.height
        scale = min(1.0, long_side / max(width, height)) if long_side else 1.0
        untagged_hd = picture.colorspace == _UNSPECIFIED_COLOURS and min(picture.width, picture.height) >= 720
        pixels: Pixels = picture.to_ndarray(
            width=max(round(width * scale), 1),
            height=max(round(height * scale), 1),
            format="rgb24",
            src_colorspace="ITU709" if untagged_hd else None,
            threads=1,
        )
        if display.transposed:
            pixels, width, height = cv2.transpose(pixels), height, width
        if display.mirrored:
            pixels = cv2.flip(pixels, 1)
        if display.upended:
            pixels = cv2.flip(pixels, 0)
        return Photo(np.ascontiguousarray(pixels), width, height)


@contextmanager
def opened(path: Path) -> Iterator[tuple[InputContainer, VideoStream]]:
    try:
        if not path.stat().st_size:
            raise UnreadableFileError(path, "the file is empty")
        with (
            path.open("rb") as file,
            av.open(file, "r", container_options=_SELF_CONTAINED, metadata_errors="replace") as container,
        ):
            yield container, _main_stream(path, container)
    except av.FFmpegError as error:
        raise UnreadableFileError(path, "it is no video, or it is cut short or damaged before any frame") from error
    except OSError as error:
        raise UnreadableFileError(path, f"it can't be read: {error.strerror}") from error


def _main_stream(path: Path, container: InputContainer) -> VideoStream:
    stream = container.streams.best("video")
    if not isinstance(stream, VideoStream) or stream.disposition & av.stream.Disposition.attached_pic:
        raise UnreadableFileError(path, "it has no video track")
    if stream.codec_context is None:
        raise UnreadableFileError(path, "its video codec is not supported")
    if stream.width * stream.height > MAX_FRAME_PIXELS:
        raise UnreadableFileError(path, f"its frames have more than {MAX_FRAME_PIXELS:,} pixels")
    stream.codec_context.options = {"max_pixels": str(MAX_FRAME_PIXELS)}
    return stream


def video_seconds(path: Path) -> float | None:
    """The length that the file declares, or None where it declares none or can't be opened."""
    try:
        with opened(path) as (container, _):
            return container.duration / av.time_base if container.duration else None
    except UnreadableFileError:
        return None


def read_frames(path: Path, fps: float | None = None) -> Iterator[Frame]:
    """The first frame and those on screen at each multiple of 1 / `fps` seconds, each once; without `fps`, all.

    A damaged file gives all that can be read and then raises `UnreadableFileError`.
    """
    if fps is not None and not 0 < fps < math.inf:
        raise LogoscopeError(f"frames per second must be a number above 0, not {fps}")
    with opened(path) as (container, stream):
        decoder = Decoder(container, stream, fps)
        sample: Frame | None = None
        for start, end, picture in decoder.pictures():
            if sample is None:
                sample = Frame(start, end, picture, Display.of(stream, picture))
            elif fps is None or start > sample.end or samples_between(start, end, fps):
                yield sample
                sample = Frame(start, end, picture, sample.display)
            else:
                sample = replace(sample, end=end)
        if sample is None:
            raise UnreadableFileError(path, "none of its frames can be decoded")
        yield sample
        if fault := decoder.fault():
            raise UnreadableFileError(path, fault)
