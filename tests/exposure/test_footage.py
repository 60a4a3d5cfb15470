"""Reports of real searches, in which a pure red or green patch is a logo."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from logoscope import find
from logoscope.core.boxes import mask_box
from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.exposure.placements import PLACEMENTS, Placements
from logoscope.exposure.report import write_report
from logoscope.media.video import read_frames
from logoscope.media.video.seeking import frames_within
from logoscope.media.video.writing import writing_video
from logoscope.review.decisions import Decisions
from logoscope.search.folder import Run

RUN = Path("run")
SPANS = [("red", 1, 3, 10), ("green", 2, 4, 60), ("red", 16, 19, 120)]  # brand, start, end, left edge


class Patches:
    brands, model_version, fingerprint, decode_side = ("red", "green"), "patches", "patches", 1000

    def __init__(self, score=0.9):
        self.score = score

    def spot(self, photo):
        pixels = photo.pixels.astype(int)
        boxes = (mask_box(3 * pixels[..., channel] - pixels.sum(axis=2) > 300) for channel in (0, 1))
        return [Detection(brand, self.score, box) for brand, box in zip(self.brands, boxes, strict=True) if box]


def scene(spans, time):
    pixels = np.full((90, 160, 3), 128, np.uint8)
    for brand, start, end, left in spans:
        if start <= time < end:
            pixels[20:40, left : left + 30] = (255, 0, 0) if brand == "red" else (0, 255, 0)
    return pixels


def film(name, spans=SPANS):
    with writing_video(Path(name), 160, 90, options={"preset": "ultrafast", "g": "8"}) as writer:
        for index in range(80):
            writer.write(scene(spans, index / 4), index / 4, (index + 1) / 4)


def rows(name, *columns):
    with (RUN / name).open(encoding="utf-8-sig", newline="") as file:
        return [tuple(row[column] for column in columns) for row in csv.DictReader(file)]


def placed():
    write_report(RUN)
    return rows("placements.csv", "brand", "placement", "seconds") if (RUN / "placements.csv").exists() else None


@pytest.fixture(autouse=True)
def footage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    film("in/a.mp4")


def test_tracks_are_placed_from_the_command_line(cli):
    find(Patches(), "in", RUN)
    listed = [line.split()[:4] for line in cli("place", RUN).out.splitlines()[2:]]
    assert placed() is None and len(listed) == 3 and listed[2] == ["3", "red", "0:00:16.0", "3.0"]
    assert cli("place", RUN, "Board", "--track", 1).code == 0
    assert placed() == [("red", "Board", "2.0"), ("red", "(no placement)", "3.0"), ("green", "(no placement)", "2.0")]
    assert cli("place", RUN, "shirt", "--region", 0.7, 0, 1, 1, "--video", "a.mp4").code == 0
    assert cli("place", RUN, "board", "--rest").code == 0
    assert placed() == [("red", "shirt", "3.0"), ("red", "Board", "2.0"), ("green", "Board", "2.0")]
    assert rows("appearances.csv", "placements") == [("Board",), ("Board",), ("shirt",)]
    assert cli("place", RUN, "--clear", "--brand", "RED", "--between", 10, 20).code == 0
    assert Placements(Run.open(RUN)).names() == ["Board"]
    for wrong in (("x",), (" ", "--rest"), ("x", "--track", 9), ("x", "--video", "b.mp4"), ("x", "--between", 8, 9)):
        assert cli("place", RUN, *wrong).code == 2


def test_a_placement_belongs_to_the_footage(cli):
    result = list(find(Patches(), "in", RUN))[3]
    Placements(Run.open(RUN)).place([(result, result.detections[0])], "board")
    Decisions(Run.open(RUN)).accept(result, result.detections[0], "blue")
    Path("in/a.mp4").rename("in/b.mp4")
    find(Patches(), "in", RUN, fps=1, overwrite=True)
    assert ("blue", "board", "2.0") in placed()
    film("in/b.mp4", SPANS[:1])
    find(Patches(), "in", RUN, fps=1)
    assert placed() is None
    (RUN / PLACEMENTS).write_text('{"version": 2}')
    assert "newer Logoscope" in cli("report", RUN).err


def test_a_reel_has_just_the_brands_appearances_and_is_not_searched():
    find(Patches(), ".", RUN)
    reel = write_report(RUN, reel="Red").reels["red"]
    frames = list(read_frames(reel))
    assert frames[-1].end == pytest.approx(5, abs=0.01)
    reds = [frame.photo().pixels[30, (25, 135), 0] > 200 for frame in frames]
    assert np.array(reds).tolist() == [[True, False]] * 8 + [[False, True]] * 12
    assert {result.source for result in find(Patches(), ".")} == {"in/a.mp4"}
    write_report(RUN, brands="green")
    assert not reel.exists()
    reel.write_text("mine")
    with pytest.raises(LogoscopeError, match="in the way"):
        write_report(RUN, reel="red")


def test_a_reel_is_cut_only_from_the_video_that_was_searched():
    find(Patches(), "in", RUN)
    Path("in").rename("moved")
    assert write_report(RUN, reel="red", photos_in="moved").reels["red"].is_file()
    film("in/a.mp4", SPANS[:1])
    with pytest.raises(LogoscopeError, match="has changed"):
        write_report(RUN, reel="red")


def test_stretches_are_read_as_the_whole_video_has_them():
    spans = [(0.1, 0.6), (0.7, 1), (3, 3.5), (17, 30)]
    whole = list(read_frames(Path("in/a.mp4")))
    expected = [
        (n, one.time) for n, (start, end) in enumerate(spans) for one in whole if one.end > start and one.time < end
    ]
    assert [(index, frame.time) for index, frame in frames_within(Path("in/a.mp4"), spans)] == expected


def test_an_accepted_track_has_its_picture_and_the_models_score():
    result = list(find(Patches(0.1), "in", RUN))[3]
    Decisions(Run.open(RUN)).accept(result, result.candidates[0])
    text = write_report(RUN, brands="red").page.read_text()
    assert rows("appearances.csv", "seconds", "model_score", "decision") == [("2.0", "0.1", "accepted")]
    assert text.count("data:image/jpeg") == 1 and "no picture stored" not in text


def test_pages_are_photos_and_add_no_airtime():
    find(Patches(), "in", RUN)
    before = write_report(RUN, price_30s=900).brands[0]
    first, *others = (Image.fromarray(scene(SPANS, time)) for time in (0, 1, 1))
    first.save("in/scan.tiff", save_all=True, append_images=others)
    find(Patches(), "in", RUN)
    report = write_report(RUN, price_30s=900)
    assert vars(report.brands[0]) == vars(before) | {"photos": 2} and report.videos == 1
    assert rows("evidence.csv", "status", "page") == [("no match", "1"), ("match", "2"), ("match", "3")]
    assert ", page 3" in report.page.read_text() and "No crop" not in report.page.read_text()
