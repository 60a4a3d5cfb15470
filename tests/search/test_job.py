"""The run's folder, with a spotter that sees a logo in every bright photo."""

import csv
import json
from dataclasses import dataclass, field

import pytest
from PIL import Image

from logoscope import Detection, LogoscopeError, Search, find
from logoscope.search.folder import Run


@dataclass
class Bright:
    fingerprint: str = "bright"
    brands: tuple = ("=acme",)
    model_version: str = "test"
    decode_side: int = 64
    seen: list = field(default_factory=list)

    def spot(self, photo):
        self.seen.append(photo.width)
        return [Detection("=acme", float(photo.pixels.mean()) / 255, (1, 2, 20, 21))]


@pytest.fixture
def photos(tmp_path):
    for width, name, grey in ((30, "a/1.jpg", 255), (31, "b/1.jpg", 255), (32, "b/ü.JPG", 60), (33, "c.png", 0)):
        (path := tmp_path / "photos" / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (width, 30), grey).save(path)
    (tmp_path / "photos/.DS_Store").write_bytes(b"\0")
    return tmp_path / "photos"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def lines(out):
    return [json.loads(line) for line in (out / "detections.jsonl").read_text().splitlines()]


def test_what_a_search_writes(photos, out):
    (photos / "cut.jpg").write_bytes((photos / "a/1.jpg").read_bytes()[:200])
    results = find(Bright(), photos, out)
    assert list(Run.open(out).results()) == results
    assert [len(line["detections"]) for line in lines(out)[:4]] == [1, 1, 0, 0]
    assert [len(result.candidates) for result in results[:4]] == [0, 0, 1, 0]
    assert set(lines(out)[4]) == {"source", "error"}
    assert "cut short" in lines(out)[4]["error"]
    assert len(list((out / "hits").iterdir())) == 2
    with (out / "detections.csv").open(encoding="utf-8") as file:
        assert [(row["brand"], bool(row["error"])) for row in csv.DictReader(file)] == [
            *[("'=acme", False)] * 2,
            ("", True),
        ]


def test_a_killed_search_resumes_with_each_photo_once(photos, out):
    whole = find(Bright(), photos)
    running = Search(Bright(), photos, out).run()
    next(running), next(running)
    running.close()
    with (out / "detections.jsonl").open("a") as file:
        file.write('{"source": "half a li')
    assert not Run.open(out).manifest.finished
    spotter = Bright()
    assert find(spotter, photos, out) == whole
    assert sorted(spotter.seen) == [32, 33]
    assert [line["source"] for line in lines(out)] == [result.source for result in whole]
    assert Run.open(out).manifest.finished


def test_a_rerun_searches_only_what_is_new_changed_or_was_unreadable(photos, out):
    (photos / "late.png").write_bytes(b"")
    find(Bright(), photos, out)
    Image.new("L", (40, 30), 0).save(photos / "a/1.jpg")
    Image.new("L", (41, 30), 0).save(photos / "late.png")
    spotter = Bright()
    results = find(spotter, photos, out)
    assert sorted(spotter.seen) == [40, 41]
    assert sorted(result.width for result in results) == [31, 32, 33, 40, 41]
    assert len(list((out / "hits").iterdir())) == 1


@pytest.mark.parametrize("other", ["logos", "inputs", "settings"])
def test_another_search_never_replaces_results_unasked(photos, out, other):
    find(Bright(), photos, out)
    before = lines(out)
    again = Bright("new" if other == "logos" else "bright"), photos / "a" if other == "inputs" else photos, out
    min_score = 0.1 if other == "settings" else 0.5
    with pytest.raises(LogoscopeError, match=f"other {other}"):
        find(*again, min_score=min_score)
    assert lines(out) == before
    assert len(find(*again, min_score=min_score, overwrite=True)) == len(lines(out)) == len(again[0].seen)


def test_a_users_own_files_are_not_replaced(photos, out):
    out.mkdir()
    (out / "detections.csv").write_text("mine")
    with pytest.raises(LogoscopeError, match="in the way"):
        find(Bright(), photos, out, overwrite=True)
    assert (out / "detections.csv").read_text() == "mine"


def test_drawn_hits_are_not_searched(photos):
    find(Bright(), photos, photos / "first")
    assert len(find(Bright(), photos, photos / "second")) == 4


def test_two_searches_never_share_a_folder(photos, out):
    running = Search(Bright(), photos, out).run()
    next(running)
    with pytest.raises(LogoscopeError, match="another search"):
        find(Bright(), photos, out)
    running.close()


def test_a_missing_file_is_an_error_line_and_an_empty_folder_an_error(tmp_path):
    assert "exist" in find(Bright(), tmp_path / "gone.jpg")[0].error
    with pytest.raises(LogoscopeError, match="no photos"):
        find(Bright(), tmp_path)


def test_results_of_a_newer_release_are_refused(photos, out):
    find(Bright(), photos, out)
    (out / "run.json").write_text('{"version": 99}')
    with pytest.raises(LogoscopeError, match="newer"):
        Run.open(out)
