"""Writing a video whose frames keep their own timestamps."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
from av.container import OutputContainer
from av.video.stream import VideoStream

from logoscope.core.arrays import Pixels
from logoscope.core.files import atomic_path

_TICK = Fraction(1, 60_000)  # MPEG-4 allows nothing finer than 1 / 65,535
_BT601 = 6  # FFmpeg's number for the matrix with which it converts RGB by default


class VideoWriter:
    """`stream` may be adjusted until the first frame is written."""

    def __init__(self, container: OutputContainer, stream: VideoStream) -> None:
        self._container, self.stream = container, stream
        self._pts = -1
        self._durations: dict[int | None, int] = {}  # by timestamp, for the frames that the encoder still holds

    def write(self, pixels: Pixels, time: float, end: float) -> None:
        """An RGB frame, shown from `time` to `end` seconds."""
        picture = av.VideoFrame.from_ndarray(pixels, "rgb24")
        picture.pts = self._pts = max(round(time / _TICK), self._pts + 1)
        picture.time_base = _TICK
        self._durations[picture.pts] = round((end - time) / _TICK)
        self._encode(picture)

    def flush(self) -> None:
        self._encode(None)

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self.stream.encode(picture):
            packet.duration = self._durations.pop(packet.pts, 0)
            self._container.mux(packet)


@contextmanager
def writing_video(
    path: Path, width: int, height: int, codec: str = "h264", options: Mapping[str, str] | None = None
) -> Iterator[VideoWriter]:
    """The suffix names the container. The file appears when the block ends without an error."""
    with atomic_path(path) as partial, partial.open("wb") as file, av.open(file, "w") as container:
        stream = cast(VideoStream, container.add_stream(codec, rate=30, options=dict(options or {})))
        encoder = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = width + width % 2, height + height % 2, "yuv420p"
        encoder.time_base, encoder.colorspace = _TICK, _BT601
        yield (writer := VideoWriter(container, stream))
        writer.flush()
