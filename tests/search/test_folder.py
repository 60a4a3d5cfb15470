"""The results folder while the user's files are renamed, edited and deleted."""

import csv
import json
import os
import shutil
import tempfile
from contextlib import closing, suppress
from functools import cache
from itertools import count, islice
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PIL import Image

from logoscope import Detection, LogoscopeError, Search, find
from logoscope.core.files import visible_files
from logoscope.exposure.report import write_report
from logoscope.media.discovery import logo_files
from logoscope.media.video.writing import writing_video
from logoscope.recognition.gallery import Gallery
from logoscope.review.decisions import Decisions
from logoscope.review.learning import improve_gallery
from logoscope.search.folder import Run
from logoscope.search.folder.store import Store
from logoscope.search.label import label_photos

_TICKS = count(10**18, 10**9)


class Bright:
    brands, model_version, decode_side = ("acme",), "test", 64

    def __init__(self, fingerprint="bright", box=(1, 2, 20, 21), basis=None):
        self.fingerprint, self.box, self.basis, self.calls = fingerprint, box, basis, []

    def spot(self, photo):
        self.calls.append(photo.width)
        return [Detection("acme", round(float(photo.pixels.mean()) / 255, 2), self.box, basis=self.basis)]


@cache
def content(suffix, grey):
    """All photos have one size in bytes."""
    pixels = np.full((32, 32, 3), grey, np.uint8)
    with tempfile.TemporaryDirectory() as folder:
        if (path := Path(folder, f"a{suffix}")).suffix == ".bmp":
            Image.fromarray(pixels).save(path)
        else:
            with writing_video(path, 32, 32) as writer:
                for second in range(2):
                    writer.write(pixels, second, second + 1)
        return path.read_bytes()


def put(path, grey=250):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content(path.suffix, grey))
    os.utime(path, ns=(tick := next(_TICKS), tick))  # A file system's clock is coarser than these tests are quick.
    return path


def figures(out):
    (acme,) = write_report(out).brands
    return acme.photos, acme.seconds


def outcome(out):
    """All that a folder says, in no particular order."""
    lines, table = ((out / name).read_text("utf-8-sig").splitlines() for name in ("detections.jsonl", "detections.csv"))
    pictures = {name: (out / name).read_bytes() for name in visible_files(out) if "/" in name}
    return sorted(map(json.loads, lines), key=lambda one: (one["source"], one.get("time"))), sorted(table), pictures


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


IN, OUT = Path("in"), Path("out")


def test_overwriting_removes_the_search_and_its_report_and_nothing_else():
    mine = [put(Path(folder, "mine.bmp")) for folder in ("hits", "annotated", "thumbnails")]
    find(Bright(), ["hits", put(Path("a.mp4"))], ".", annotate_video=True)
    write_report(".")
    Path("videos.csv").write_text("mine")
    assert len(find(Bright("other"), list(Path("hits").iterdir()), ".", min_score=1, overwrite=True)) == 1
    ours = "run.json", "detections.jsonl", "detections.csv"
    assert set(visible_files(Path())) == {*ours, "a.mp4", "videos.csv", *map(Path.as_posix, mine)}


def test_a_picture_never_replaces_a_users_file():
    (mine := Path("hits/a.bmp.jpg")).parent.mkdir()
    mine.write_text("mine")
    with pytest.raises(LogoscopeError, match="in the way"):
        find(Bright(), put(Path("a.bmp")), ".")
    assert mine.read_text() == "mine"


def test_a_users_thumbnails_are_searched_and_no_output_is():
    put(IN / "thumbnails/a.bmp"), put(IN / "acme.bmp")
    (IN / "run.json").write_text("{}")
    find(Bright(), IN, IN / "out")
    label_photos(Bright(), [IN], IN / "labelled")
    assert [result.source for result in find(Bright(), IN)] == ["in/acme.bmp", "in/thumbnails/a.bmp"]
    assert list(logo_files(IN)) == ["acme", "thumbnails"]
    assert len(find(Bright(), IN / "labelled")) == 2
    put(Path("set/raw/a.bmp")), put(Path("b.bmp"))
    label_photos(Bright(), [Path("set/raw"), Path("b.bmp")], Path("set"))
    assert [result.source for result in find(Bright(), "set")] == ["set/raw/a.bmp"]


