"""What release 0.2.0 stored: see tests/version1/search/make.py."""

import json
import tarfile
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from logoscope import Detection, Gallery, find
from logoscope.core.files import visible_files
from logoscope.exposure.report import write_report
from logoscope.review.decisions import Decisions
from logoscope.review.learning import improve_gallery
from logoscope.search.folder import Run
from logoscope.web.app import create_app
from logoscope.web.workspace import open_workspace

OUT = Path("out")
FIGURES = {"acme": (1, 2), "bolt": (1, 0)}


class Bright:
    brands, model_version, decode_side = ("acme",), "test", 64

    def __init__(self, fingerprint="bright"):
        self.fingerprint, self.calls = fingerprint, 0

    def spot(self, photo):
        self.calls += 1
        return [Detection("acme", round(float(photo.pixels.mean()) / 255, 2), (1, 2, 20, 21))]


@pytest.fixture(autouse=True)
def unpacked(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).parents[1] / "version1/search/folders.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def figures():
    return {one.brand: (one.photos, one.seconds) for one in write_report(OUT).brands}


def test_a_search_gives_its_report_again_and_its_decisions_teach():
    sheets = {path: path.read_text("utf-8-sig").splitlines() for path in OUT.glob("*.csv")}
    assert figures() == FIGURES
    for path, lines in sheets.items():  # A later release may add columns.
        assert all(map(str.startswith, now := path.read_text("utf-8-sig").splitlines(), lines)) and len(now) == len(
            lines
        )
    learned = improve_gallery(Gallery(), Decisions(Run.open(OUT)))
    assert sorted((entry.brand, entry.counter) for entry in learned.entries) == [*[("acme", True)] * 2, ("bolt", False)]


def test_a_search_resumes_with_its_pictures_and_decisions_after_renames():
    write_report(OUT)
    before = visible_files(OUT)
    Path("in").rename("moved")
    Path("moved/rejected.mp4").rename("moved/other.mp4")
    find(spotter := Bright(), "moved", OUT, annotate_video=True)
    assert (spotter.calls, figures(), len(visible_files(OUT))) == (0, FIGURES, len(before))


def test_a_decision_does_not_pass_to_other_footage():
    Path("in/rejected.mp4").write_bytes(Path("in/kept.mp4").read_bytes())
    find(Bright(), "in", OUT, annotate_video=True)
    assert figures()["acme"] == (1, 4)


def test_overwriting_removes_its_files_alone_and_keeps_its_decisions():
    mine = [OUT / "hits/mine.jpg", OUT / "hits/my.photo.jpg", OUT / "thumbnails/0-1.jpg"]
    for path in mine:
        path.write_text("mine")
    find(Bright("new weights"), "in", OUT, pictures=False, overwrite=True)
    left = {name for name in visible_files(OUT) if not name.startswith("thumbnails/in_")}
    assert left == {"run.json", "detections.jsonl", "detections.csv", "decisions.json"} | {
        path.relative_to(OUT).as_posix() for path in mine
    }
    assert figures() == FIGURES


def test_its_pictures_are_no_input():
    (OUT / "hits/mine.png").write_bytes(Path("in/kept.png").read_bytes())
    assert [result.source for result in find(Bright(), OUT)] == ["out/hits/mine.png"]


def test_a_gallery_opens():
    entries = Gallery.load("two.gallery").entries
    assert [(entry.brand, entry.counter) for entry in entries] == [("tolmivo", False), ("tolmivo", True)]


def holds(now, then):
    """Whether `now` has all that `then` has."""
    if isinstance(then, dict):
        return all(holds(now[key], value) for key, value in then.items())
    return len(now) == len(then) and all(map(holds, now, then)) if isinstance(then, list) else now == then


def test_the_web_app_gives_the_answers_that_it_gave():
    with open_workspace(Path("data")) as workspace, TestClient(create_app(workspace), "http://localhost") as client:
        for path, answer in json.loads(Path("answers.json").read_text()).items():
            assert holds(client.get(path).json(), answer), path
        job = path.removesuffix("/summary")
        assert client.post(f"{job}/learn").json() == {"references": 1, "counter_examples": 0}
        assert "bolt" in client.get(f"{job}/downloads/evidence.csv").text
