from fractions import Fraction
from itertools import pairwise

import av
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.video import Display, Frame, read_frames, video_seconds
from logoscope.media.video import decoding as video_decoding
from logoscope.media.video.decoding import clock, samples_between
from logoscope.media.video.seeking import frame_at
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


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.mp4"])
def test_tags_in_a_windows_code_page_are_no_fault(tmp_path, name):
    def titled(stream):
        stream.container.metadata["title"] = stream.metadata["title"] = "Cafe Muller"

    path = write(tmp_path / name, codec="mpeg4", options={}, adjust=titled)
    assert b"Cafe Muller" in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b"Cafe Muller", "Café Müller".encode("cp1252")))
    assert len(list(read_frames(path, 2))) == 8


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


def frame_of(planes, layout="yuv444p", **tags):
    """A frame of one colour, given as its planes' samples."""
    picture = av.VideoFrame(32, 32, layout)
    for plane, level in zip(picture.planes, planes, strict=True):
        kind = np.dtype("<u2" if "10" in layout else "u1")
        plane.update(np.full(plane.buffer_size // kind.itemsize, round(level), kind).tobytes())
    for name, value in tags.items():
        setattr(picture, name, value)
    return Frame(0, 1, picture, Display(1, False, False, False))


@pytest.mark.parametrize("matrix", range(1, 20))
def test_a_frame_in_any_colour_space_is_read(matrix):
    assert frame_of((126, 128, 128), colorspace=matrix).photo().pixels[9, 9].tolist() == pytest.approx([128] * 3, abs=2)


def test_ycgco_keeps_its_colours():
    red = frame_of((16 + 219 / 4, 128 - 224 / 4, 128 + 224 / 2), colorspace=8)
    assert red.photo().pixels[9, 9].tolist() == pytest.approx([255, 0, 0], abs=6)


@pytest.mark.parametrize(
    ("transfer", "signal", "shown"),
    [
        (16, (0.58, 0.58, 0.58), (243, 243, 243)),  # BT.2408's white
        (18, (0.75, 0.75, 0.75), (243, 243, 243)),
        (16, (0.38, 0.38, 0.38), (108, 108, 108)),  # its grey card, of 26 nits
        (16, (1, 1, 1), (255, 255, 255)),
        (16, (0.5325, 0.3270, 0.2201), (243, 0, 0)),  # BT.709's red at that white
    ],
)
def test_hdr_is_tone_mapped(transfer, signal, shown):
    luma = np.dot(signal, (0.2627, 0.6780, 0.0593))
    planes = 64 + 876 * luma, 512 + 896 * (signal[2] - luma) / 1.8814, 512 + 896 * (signal[0] - luma) / 1.4746
    frame = frame_of(planes, "yuv444p10le", colorspace=9, color_primaries=9, color_trc=transfer)
    assert (frame.photo().pixels[9, 9] / 255) ** 2 == pytest.approx((np.array(shown) / 255) ** 2, abs=0.03)


def test_interlacing_leaves_no_combs_and_keeps_still_detail(tmp_path):
    with writing_video(path := tmp_path / "a.ts", 160, 64, options={"x264-params": "interlaced=1:qp=5"}) as writer:
        for index in range(6):
            pixels = np.zeros((64, 160, 3), np.uint8)
            for field in (0, 1):
                left = 10 * (2 * index + field)
                pixels[field:40:2, left : left + 30] = 255
            pixels[51] = 255
            writer.write(pixels, index / 30, (index + 1) / 30)
    for frame in (list(read_frames(path))[3], frame_at(path, 0.1)):
        grey = frame.photo().pixels[..., 1].astype(int)
        assert np.abs(np.diff(grey[6:34], axis=0)).max() < 60
        assert grey[51].mean() > 220 and grey[[50, 52]].mean() < 30


def test_a_frame_that_cannot_be_converted_is_that_files_fault(tmp_path, monkeypatch):
    def refuse(*_):
        raise av.error.NotImplementedError(95, "Operation not supported")

    monkeypatch.setattr("logoscope.media.video.rgb_pixels", refuse)
    assert "not supported" in read_until_fault(write(tmp_path / "a.mp4", STEADY[:3]))[1]


def slides(path, count, **options):
    first, *rest = (Image.new("RGB", (40, 30), (index, 0, 0)) for index in range(count))
    first.save(path, save_all=True, append_images=rest, **options)
    return path


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_an_animation_is_read_as_a_video(tmp_path, name):
    path = slides(tmp_path / name, 3, duration=[50, 700, 0], lossless=True)
    found = [(frame.time, frame.end, frame.photo().pixels[0, 0, 0]) for frame in read_frames(path, 2)]
    assert found == [(0, 0.05, 0), (0.05, 0.75, 1), (0.75, 0.85, 2)]
    assert frame_at(path, 0.05).photo().pixels[0, 0, 0] == 1
    long = slides(tmp_path / name, 60, duration=50, lossless=True)
    assert [frame.photo().pixels[0, 0, 0] for frame in read_frames(long, 2)] == [0, 10, 20, 30, 40, 50]


def test_every_page_is_read(tmp_path):
    path = slides(tmp_path / "a.tif", 60)
    assert [frame.photo().pixels[0, 0, 0] for frame in read_frames(path, 0.1)] == list(range(60))


def test_an_animation_cut_short_keeps_what_was_read(tmp_path):
    path = slides(tmp_path / "a.png", 4, duration=100)
    path.write_bytes(path.read_bytes()[:-50])
    frames, cause = read_until_fault(path)
    assert len(frames) == 3 and "cut short" in cause
