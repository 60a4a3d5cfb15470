from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.video import decoding as video_decoding
from logoscope.media.video import read_frames, video_seconds
from logoscope.media.video.decoding import clock, samples_between
from logoscope.media.video.writing import writing_video

STEADY = [index / 30 for index in range(121)]
B_FRAMES = {"x264-params": "bframes=3:b-adapt=0:keyint=30:scenecut=0"}
GRAIN = np.random.default_rng(0).integers(0, 256, (24, 96, 3), np.uint8)


def write(path, times=STEADY, codec="h264", options=B_FRAMES, adjust=None):
    """Frames have a white corner at the top left, and a grey level of twice their number at the centre."""
    with writing_video(path, 96, 64, codec, options) as writer:
        if adjust:
            adjust(writer.stream)
        for index, (time, end) in enumerate(pairwise(times)):
            pixels = np.full((64, 96, 3), 2 * index, np.uint8)
            pixels[:16, :16], pixels[40:] = 255, np.roll(GRAIN, 7 * index, 1) // 2
            writer.write(pixels, time, end)
    return path


def read_until_fault(path, fps=2):
    frames = []
    with pytest.raises(UnreadableFileError) as fault:
        for frame in read_frames(path, fps):
            frames.append(frame)
    return frames, fault.value.cause


def packet_spans(path):
    with av.open(path) as container:
        return [(packet.pos, packet.size) for packet in container.demux() if packet.size]


@pytest.mark.parametrize(
    ("name", "codec", "start"),
    [
        ("a.mp4", "h264", 0),
        ("late.mp4", "h264", 7.3),
        ("late.mkv", "h264", 7.3),
        ("late.ts", "h264", 1000),
        ("a.webm", "libvpx", 0),
        ("a.flv", "h264", 0),
        ("a.mov", "mpeg4", 0),
    ],
)
def test_frames_are_sampled_on_the_players_clock(tmp_path, name, codec, start):
    path = write(tmp_path / name, [start + time for time in STEADY], codec, B_FRAMES if codec == "h264" else {})
    frames = list(read_frames(path, 2))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(0, 4, 0.5), abs=0.035)
    assert [int(frame.photo().pixels[28, 48, 1]) for frame in frames] == pytest.approx(range(0, 240, 30), abs=6)
    assert all(one.end == other.time for one, other in pairwise(frames))
    assert frames[-1].end == pytest.approx(4, abs=0.035)


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_a_held_frame_is_sampled_once_for_its_whole_time(tmp_path, name):
    path = write(tmp_path / name, [0, 0.1, 0.2, 3.2, 3.3, 3.4, 3.5, 3.6, 3.7], options={"bf": "0"})
    assert [(round(frame.time, 2), round(frame.end, 2)) for frame in read_frames(path, 2)] == [
        (0, 0.2),
        (0.2, 3.5),
        (3.5, 3.7),
    ]


def test_skipping_unreferenced_frames_changes_nothing(tmp_path, monkeypatch):
    times = np.cumsum(np.random.default_rng(1).choice([1 / 60, 1 / 30, 0.3], 100, p=[0.5, 0.4, 0.1])).tolist()
    path = write(tmp_path / "a.mp4", times)
    with av.open(path) as container:
        decoded = len(list(video_decoding.Decoder(container, container.streams.video[0], 2).pictures()))
    quick = list(read_frames(path, 2))
    monkeypatch.setattr(video_decoding.Decoder, "_unsampled", lambda *_: False)
    thorough = list(read_frames(path, 2))
    assert decoded < 70
    assert [(frame.time, frame.end) for frame in quick] == [(frame.time, frame.end) for frame in thorough]
    assert all(np.array_equal(a.photo().pixels, b.photo().pixels) for a, b in zip(quick, thorough, strict=True))


@pytest.mark.parametrize(
    ("degrees", "mirrored", "corner"),
    [(0, False, (0, 0)), (90, False, (-1, 0)), (180, False, (-1, -1)), (-90, False, (0, -1)), (0, True, (0, -1))],
)
def test_rotation_and_mirroring_are_applied(tmp_path, degrees, mirrored, corner):
    path = write(tmp_path / "a.mp4", STEADY[:3], adjust=lambda s: s.set_display_rotation(degrees, hflip=mirrored))
    photo = next(read_frames(path)).photo()
    assert (photo.width, photo.height) == ((64, 96) if degrees % 180 else (96, 64)) == photo.pixels.shape[1::-1]
    assert photo.pixels[corner].min() > 230


