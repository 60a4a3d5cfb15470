"""Reading a video's frames as a player shows them, by their real timestamps."""

import math
import os
import re
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import av
import cv2
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.animation import frames, has_several_pictures, is_animation, pages
from logoscope.media.decoding import file_format, open_picture
from logoscope.media.photos import Photo, shown_photo
from logoscope.media.video.colour import deinterlaced, rgb_pixels
from logoscope.media.video.decoding import Decoder, Neighbours, samples_between

MAX_FRAME_PIXELS = 8192 * 8192

# Playlists, scripts and devices name other files or URLs, and FFmpeg would also play a text file or a still picture.
_NO_VIDEOS = re.compile(
    r"concat|hls|dash|imf|.*manifest|lavfi|sdp|rtp|rtsp|sap|vobsub|mlv|dvdvideo|avisynth|vapoursynth|fbdev|.*grab|"
    r".*v4l2|video4linux2|dshow|vfwcap|avfoundation|tty|x?bin|adf|idf|image2.*|.*_pipe|ico|fits|iff|txd|msp|frm"
)
_SELF_CONTAINED = {
    "format_whitelist": ",".join(name for name in av.formats_available if not _NO_VIDEOS.fullmatch(name)),
    "protocol_whitelist": "none",
}
_FEW_FRAMES = 50  # An animation of up to this many is a slide show, of which none may be missed.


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
    neighbours: Neighbours = (None, None)  # of an interlaced picture
    stands_alone: bool = False  # A page, or an animation's frame, need not continue the one before.
    page: int | None = None  # from 1

    def photo(self, long_side: int | None = None) -> Photo:
        """With `long_side`, a larger frame's pixels are reduced to that."""
        picture, display = self.picture, self.display
        width, height = max(round(picture.width * display.pixel_aspect), 1), picture.height
        scale = min(1.0, long_side / max(width, height)) if long_side else 1.0
        if picture.interlaced_frame:
            picture = deinterlaced(self.neighbours[0], picture, self.neighbours[1])
        pixels = rgb_pixels(picture, max(round(width * scale), 1), max(round(height * scale), 1))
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
            av.open(file, "r", container_options=_SELF_CONTAINED) as container,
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
    if stream.codec_context.width * stream.codec_context.height > MAX_FRAME_PIXELS:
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


def is_picture_file(path: Path) -> bool:
    """Whether Pillow reads its frames. What starts as a JPEG and is taken for a video is Motion JPEG."""
    return file_format(path) not in (None, "JPEG")


def plays(path: Path) -> bool:
    """Whether FFmpeg gets a frame from a file, whatever its name."""
    if not os.path.isfile(path):  # noqa: PTH113 (it never raises)
        return False
    try:
        with closing(_video_frames(path, None)) as found:
            return not next(found).picture.is_corrupt
    except UnreadableFileError:
        return False


def has_frames(path: Path) -> bool:
    """Whether a file, whatever its name, is a video, an animation or several pages, and so for `read_frames`."""
    kind = file_format(path)
    return kind != "JPEG" and (has_several_pictures(path) if kind else plays(path))


def _picture_frames(path: Path, fps: float | None) -> Iterator[Frame]:
    with open_picture(path) as image:
        moves = is_animation(image)
        if not moves or getattr(image, "n_frames", 1) <= _FEW_FRAMES:
            fps = None
        sample: Frame | None = None
        try:
            for start, end in frames(image) if moves else ((page - 1.0, float(page)) for page in pages(image)):
                if sample and fps and not samples_between(start, end, fps):
                    sample = replace(sample, end=end)
                    continue
                picture = av.VideoFrame.from_ndarray(shown_photo(image).pixels, "rgb24")
                if sample:
                    yield sample
                page = None if moves else round(end)
                sample = Frame(start, end, picture, Display(1, False, False, False), stands_alone=True, page=page)
        except Exception:
            yield from filter(None, [sample])
            raise
        yield from filter(None, [sample])


def _converts(frame: Frame) -> bool:
    try:
        frame.photo(64)
    except (av.FFmpegError, ValueError):
        return False
    return True


def _video_frames(path: Path, fps: float | None) -> Generator[Frame, None, None]:
    with opened(path) as (container, stream):
        decoder = Decoder(container, stream, fps)
        sample: Frame | None = None
        convertible = set()
        for start, end, picture, neighbours in decoder.pictures():
            if sample and fps and start <= sample.end and not samples_between(start, end, fps):
                sample = replace(sample, end=end)
                continue
            if sample:
                yield sample
            sample = Frame(start, end, picture, sample.display if sample else Display.of(stream, picture), neighbours)
            # Tried here, where a failure is this file's alone, and not in the thread that asks for the photo.
            kind = picture.format.name, picture.colorspace, picture.interlaced_frame
            if kind not in convertible and not _converts(sample):
                raise UnreadableFileError(path, f"its pixel format ({kind[0]}) or colour space is not supported")
            convertible.add(kind)
        if sample is None:
            raise UnreadableFileError(path, "none of its frames can be decoded")
        yield sample
        if fault := decoder.fault():
            raise UnreadableFileError(path, fault)


def read_frames(path: Path, fps: float | None = None) -> Iterator[Frame]:
    """The first frame and those on screen at each multiple of 1 / `fps` seconds, each once; without `fps`, all.

    An animation is read as a video, and a file of several pages as one that shows each for a second.
    A damaged file gives all that can be read and then raises `UnreadableFileError`.
    """
    if fps is not None and not 0 < fps < math.inf:
        raise LogoscopeError(f"frames per second must be a number above 0, not {fps}")
    yield from (_picture_frames if is_picture_file(path) else _video_frames)(path, fps)
