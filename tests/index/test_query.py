"""Asking an index, with the shipped networks. A direct search is the standard."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from logoscope import Index, LogoscopeError, Options, Search, build_index, find
from logoscope.core.boxes import as_boxes, iou
from logoscope.core.detections import Detection
from logoscope.exposure.report import write_report
from logoscope.index.described import Describer
from logoscope.index.query import CHECKS, Checks, _recall_between, only
from logoscope.index.query.scan import PROSPECT, Scanner
from logoscope.media.video.writing import writing_video
from logoscope.review.decisions import Decisions
from logoscope.search.folder import Run
from logoscope.search.open_set import GallerySpotter


@pytest.fixture(scope="module")
def made(examples, example_gallery, tmp_path_factory):
    """A folder with inputs, their index and their direct search."""
    folder = tmp_path_factory.mktemp("index")
    (folder / "in").mkdir()
    for name in ("wall.jpg", "coffee.jpg", "launch.jpg", "cat.jpg"):
        shutil.copy(examples / "photos" / name, folder / "in")
    pair = np.hstack([Image.open(folder / "in" / name).resize((448, 448)) for name in ("wall.jpg", "coffee.jpg")])
    with writing_video(folder / "in/clip.mp4", 896, 448) as writer:
        for frame in range(3):
            writer.write(pair, frame / 2, (frame + 1) / 2)
    (folder / "in/bad.jpg").write_bytes(b"no picture")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        build_index("in", "pile")
        find(example_gallery, "in", "direct")
    return folder


@pytest.fixture
def direct(made, monkeypatch):
    monkeypatch.chdir(made)
    return list(Run.open(Path("direct")).results())


@pytest.fixture
def searched(monkeypatch):
    """The photos and frames that an index has searched afresh."""
    photos, spot = [], GallerySpotter.spot
    monkeypatch.setattr(GallerySpotter, "spot", lambda spotter, photo: photos.append(photo) or spot(spotter, photo))
    return photos


def assert_alike(results, standard, sure=0.75):
    """Each one's sure hits are among the other's."""
    assert sum(found.score > sure for result in standard for found in result.detections) >= 3
    ordered = (sorted(group, key=lambda one: (one.source, one.time)) for group in (results, standard))
    for pair in zip(*ordered, strict=True):
        assert len({(one.source, one.time, one.duration, one.width, one.sha256, one.error) for one in pair}) == 1
        for first, second in (pair, pair[::-1]):
            for found in (found for found in first.detections if found.score > sure):
                others = [one.box for one in second.at_least(0.2) if one.brand == found.brand]
                assert iou(as_boxes(found.box), as_boxes(others)).max(initial=0) > 0.5, (first.source, found)


def test_an_index_gives_what_a_direct_search_does(direct, example_gallery, tmp_path):
    results = find(example_gallery, "pile", tmp_path, annotate_video=True)
    assert_alike(results, direct)
    assert not any(result.unchecked for result in results)
    with_hits = {one.source: one.detections for one in results if one.detections and one.time is None}
    assert with_hits.items() <= {one.source: one.detections for one in direct}.items()
    assert [result.to_record() for result in find(example_gallery, "pile", tmp_path, annotate_video=True)] == [
        result.to_record() for result in sorted(results, key=lambda one: one.error is not None)
    ]
    assert len(list(tmp_path.glob("hits/*"))) == sum(bool(one.detections) and one.time is None for one in results)
    assert list(tmp_path.glob("thumbnails/*/*.jpg")) and list(tmp_path.glob("annotated/*.mp4"))
    assert max(one.seconds for one in write_report(tmp_path).brands) == 1.5
    with pytest.raises(LogoscopeError, match="other inputs"):
        find(example_gallery, "in", tmp_path, annotate_video=True)


@pytest.mark.parametrize(("checks", "expected"), [((0, 0), 1), ((1, 0), 2), ((0, 1), 2), ((1, 1), 3), ((9, 1), 3)])
def test_a_brands_hits_earn_checks_of_its_best_doubtful_pictures(
    example_gallery, tmp_path, searched, monkeypatch, checks, expected
):
    for row in range(4):
        Image.new("RGB", (64 + row, 64)).save(tmp_path / f"{row}.png")
    prospects = np.array([(0, row, 0, logit) for row, logit in enumerate((3, -2, -3, -20))], PROSPECT)
    monkeypatch.setattr(Scanner, "scan", lambda *_: prospects)
    monkeypatch.setitem(CHECKS, "balanced", Checks(*checks))
    find(example_gallery, build_index(tmp_path, tmp_path / "pile"))
    assert sorted(photo.width - 64 for photo in searched) == list(range(expected))


def test_without_the_originals_the_run_says_so(direct, example_gallery, tmp_path, cli):
    shutil.copytree("pile", tmp_path / "pile")
    catalogue = tmp_path / "pile/logoscope-index.json"
    catalogue.write_text(json.dumps(json.loads(catalogue.read_text()) | {"base": str(tmp_path)}))
    (tmp_path / "in").mkdir()
    shutil.copy("in/cat.jpg", tmp_path / "in/wall.jpg")  # Another picture under the name is no original.
    example_gallery.save(tmp_path / "logos.gallery")
    printed = cli("find", tmp_path / "logos.gallery", tmp_path / "pile", "--out", tmp_path / "out").out
    results = list(Run.open(tmp_path / "out").results())
    assert_alike(results, direct, sure=0.9)
    assert all(result.unchecked for result in results if result.detections)
    assert f"originals are not at hand: {sum(result.unchecked for result in results)} " in printed
    write_report(tmp_path / "out")
    assert "judged from an index alone" in (tmp_path / "out/report.html").read_text("utf-8")
    wider = Search(example_gallery, tmp_path / "pile", None, Options(expand=True))
    assert len(wider.spotter.gallery.entries) > len(example_gallery.entries)


def test_a_name_alone_is_found(direct):
    def named(inputs):
        results = find([], inputs, names=["velquo", "tolmivo", "zumbrik"], min_score=0.1)
        return {(result.source, found.brand) for result in results for found in result.detections if found.score > 0.3}

    assert named("pile") == named("in") != set()


def test_sure_hits_become_references(direct, example_gallery):
    search = Search(example_gallery, "pile", None, Options(expand=True))
    added = search.spotter.gallery.without(example_gallery.entries).entries
    assert added and {entry.brand for entry in added} <= {found.brand for one in direct for found in one.detections}
    assert_alike(list(search.run()), direct, sure=0.9)


@pytest.mark.parametrize("inputs", ["in", "pile"])
def test_a_brand_is_added_from_the_index_and_decisions_stay(direct, example_gallery, tmp_path, monkeypatch, inputs):
    frame = next(result for result in direct if result.time is not None)
    first = frame.detections[0].brand
    before = find(only(example_gallery, {first}), inputs, tmp_path)
    decisions = Decisions(Run.open(tmp_path))
    for result in before:
        if result.detections and not result.time:
            (decisions.accept if result.time is None else decisions.reject)(result, result.detections[0])
    monkeypatch.setattr(Describer, "spot", lambda *_: pytest.fail("an input was described again"))
    after = find(example_gallery, inputs, tmp_path)
    assert_alike(after, direct)
    assert Run.open(tmp_path).manifest.finished and len(decisions) >= 2
    assert sorted((one.source, one.verdict) for one in Decisions(Run.open(tmp_path))) == sorted(
        (one.source, one.verdict) for one in decisions
    )
    judged = [result for result in Decisions(Run.open(tmp_path)).results() if result.time is not None]
    assert all([found.brand for found in result.rejected] == [first] for result in judged)
    tracks = {(found.track, found.brand) for result in after for found in result.at_least(0) if found.track}
    assert len(tracks) == len(dict(tracks)) >= 2
    assert {brand for _, brand in tracks} & set((tmp_path / "detections.csv").read_text().split(",")) > {first}
    with pytest.raises(LogoscopeError, match="other logos"):
        find(only(example_gallery, {first}), inputs, tmp_path)


def test_a_brand_is_added_after_files_were_renamed_and_the_descriptions_deleted(examples, example_gallery, tmp_path):
    photos = shutil.copytree(examples / "photos", tmp_path / "in", ignore=shutil.ignore_patterns("[ps]*", "cat*"))
    find(only(example_gallery, {"zumbrik"}), photos, tmp_path / "out")
    (photos / "wall.jpg").rename(photos / "renamed.jpg")
    shutil.rmtree(tmp_path / "out/.index")
    assert_alike(find(example_gallery, photos, tmp_path / "out"), find(example_gallery, photos), sure=0.6)


def test_the_index_of_a_search_answers_for_the_frames_that_it_carried(direct, example_gallery, tmp_path):
    frames = [result for result in direct if result.time is not None]
    assert [result.carried for result in frames] == [False, True, False]
    brands = {found.brand for found in frames[0].detections if found.score > 0.75}
    for inputs in ("pile", "direct/.index"):
        described = [one for one in Index(inputs).described() if one.result.time is not None]
        assert len(described) == 3 and all(len(one.description.regions.boxes) for one in described)
    shutil.copytree("direct/.index", tmp_path / "pile")
    catalogue = tmp_path / "pile/logoscope-index.json"
    catalogue.write_text(json.dumps(json.loads(catalogue.read_text()) | {"base": str(tmp_path)}))
    for index, is_at_hand in (("direct/.index", True), (tmp_path / "pile", False)):
        first, middle, _ = (result for result in find(example_gallery, index) if result.time is not None)
        assert middle.unchecked != is_at_hand
        assert (
            brands & {found.brand for found in middle.detections}
            == brands & {x.brand for x in first.detections}
            != set()
        )


def test_a_frame_searched_in_part_adds_its_own_brands_to_those_that_go_with_the_camera():
    pictures = {"size": np.full((5, 2), 100)}
    shard = SimpleNamespace(
        undescribed=lambda rows: [1, 3], shift=lambda row: (5, 0), packed=SimpleNamespace(pictures=pictures)
    )
    staying, leaving = Detection("stays", 0.9, (10, 10, 30, 20)), Detection("leaves", 0.9, (96, 0, 100, 9))
    own = [Detection("stays", 0.6, (16, 10, 34, 20)), Detection("comes", 0.7, (50, 50, 70, 60))]
    recalled = {0: ([staying, leaving], True), 1: (own, False)}
    _recall_between(shard, range(5), recalled)
    assert recalled[1] == ([Detection("stays", 0.9, (15, 10, 35, 20)), own[1]], True)
    assert 3 not in recalled
