import errno
import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import logoscope
from logoscope import LogoscopeError, Result, discover
from logoscope.core.boxes import as_boxes
from logoscope.index.discover import clustering, grouping, output
from logoscope.index.discover.clustering import average_linkage, leaders_of, members_of
from logoscope.index.discover.grouping import Cluster, word_of
from logoscope.index.discover.overlays import Screen
from logoscope.index.discover.sightings import UNBOXED, Sightings
from logoscope.index.discover.sorting import Draft, drafts_of, give_names
from logoscope.media.drawing import safe_name


def shown_in(found, group):
    return {found.results[at].source.rpartition("/")[2].partition("-")[0] for at in group.pictures}


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def index(recurring, tmp_path_factory):
    logoscope.build_index(recurring, folder := tmp_path_factory.mktemp("pile") / "index")
    return folder


def test_groups_become_results_a_page_and_a_gallery_to_rename_and_search_with(cli, recurring, tmp_path):
    out, broken = tmp_path / "out", tmp_path / "<b>.jpg"
    broken.write_bytes(b"")
    outcome = cli("discover", recurring, broken, "--out", out)
    assert outcome.code == 1 and "<b>.jpg" in outcome.err
    first, *others = json.loads((out / "groups.json").read_text())["groups"]
    lines = [json.loads(line) for line in (out / "detections.jsonl").read_text().splitlines()]
    hit = [at for at, line in enumerate(lines) if first["name"] in {one["brand"] for one in line.get("detections", ())}]
    assert hit == first["pictures"] == [at for at, line in enumerate(lines) if "velquo" in line["source"]]
    assert 4 in [group["photos"] for group in others] and "error" in lines[-1]
    page = (out / "discover.html").read_text()
    assert first["name"] in page and "data:image/jpeg" in page and "<b>" not in page
    assert cli("report", out).code in (0, 1) and first["name"] in (out / "report.html").read_text()

    (out / "gallery" / first["name"]).rename(out / "gallery" / "Mine")
    (result,) = logoscope.find(out / "gallery", recurring / "velquo-2.jpg")
    assert "Mine" in {found.brand for found in result.detections}
    assert "--overwrite" in cli("discover", recurring, "--out", out).err
    assert cli("discover", recurring, "--out", out, "--overwrite").code == 0
    assert (out / "gallery" / "Mine" / "1.png").exists() and not (out / "report.html").exists()


def test_known_logos_are_named_and_stay_out_of_the_gallery(index, examples, tmp_path):
    found = discover(index, tmp_path, known={"Ours": examples / "logos" / "velquo.svg"})
    (known,) = (group for group in found.groups if group.kind == "known")
    unknown = [group for group in found.groups if group.kind == "logo"]
    assert (known.name, known.photos, shown_in(found, known)) == ("Ours", 5, {"velquo"})
    assert unknown and all(shown_in(found, group) == {"zumbrik"} for group in unknown)
    assert {path.name for path in (tmp_path / "gallery").iterdir()} == {group.name for group in unknown}


def test_an_index_without_its_originals_is_grouped_and_says_so(recurring, tmp_path):
    logoscope.build_index(shutil.copytree(recurring, tmp_path / "photos"), tmp_path / "index")
    shutil.rmtree(tmp_path / "photos")
    found = discover(tmp_path / "index", tmp_path / "out")
    assert [shown_in(found, group) for group in found.groups if group.reach == 5][:1] == [{"velquo"}]
    assert not found.groups[0].crops and "gone or changed" in (tmp_path / "out" / "discover.html").read_text()


def test_a_full_disk_keeps_the_earlier_discovery(index, tmp_path, monkeypatch):
    def fail(*arguments, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    discover(index, tmp_path)
    before = files(tmp_path)
    monkeypatch.setattr(output, "write_page", fail)
    with pytest.raises(OSError, match="No space"):
        discover(index, tmp_path, min_reach=5, overwrite=True)
    assert files(tmp_path) == before


def test_nothing_recurs_in_pictures_that_are_blank_or_unreadable(tmp_path):
    assert discover([np.zeros((64, 64, 3), np.uint8)] * 3, tmp_path).groups == []
    assert "No unknown logo recurs" in (tmp_path / "discover.html").read_text()
    assert discover(b"no picture").results[0].error


def test_refusals(index, recurring, example_gallery, tmp_path):
    logoscope.find(example_gallery, recurring / "velquo-0.jpg", tmp_path)
    before = files(tmp_path)
    for inputs, options, message in (
        (index, {"out": tmp_path, "overwrite": True}, "is in the way"),
        ([index, recurring], {}, "the only input"),
        (index, {"min_reach": 1}, "2 pictures or more"),
        (index, {"out": "memory://out"}, "local folder"),
    ):
        with pytest.raises(LogoscopeError, match=message):
            discover(inputs, **options)
    assert files(tmp_path) == before


def planted(seed, kinds, count):
    rng = np.random.default_rng(seed)
    truth = rng.integers(kinds, size=count)
    vectors = np.eye(64)[truth] + rng.normal(0, 0.04, (count, 64))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), truth


