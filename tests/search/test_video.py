import threading
from itertools import pairwise

import cv2
import numpy as np
import pytest

from logoscope import find
from logoscope.core.boxes import mask_box
from logoscope.core.detections import Detection
from logoscope.core.written import Written
from logoscope.exposure.report import write_report
from logoscope.media.video import read_frames
from logoscope.media.video.writing import writing_video
from logoscope.search.folder.pictures import annotated_name
from logoscope.search.video import search_video
from logoscope.search.video.shots import camera_shift, glance

STEADY = [index / 20 for index in range(201)]
UNSTEADY = [0, *np.cumsum(np.random.default_rng(0).choice([0.02, 0.05, 0.2], 130)).tolist()]
CHANNELS = {"red": 0, "green": 1, "blue": 2}


class ColourSpotter:
    """Takes a pure red, green or blue patch for a logo."""

    brands, model_version, fingerprint, decode_side = tuple(CHANNELS), "colours", "colours", 1000

    def __init__(self, score=0.9):
        self.score = score

    def spot(self, photo):
        pixels = photo.pixels.astype(int)
        boxes = {brand: mask_box(3 * pixels[..., c] - pixels.sum(axis=2) > 300) for brand, c in CHANNELS.items()}
        return [Detection(brand, self.score, box) for brand, box in boxes.items() if box]


