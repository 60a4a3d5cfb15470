import hashlib
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logoscope import find
from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.read import read_labels
from logoscope.media.photos import Photo
from logoscope.recognition.gallery import Gallery
from logoscope.review.decisions import Decisions
from logoscope.review.export import export_coco
from logoscope.review.learning import improve_gallery
from logoscope.review.pictures import cut_box
from logoscope.search.folder import DECISIONS, DETECTIONS, Manifest, Run

EXAMPLES = Path(__file__).parents[2] / "examples"
SURE = Detection("acme", 0.9, (10.0, 10.0, 50.0, 30.0))
FAIR = Detection("bolt", 0.6, (60.0, 40.0, 90.0, 70.0))
FAINT = Detection("acme", 0.2, (5.0, 50.0, 25.0, 70.0))
PHOTO = Result("a.png", 100, 80, (SURE, FAIR), (FAINT,))


def frame(time, track, source="v.mp4"):
    return Result(source, 100, 80, (Detection("acme", 0.8, (time, 0, time + 9, 9), track),), time=time, duration=1.0)


@pytest.fixture
def run(tmp_path):
    manifest = Manifest(
        brands=("acme", "bolt"),
        model_version="m",
        fingerprint="f",
        min_score=0.5,
        fps=1,
        base=str(tmp_path),
        finished=True,
    )
    run = Run(tmp_path / "run", manifest)
    run.save()
    results = [
        PHOTO,
        Result("b.png", 100, 80, (SURE,)),
        frame(0.0, 1),
        frame(1.0, 1),
        frame(2.0, 2),
        frame(0.0, 1, "w.mp4"),
    ]
    (run.folder / DETECTIONS).write_text("".join(json.dumps(result.to_record()) + "\n" for result in results))
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (80, 100, 3), np.uint8)).save(tmp_path / "a.png")
    return run


def test_decisions_are_applied_and_outlast_the_process(run):
    before = (run.folder / DETECTIONS).read_bytes()
    decisions = Decisions(run)
    decisions.reject(PHOTO, SURE)
    decisions.accept(PHOTO, FAINT, " Cafe\u0301 ")
    first, second, *_ = Decisions(run).results()
    assert first.detections == (Detection("Caf\u00e9", 1.0, FAINT.box), FAIR)
    assert first.candidates == ()
    assert second.detections == (SURE,)
    assert (run.folder / DETECTIONS).read_bytes() == before


def test_a_decision_holds_for_its_track_in_its_video_alone(run):
    decisions = Decisions(run)
    decisions.reject(frame(1.0, 1), frame(1.0, 1).detections[0])
    assert [len(result.detections) for result in decisions.results() if result.time is not None] == [0, 0, 1, 1]


def test_the_last_decision_counts_and_can_be_withdrawn(run):
    decisions = Decisions(run)
    decisions.reject(PHOTO, SURE)
    decisions.accept(PHOTO, SURE)
    assert [decision.verdict for decision in Decisions(run)] == ["accepted"]
    decisions.withdraw(PHOTO, SURE)
    assert Decisions(run).apply(PHOTO) == PHOTO


def test_two_reviewers_lose_nothing(run):
    one, other = Decisions(run), Decisions(run)
    one.accept(PHOTO, SURE)
    other.reject(PHOTO, FAIR)
    assert len(Decisions(run)) == 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 3}, "newer"), ({"decisions": [{}]}, "damaged")],
)
def test_a_file_that_cannot_be_trusted_is_refused(run, change, cause):
    Decisions(run).accept(PHOTO, SURE)
    path = run.folder / DECISIONS
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(LogoscopeError, match=cause):
        Decisions(run)


def test_export_labels_accepted_hits_and_sets_undecided_ones_aside(run, tmp_path):
    decisions = Decisions(run)
    with pytest.raises(LogoscopeError, match="nothing to export"):
        export_coco(decisions, tmp_path / "set")
    decisions.reject(PHOTO, SURE)
    decisions.accept(PHOTO, FAINT, "cord")
    export_coco(decisions, tmp_path / "set")
    labelled = read_labels(tmp_path / "set" / "annotations.json")
    (sample,) = labelled.samples
    names = [labelled.brands[label] for label in sample.labels]
    assert list(zip(names, map(tuple, sample.boxes.tolist()), sample.crowd.tolist(), strict=True)) == [
        ("bolt", FAIR.box, True),
        ("cord", FAINT.box, False),
    ]
    assert sample.path.read_bytes() == (tmp_path / "a.png").read_bytes()


def test_learning_twice_adds_nothing_and_follows_a_change_of_mind(run):
    decisions = Decisions(run)
    decisions.accept(PHOTO, SURE)
    decisions.reject(PHOTO, FAIR)
    gallery = improve_gallery(improve_gallery(Gallery(), decisions), decisions)
    assert sorted((entry.brand, entry.counter) for entry in gallery.entries) == [("acme", False), ("bolt", True)]
    decisions.accept(PHOTO, FAIR, "acme")
    assert [(entry.brand, entry.counter) for entry in improve_gallery(gallery, decisions).entries] == [
        ("acme", False)
    ] * 2


def test_a_rejected_hit_scores_lower_the_next_time(tmp_path):
    photo = shutil.copy(EXAMPLES / "photos" / "wall.jpg", tmp_path)
    gallery = Gallery.from_logos(EXAMPLES / "logos" / "velquo.svg")
    (result,) = find(gallery, photo, tmp_path / "run", min_score=0)
    decisions = Decisions(Run.open(tmp_path / "run"))
    best = result.detections[0]
    decisions.reject(result, best)
    (again,) = find(improve_gallery(gallery, decisions), photo, min_score=0)
    assert max((found.score for found in again.detections if found.box == best.box), default=0) < best.score


@given(st.integers(0, 97), st.integers(0, 77), st.integers(1, 150), st.integers(1, 150))
def test_a_cut_holds_the_part_of_the_box_inside_the_picture(left, top, width, height):
    pixels = np.arange(80 * 100 * 3).reshape(80, 100, 3)
    reduced = Photo(pixels, 200, 160)
    box = [2 * edge for edge in (left, top, left + width, top + height)]
    assert np.array_equal(cut_box(reduced, box), pixels[top : top + height, left : left + width])


def test_a_photo_that_was_replaced_gives_no_labels_and_teaches_nothing(run, tmp_path):
    def store(result):
        (run.folder / DETECTIONS).write_text(json.dumps(result.to_record()) + "\n")

    store(replace(PHOTO, sha256=hashlib.sha256((tmp_path / "a.png").read_bytes()).hexdigest()))
    decisions = Decisions(run)
    decisions.accept(PHOTO, SURE)
    assert improve_gallery(Gallery(), decisions).brands == ("acme",)
    Image.new("RGB", (100, 80), "red").save(tmp_path / "a.png")
    for use in (lambda: improve_gallery(Gallery(), decisions), lambda: export_coco(decisions, tmp_path / "set")):
        with pytest.raises(LogoscopeError, match=r"a\.png: it has changed since the search"):
            use()
    assert not (tmp_path / "set").exists()
    store(Result("a.png", 100, 80, (FAIR,)))  # searched again
    assert improve_gallery(Gallery(), decisions).entries == ()
