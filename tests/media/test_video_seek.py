import av
import numpy as np
import pytest

from logoscope.core.errors import UnreadableFileError
from logoscope.media.video import read_frames
from logoscope.media.video.seeking import frame_at


def write(path, codec, first_level=0):
    """Six seconds that grow brighter, with a key frame every two."""
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, 10, {"g": "20", "sc_threshold": "1000000000"}, width=64, height=48)
        for number in range(60):
            pixels = np.full((48, 64, 3), first_level + 2 * number, np.uint8)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels)))
        container.mux(stream.encode())
    return path


def assert_same_frames(path):
    for frame in read_frames(path, 1.3):
        assert np.array_equal(frame_at(path, round(frame.time, 4)).photo().pixels, frame.photo().pixels), frame.time


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.mkv", "libx264"), ("a.ts", "libx264"), ("a.avi", "mpeg4"), ("a.mpg", "mpeg2video")],
)
def test_seeking_gives_the_frame_that_reading_gave(tmp_path, name, codec):
    assert_same_frames(write(tmp_path / name, codec))


def test_a_broadcast_whose_clock_resets(tmp_path):
    parts = [write(tmp_path / f"{level}.ts", "libx264", level).read_bytes() for level in (0, 130)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    assert_same_frames(tmp_path / "joined.ts")


def test_a_time_past_the_end(tmp_path):
    with pytest.raises(UnreadableFileError, match="no frame at 0:01:00"):
        frame_at(write(tmp_path / "a.mp4", "libx264"), 60)