def test_renamed_files_keep_their_results_once_and_gone_ones_lose_them():
    put(IN / "z/a.bmp"), put(IN / "b.bmp", 240), put(IN / "match.mp4")
    find(Bright(), IN, OUT)
    assert figures(OUT) == (2, 2)
    (IN / "match.mp4").rename(IN / "final.mp4")
    (IN / "link").symlink_to("z")
    shutil.move(shutil.copy(IN / "b.bmp", "copy.bmp"), IN / "b.bmp")
    find(spotter := Bright(), IN, OUT)
    assert (figures(OUT), spotter.calls) == ((2, 2), [])
    assert "data:image/jpeg" in (OUT / "report.html").read_text()
    (IN / "final.mp4").unlink(), (IN / "b.bmp").unlink()
    find(Bright(), IN, OUT)
    assert (figures(OUT), len(outcome(OUT)[2])) == ((1, 0), 1)


@pytest.mark.parametrize("inputs", [[IN], [IN / "b.bmp", IN / "disk.2024"]])
def test_the_results_of_a_folder_out_of_reach_wait(inputs):
    put(Path("disk/a.bmp")), put(Path("disk/a.mp4")), put(IN / "b.bmp", 240)
    (IN / "disk.2024").symlink_to("../disk")
    find(Bright(), inputs, OUT)
    before = outcome(OUT)
    Path("disk").rename("unplugged")
    for _ in range(2):
        assert ["can't be reached" in (one.error or "") for one in find(Bright(), inputs, OUT)] == [False, True]
        assert figures(OUT) == (1, 0)
    Path("unplugged").rename("disk")
    find(spotter := Bright(), inputs, OUT)
    assert (outcome(OUT), spotter.calls) == (before, [])


def test_the_same_files_resume_however_they_are_named(tmp_path, monkeypatch):
    put(IN / "a.bmp"), put(IN / "b.bmp", 240), put(Path("other/in/a.bmp"), 230)
    find(Bright(), IN, out := tmp_path / "out")
    Path("link").symlink_to("in")
    spotter = Bright()
    for folder, inputs in ((".", tmp_path / "in"), (".", "link"), ("in", "."), ("in", ["a.bmp", "b.bmp"])):
        monkeypatch.chdir(tmp_path / folder)
        results = find(spotter, inputs, out)
        assert [Run.open(out).locate(one.source).is_file() for one in results] == [True, True]
    assert len(find(spotter, ["a.bmp", "b.bmp", put(Path("c.bmp"), 9)], out)) == 3
    assert len(spotter.calls) == 1
    monkeypatch.chdir(tmp_path / "other/in")
    with pytest.raises(LogoscopeError, match="other inputs"):
        find(spotter, "a.bmp", out)
    shutil.rmtree(tmp_path / "in")
    with pytest.raises(LogoscopeError, match="other inputs"):
        find(spotter, "a.bmp", out)


@pytest.mark.parametrize("name", ["a.mp4", "a.bmp"])
def test_a_decision_belongs_to_content_a_place_and_a_time(name):
    def shown(spotter=None, **options):
        find(spotter or Bright(), IN, OUT, **options)
        return any(figures(OUT))

    first, *_ = find(Bright(), put(IN / name).parent, OUT)
    Decisions(Run.open(OUT)).reject(first, first.detections[0])
    path = (IN / name).rename(IN / f"new-{name}")
    assert not shown()
    assert len(improve_gallery(Gallery(), Decisions(Run.open(OUT))).entries) == 1
    put(path, 200)
    with pytest.raises(LogoscopeError, match="has changed"):
        improve_gallery(Gallery(), Decisions(Run.open(OUT)))
    assert shown()
    assert improve_gallery(Gallery(), Decisions(Run.open(OUT))).entries == ()
    put(path)
    assert not shown()
    assert not shown(Bright("better", (2, 2, 21, 22)), fps=1, overwrite=True)
    assert shown(Bright("elsewhere", (20, 20, 30, 30)), overwrite=True)
    assert not shown(overwrite=True)