def test_non_square_pixels_are_stretched(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    frame = next(read_frames(write(tmp_path / "a.mp4", STEADY[:3], adjust=widen)))
    assert frame.photo().pixels.shape == (64, 144, 3)
    small = frame.photo(72)
    assert (small.width, small.height, small.pixels.shape) == (144, 64, (32, 72, 3))


def test_an_avi_with_reordered_frames_keeps_its_pace(tmp_path):
    def in_frames(stream):
        stream.time_base = Fraction(1, 30)

    frames = list(read_frames(write(tmp_path / "a.avi", adjust=in_frames), 2))
    assert [frame.photo().pixels[28, 48, 1] / 60 for frame in frames] == pytest.approx(
        [f.time for f in frames], abs=0.15
    )
    assert frames[-1].end == pytest.approx(4, abs=0.1)


def test_interlaced_broadcast_is_read(tmp_path):
    path = write(tmp_path / "a.ts", options={"x264-params": "interlaced=1"})
    frames = list(read_frames(path, 2))
    assert frames[0].picture.interlaced_frame
    assert [int(frame.photo().pixels[28, 48, 1]) for frame in frames] == pytest.approx(range(0, 240, 30), abs=6)


def test_joined_broadcast_recordings_play_on(tmp_path):
    parts = [write(tmp_path / "part.ts", [start + time for time in STEADY]).read_bytes() for start in (50, 10, 900)]
    (tmp_path / "all.ts").write_bytes(b"".join(parts))
    frames = list(read_frames(tmp_path / "all.ts", 2))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(0, 12, 0.5), abs=0.04)


def test_a_broadcast_recording_may_start_between_key_frames(tmp_path):
    path = write(tmp_path / "a.ts")
    path.write_bytes(path.read_bytes()[packet_spans(path)[10][0] :])
    frames = list(read_frames(path, 2))
    assert frames[-1].end - frames[0].time == pytest.approx(3, abs=0.1)


def test_sound_that_outlasts_the_picture_is_no_fault(tmp_path):
    with av.open(write(tmp_path / "mute.mkv")) as mute, av.open(tmp_path / "a.mkv", "w") as both:
        picture, sound = (
            both.add_stream_from_template(mute.streams[0]),
            both.add_stream("pcm_s16le", 8000, layout="mono"),
        )
        for packet in mute.demux():
            if packet.size:
                packet.stream = picture
                both.mux(packet)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 80_000), np.int16), layout="mono")
        silence.sample_rate, silence.pts = 8000, 0
        both.mux(sound.encode(silence))
    assert video_seconds(tmp_path / "a.mkv") == pytest.approx(10, abs=0.1)
    assert len(list(read_frames(tmp_path / "a.mkv", 2))) == 8


@pytest.mark.parametrize(("name", "inside_packet"), [("a.mkv", 9), ("a.mp4", 9), ("a.mp4", 0)])
def test_a_file_cut_short_keeps_what_was_read(tmp_path, name, inside_packet):
    path = tmp_path / name
    with (
        av.open(write(tmp_path / "whole.mp4", options={"bf": "0"})) as whole,
        av.open(path, "w", options={"movflags": "faststart"}) as copy,
    ):
        stream = copy.add_stream_from_template(whole.streams[0])
        for packet in whole.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    path.write_bytes(path.read_bytes()[: packet_spans(path)[66][0] + inside_packet])
    frames, cause = read_until_fault(path)
    assert frames[-1].end == pytest.approx(2.2, abs=0.07)
    assert cause == "the video is cut short: it was read up to 0:00:02.2"


def test_damage_in_the_middle_is_skipped_and_reported(tmp_path):
    path = write(tmp_path / "a.mp4", options={"x264-params": "bframes=0:keyint=30:scenecut=0"})
    spans, content = packet_spans(path), bytearray(path.read_bytes())
    content[spans[30][0] : spans[60][0]] = b"\xff" * (spans[60][0] - spans[30][0])
    path.write_bytes(content)
    frames, cause = read_until_fault(path)
    assert [(frame.time, frame.end) for frame in frames] == pytest.approx(
        np.array([(time, time + 0.5) for time in (0, 0.5, 2, 2.5, 3, 3.5)])
    )
    assert cause == "the video is damaged, first at 0:00:01.0; the rest was read up to 0:00:04.0"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:4\n#EXTINF:4,\nother.ts\n#EXT-X-ENDLIST\n"),
    ],
)
def test_playlists_open_nothing(tmp_path, name, content):
    write(tmp_path / "other.ts", STEADY[:9])
    (tmp_path / name).write_text(content)
    assert read_until_fault(tmp_path / name)[0] == []
    assert video_seconds(tmp_path / name) is None


def test_a_name_is_never_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write(tmp_path / "concat:é.mp4").relative_to(tmp_path)
    assert video_seconds(path) == pytest.approx(4, abs=0.04)


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), (b"", "empty"), (b"text" * 99, "no video")])
def test_unreadable_files_say_why(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    assert cause in read_until_fault(tmp_path / "a.mp4")[1]


@pytest.mark.parametrize("fps", [0, -1, float("nan"), float("inf")])
def test_a_senseless_rate_is_refused(tmp_path, fps):
    with pytest.raises(LogoscopeError, match="frames per second"):
        next(read_frames(tmp_path / "a.mp4", fps))


@given(st.lists(st.floats(0, 100), min_size=3, max_size=3).map(sorted), st.floats(0.1, 60))
def test_a_sample_falls_in_a_span_exactly_when_it_falls_in_a_part(times, fps):
    start, middle, end = times
    assert samples_between(start, end, fps) == (
        samples_between(start, middle, fps) or samples_between(middle, end, fps)
    )


def test_clock_carries_when_it_rounds():
    assert [clock(seconds) for seconds in (0, 59.97, 3725.24)] == ["0:00:00.0", "0:01:00.0", "1:02:05.2"]