def partition(labels):
    return sorted(own.tolist() for own in members_of(labels))


@given(st.integers(0, 999), st.integers(1, 9), st.integers(1, 60))
def test_clustering_recovers_planted_clusters(seed, kinds, count):
    (vectors, truth), floors = planted(seed, kinds, count), np.zeros(count)
    assert partition(leaders_of(vectors, floors, 0.6)) == partition(truth)
    assert partition(average_linkage(vectors, floors, np.ones(count), [0.7, 0.5, 0.5])) == partition(truth)


def test_a_large_pile_is_clustered_alike_through_the_graph(monkeypatch):
    monkeypatch.setattr(clustering, "_EXACT", 100)
    vectors, truth = planted(0, 60, 2500)
    assert partition(leaders_of(vectors, np.zeros(2500), 0.6)) == partition(truth)


def test_sightings_past_the_verifiers_allowance_follow_their_nearest(monkeypatch):
    monkeypatch.setattr(grouping, "_MOST_LONE", 6)
    rows = np.arange(24)
    vectors = np.eye(192)[rows % 2] * 0.8 + np.eye(192)[2 + rows] * 0.6  # too unlike to be near copies
    columns = -rows / 100, vectors, np.full(24, "", object), np.zeros(24, bool)
    sightings, asked = Sightings(rows, as_boxes([[0, 0, 9, 9]] * 24), *columns), []
    cohorts = SimpleNamespace(embedder_cohort=np.zeros((10, 192)), verifier_cohort=np.zeros((10, 2)))
    clusters = grouping.find_clusters(sightings, lambda own: asked.extend(own) or np.eye(2)[own % 2], cohorts, 3)
    assert asked == list(range(6)) and [one.rows.tolist() for one in clusters] == partition(rows % 2)


def test_a_stray_leaves_its_group_unless_the_name_is_read_in_it_or_it_was_not_seen():
    rows, words = np.arange(9), np.array(["tolmivo"] * 5 + ["", "tolmlvo", "sale", ""], object)
    vectors = np.eye(4)[[0] * 6 + [1, 2, 3]] * (rows < 8)[:, None]
    sightings = Sightings(rows, as_boxes([[0, 0, 9, 9]] * 9), np.zeros(9), vectors, words, np.zeros(9, bool))
    assert grouping._cluster(rows, sightings, vectors.__getitem__).rows.tolist() == [0, 1, 2, 3, 4, 5, 6, 8]


def test_a_word_needs_agreement():
    assert word_of(np.array(["tolmivo", "tolmlvo", "tolmivo", "", "sale"], object)) == "tolmivo"
    assert word_of(np.array(["tolmivo", "sale", "open", "", ""], object)) == ""


def kinds_of(boxes, shifts=None, logit=0.0, word="", running=False):
    """For one cluster that has a box in each picture: photos, or with `shifts` a video's frames."""
    count, rows = len(boxes), np.arange(len(boxes))
    results = [Result("v" if shifts else str(at), 1000, 600, time=float(at) if shifts else None) for at in rows]
    columns = np.full(count, logit), np.full((count, 4), 0.5), np.full(count, word, object), np.full(count, running)
    sightings, screen = Sightings(rows, as_boxes(boxes), *columns), Screen(results, shifts or [None] * count)
    return [draft.kind for draft in drafts_of([Cluster(rows, np.ones(count), word)], sightings, screen, 3)]


def test_overlays_and_plain_text_are_set_apart():
    top, corner = [[450, 70, 510, 90]] * 8, [[20, 540, 120, 570]] * 8
    moving = [[450 + 40 * at, 70, 510 + 40 * at, 90] for at in range(8)]
    still, pan = [None] + [(0.0, 0.0)] * 7, [None] + [(40.0, 0.0)] * 7
    assert kinds_of(top, pan) == kinds_of(top, still[:4] * 2) == kinds_of(corner, still) == ["overlay"]
    assert kinds_of(top, still) == kinds_of(moving, pan) == kinds_of(moving) == ["logo"]
    assert kinds_of(corner) == ["overlay"]  # a watermark
    assert kinds_of(moving, word="delivery", running=True) == kinds_of(moving, word="19 99") == ["text"]
    assert kinds_of(moving, logit=UNBOXED, word="delivery") == ["text"]
    assert kinds_of(moving, pan, logit=UNBOXED, word="tolmivo") == ["logo"]  # a board that was only read
    assert kinds_of(moving, logit=-2) == []


@given(st.lists(st.sampled_from(["", "con", "a & b", "acme", "Taken", "taken", "logo 1", "ab"]), max_size=8))
def test_names_are_distinct_and_fit_for_folders(words):
    drafts = [Draft("logo", np.zeros(0), np.zeros(0), word) for word in words]
    give_names(drafts, ["TAKEN"])
    names = [draft.name for draft in drafts]
    assert len({*names, "taken"}) == len(names) + 1 and names == list(map(safe_name, names))