def test_a_basis_outlasts_tracking_and_mentions_are_in_no_figure(cli, monkeypatch):
    put(IN / "a.mp4"), put(IN / "a.bmp")
    find(Bright(basis="name"), IN, OUT)
    with (OUT / "detections.csv").open(encoding="utf-8-sig") as file:
        assert {(row["track"], row["basis"]) for row in csv.DictReader(file)} == {("", "name"), ("1", "name")}
    monkeypatch.setattr("logoscope.search.job.open_spotter", lambda *_: Bright("words", basis="mention"))
    printed = cli("find", "logos", IN, "--out", OUT, "--overwrite").out
    results = list(Run.open(OUT).results())
    assert f"not counted as logos: acme {len(results)}." in printed
    assert {(one.at_least(0), len(one.mentions)) for one in results} == {((), 1)}
    assert figures(OUT) == (0, 0)


@pytest.mark.parametrize("name", ["run.json", "detections.jsonl", "decisions.json"])
def test_deeply_nested_json_is_refused(cli, name):
    find(Bright(), put(IN / "a.bmp"), OUT)
    (OUT / name).write_text("[" * 200_000 + "\n")
    refusal = cli("report", OUT)
    assert (refusal.code, name in refusal.err) == (2, True)


def test_escape_codes_in_names_stay_off_the_terminal(cli, monkeypatch):
    spotter = Bright()
    spotter.brands = ("acme", "x\x1b[2J\x9b")
    monkeypatch.setattr("logoscope.search.job.open_spotter", lambda *_: spotter)
    printed = cli("find", "logos", put(IN / "a.bmp"), "gone\x1b]0;title\x07.jpg", "--out", OUT)
    assert r"x\x1b[2J\x9b" in printed.out and r"gone\x1b]0;title\x07.jpg" in printed.err
    assert "\x1b" not in printed.out + printed.err


class Killed(BaseException):
    pass


def killed_search(folder, out, steps):
    """Ends after so many results or changes to the folder, whichever come."""
    allowed = iter(range(steps))

    def counted(method):
        def call(*arguments):
            if next(allowed, None) is None:
                raise Killed
            return method(*arguments)

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(Killed):
        for name in ("copy", "remove", "begin", "send", "finish"):
            patch.setattr(Store, name, counted(getattr(Store, name)))
        with closing(Search(Bright(), folder, out).run()) as results:
            list(islice(results, steps))
    if (out / "run.json").exists() and not Run.open(out).manifest.finished:
        with (out / "detections.jsonl").open("a") as file:
            file.write('{"source": "half a li')


NAMES = st.sampled_from(["a.bmp", "b.bmp", "x/a.bmp", "x/c.bmp", "y/c.bmp", "m.mp4", "x/m.mp4"])
STEPS = st.one_of(
    st.tuples(st.just("write"), NAMES, st.sampled_from([10, 200, 250])),
    st.tuples(st.sampled_from(["rename", "copy", "swap"]), NAMES, NAMES),
    st.tuples(st.just("rename"), st.sampled_from("xy"), st.sampled_from("xy")),
    st.tuples(st.just("delete"), NAMES, st.none()),
    st.tuples(st.just("kill"), st.just(""), st.integers(0, 9)),
    st.tuples(st.just("search"), st.just(""), st.none()),
)


def change(action, path, other):
    if action == "delete":
        path.unlink()
    elif path == other or path.suffix != other.suffix or (path.is_dir() and other.exists()):
        return
    elif action == "swap" and other.exists():
        spare = path.rename(path.with_name("spare"))
        other.rename(path), spare.rename(other)
    else:
        other.parent.mkdir(exist_ok=True)
        shutil.copyfile(path, other) if action == "copy" else path.replace(other)
        if action == "copy":
            os.utime(other, ns=(tick := next(_TICKS), tick))


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(STEPS, min_size=4, max_size=12))
def test_any_history_gives_what_a_fresh_search_does(steps):
    with tempfile.TemporaryDirectory() as scratch:
        folder, out, fresh = (Path(scratch, name) for name in ("in", "out", "fresh"))
        for name, grey in (("stays.bmp", 250), ("a.bmp", 250), ("b.bmp", 200), ("x/c.bmp", 10), ("m.mp4", 250)):
            put(folder / name, grey)
        find(Bright(), folder, out)
        for action, name, detail in steps:
            if action == "write":
                put(folder / name, detail)
            elif action == "kill":
                killed_search(folder, out, detail)
            elif action == "search":
                find(Bright(), folder, out)
            elif (folder / name).exists():
                change(action, folder / name, detail and folder / detail)
        find(Bright(), folder, out), find(Bright(), folder, fresh)
        assert outcome(out) == outcome(fresh)