def scenery(seed, width=160):
    coarse = np.random.default_rng(seed).integers(0, 256, (9, width // 10), np.uint8)
    return cv2.cvtColor(cv2.resize(coarse, (width, 90)), cv2.COLOR_GRAY2RGB)


def film(path, spans, times=STEADY, cut=99, turned=False, start=0):
    with writing_video(path, *((90, 160) if turned else (160, 90)), options={"preset": "veryfast"}) as writer:
        if turned:
            writer.stream.set_display_rotation(-90)
        for time, end in pairwise(times):
            pixels = scenery(int(time >= cut))
            for brand, first, last in spans:
                if first <= time < last:
                    left = 10 + 50 * CHANNELS[brand]
                    pixels[20:40, left : left + 30] = 255 * np.eye(3)[CHANNELS[brand]]
            writer.write(np.ascontiguousarray(np.rot90(pixels)) if turned else pixels, start + time, start + end)
    return path


def read_spans(report):
    rows = [line.split(",") for line in (report.page.parent / "appearances.csv").read_text().splitlines()[1:]]
    return [(row[1], float(row[2]), float(row[3])) for row in rows]


@pytest.mark.parametrize(
    ("name", "options"),
    [("a.mp4", {}), ("a.mp4", {"times": UNSTEADY}), ("a.mov", {"turned": True}), ("a.ts", {"start": 60})],
)
def test_appearances_start_and_end_within_one_sample(tmp_path, name, options):
    spans = [("red", 0.7, 3.2), ("green", 2.1, 5.0), ("red", 5.6, 8.4)]
    path = film(tmp_path / name, [*spans, ("blue", 6.9, 7.2)], cut=5.0, **options)
    results = find(ColourSpotter(), path, tmp_path / "run")
    assert {(result.width, result.height) for result in results} == {(160, 90)}
    assert results[3].detections[0].box == pytest.approx((10, 20, 40, 40), abs=1)
    path.unlink()
    report = write_report(tmp_path / "run")
    found = read_spans(report)
    assert [span[0] for span in found] == [span[0] for span in spans]
    assert np.array([span[1:] for span in found]) == pytest.approx(np.array([span[1:] for span in spans]), abs=0.5)
    above, appearances = report.page.read_text().split('<section id="appearances">')
    assert (above.count("data:image/jpeg"), appearances.count("data:image/jpeg")) == (1, 3)  # Blue is a near miss.


@pytest.mark.parametrize(("cut", "appearances"), [(99, 1), (3.0, 2)])
def test_a_gap_is_bridged_unless_it_holds_a_cut(tmp_path, cut, appearances):
    find(ColourSpotter(), film(tmp_path / "a.mp4", [("red", 1, 3), ("red", 3.8, 6)], cut=cut), tmp_path / "run")
    assert len(read_spans(write_report(tmp_path / "run"))) == appearances


def test_a_report_at_a_lower_threshold_equals_a_search_at_it(tmp_path):
    path = film(tmp_path / "a.mp4", [("red", 1, 4)])
    strict = find(ColourSpotter(0.33), path, tmp_path / "run")
    lenient = find(ColourSpotter(0.33), path, min_score=0.25)
    assert [result.at_least(0.25) for result in strict] == [result.detections for result in lenient]
    assert read_spans(write_report(tmp_path / "run")) == []
    report = write_report(tmp_path / "run", min_score=0.25)
    assert read_spans(report) == [("red", 1, 4)]
    assert "data:image/jpeg" in report.page.read_text()


def test_a_threshold_of_zero_keeps_everything(tmp_path):
    results = find(ColourSpotter(0.001), film(tmp_path / "a.mp4", [("red", 0, 9)], STEADY[:21]), min_score=0)
    assert [[found.score for found in result.detections] for result in results] == [[0.001], [0.001]]


def test_a_damaged_video_ends_with_an_error_after_its_frames(tmp_path):
    path = film(tmp_path / "a.mkv", [("red", 0, 10)])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    *frames, last = search_video(ColourSpotter(), path, "a.mkv", folder=Written(tmp_path, "find"), annotate=True)
    assert len(frames) > 4 and all(frame.detections for frame in frames)
    assert "cut short" in last.error and last.time == pytest.approx(frames[-1].time + frames[-1].duration)
    assert (tmp_path / annotated_name("a.mkv")).exists()


def test_a_file_that_is_no_video_is_one_error(tmp_path):
    (tmp_path / "a.mp4").write_text("no video")
    (only,) = search_video(
        ColourSpotter(), tmp_path / "a.mp4", "a.mp4", folder=Written(tmp_path / "run", "find"), annotate=True
    )
    assert only.error and only.time is None
    assert [path.name for path in (tmp_path / "run").iterdir()] == [".written-find.jsonl"]


def test_the_annotated_video_has_every_frame_at_its_time_with_boxes(tmp_path):
    path = film(tmp_path / "a.mp4", [("red", 2, 5)], UNSTEADY, turned=True)
    list(search_video(ColourSpotter(), path, "../a.mp4", folder=Written(tmp_path / "run", "find"), annotate=True))
    (copy,) = (tmp_path / "run" / "annotated").iterdir()
    pairs = list(zip(read_frames(path), read_frames(copy), strict=True))
    assert [drawn.time for _, drawn in pairs] == pytest.approx([plain.time for plain, _ in pairs], abs=1e-3)
    marked = [a.time for a, b in pairs if (cv2.absdiff(a.photo().pixels, b.photo().pixels) > 90).sum() > 150]
    assert (min(marked), max(marked)) == pytest.approx((2, 5), abs=0.5)


def test_cancelling_leaves_no_threads_and_no_half_video(tmp_path):
    path, threads = film(tmp_path / "a.mp4", []), threading.active_count()
    results = search_video(ColourSpotter(), path, "a.mp4", folder=Written(tmp_path, "find"), annotate=True)
    assert [next(results).time for _ in range(3)] == [0, 0.5, 1]
    results.close()
    assert threading.active_count() == threads
    assert list((tmp_path / "annotated").iterdir()) == []


def test_a_pan_is_measured_and_a_cut_is_told_apart():
    wide = scenery(0, 320)
    assert camera_shift(glance(wide[:, :160]), glance(wide[:, 32:192])) == pytest.approx((-0.2, 0), abs=0.01)
    assert camera_shift(glance(scenery(1)), glance(scenery(2))) is None
    black = glance(np.zeros((90, 160, 3), np.uint8))
    assert camera_shift(black, black) == pytest.approx((0, 0))
