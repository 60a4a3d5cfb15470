"""Review over several rounds of searching and learning."""

import io
import json
from datetime import UTC, datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from logoscope import find
from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.convert import convert_labels
from logoscope.recognition.gallery import Gallery
from logoscope.review.decisions import Decisions
from logoscope.review.edits import Edits, Move, picture_key
from logoscope.review.export import export_coco, export_labels
from logoscope.review.learning import improve_gallery
from logoscope.search.folder import Run

ACME = Detection("acme", 0.9, (10.0, 10.0, 50.0, 30.0))
BOLT = Detection("bolt", 0.6, (60.0, 40.0, 90.0, 70.0))
FAINT = Detection("acme", 0.2, (5.0, 50.0, 25.0, 70.0))
FREE = (30.0, 55.0, 55.0, 75.0)


class Finds:
    brands, model_version, decode_side = ("acme", "bolt"), "test", 100

    def __init__(self, hits):
        self.hits, self.fingerprint = hits, repr(hits)

    def spot(self, photo):
        return list(self.hits)


@pytest.fixture
def search(tmp_path):
    Image.fromarray(np.random.default_rng(0).integers(0, 100, (80, 100, 3), np.uint8)).save(tmp_path / "a.png")

    def run(*hits):
        (result,) = find(Finds(hits), tmp_path / "a.png", tmp_path / "run", pictures=False, overwrite=True)
        return result, Decisions(Run.open(tmp_path / "run"))

    return run


def taught(gallery):
    return sorted((one.brand, one.counter, Image.open(io.BytesIO(one.png)).size) for one in gallery.entries)


def counted(decisions):
    return [(found.brand, found.box) for result in decisions.results() for found in result.detections]


@pytest.mark.parametrize(
    "later",
    [
        [Detection("acme", 0.95, (12, 11, 53, 31)), Detection("bolt", 0.7, (61, 41, 92, 70))],
        [Detection("acme", 0.95, (10, 10, 24, 30))],
        [Detection("bolt", 0.95, (12, 11, 53, 31))],
        [],
    ],
    ids=["shifted", "a part", "another name", "nothing"],
)
def test_a_second_round_keeps_the_decisions_and_learns_nothing_again(search, later):
    result, decisions = search(ACME, BOLT)
    decisions.accept(result, ACME)
    decisions.reject(result, BOLT)
    gallery = improve_gallery(Gallery(), decisions)
    result, decisions = search(*later)
    assert (len(decisions), counted(decisions)) == (2, [("acme", ACME.box)])
    assert improve_gallery(gallery, decisions).fingerprint == gallery.fingerprint
    decisions.withdraw(result, decisions.hits(result)[0])
    assert taught(improve_gallery(gallery, decisions)) == [("bolt", True, (30, 30))]


def test_a_box_is_drawn_and_adjusted_and_the_gallery_follows(search):
    result, decisions = search(ACME, FAINT)
    drawn = decisions.add(result, "BOLT", FREE)
    decisions.accept(result, ACME)
    gallery = improve_gallery(Gallery(), decisions)
    assert taught(gallery) == [("acme", False, (40, 20)), ("bolt", False, (25, 20))]
    decisions.accept(result, ACME, box=(-5, 10, 30, 30))
    decisions.accept(result, ACME, "Acme")
    decisions.reject(result, drawn)
    assert counted(Decisions(decisions.run)) == [("acme", (0, 10, 30, 30))]
    assert taught(improve_gallery(gallery, decisions)) == [("acme", False, (30, 20))]
    assert decisions.add(result, "acme", (6, 50, 26, 70)) == FAINT
    with pytest.raises(LogoscopeError, match="holds nothing"):
        decisions.add(result, "acme", (200, 0, 300, 10))


def test_names_that_differ_in_case_are_one_brand(search):
    result, decisions = search(ACME, BOLT)
    decisions.accept(result, ACME, "Rolex")
    decisions.accept(result, BOLT, "rolex")
    assert {brand for brand, _ in counted(decisions)} == {"Rolex"}
    gallery = improve_gallery(Gallery(), decisions).renamed("ROLEX")
    assert improve_gallery(gallery, decisions).brands == ("ROLEX",)


def test_learning_respects_what_was_done_to_the_gallery(search):
    result, decisions = search(ACME, BOLT, FAINT)
    for found in (ACME, BOLT, FAINT):
        decisions.accept(result, found)
    gallery = improve_gallery(Gallery(), decisions).renamed("Acme Inc", "acme")
    removed = gallery.entries_of("Acme Inc")[1]
    gallery = gallery.without([removed, *gallery.entries_of("bolt")])
    moves = [Move(brand="acme", to="Acme Inc"), Move(brand="bolt", to=None)]
    edits = Edits(moves=moves, removed={(picture_key(removed), False)})
    assert taught(improve_gallery(gallery, decisions, edits)) == [("Acme Inc", False, (40, 20))]
    assert edits.since(datetime.now(UTC)).moves == []


@given(st.lists(st.tuples(st.integers(0, 2), st.sampled_from([*"abcde", None])), max_size=8))
def test_a_brand_keeps_its_identity_through_any_renames(steps):
    now, edits = {name: name for name in "abc"}, Edits()
    for at, name in steps:
        if brand := now["abc"[at]]:
            edits.moves.append(Move(brand=brand, to=name))
            now = {first: name if last == brand else last for first, last in now.items()}
    assert {first: edits.name_now(first, set(filter(None, now.values()))) for first in now} == now


@pytest.mark.parametrize("min_score", [None, 0.99])
def test_pycocotools_counts_undecided_hits_neither_way(search, tmp_path, min_score):
    result, decisions = search(ACME, BOLT, FAINT)
    decisions.accept(result, ACME, box=(10, 10, 40, 30))
    export_coco(decisions, tmp_path / "set", min_score)
    truth = COCO(tmp_path / "set/annotations.json")
    assert [one["iscrowd"] for one in truth.anns.values()] == [0, 1, 1]

    def precision(first):
        boxes = (first, 0.9), ([10, 10, 30, 20], 0.8)
        found = [{"image_id": 1, "category_id": 1, "bbox": box, "score": score} for box, score in boxes]
        scoring = COCOeval(truth, truth.loadRes(found), "bbox")
        scoring.evaluate(), scoring.accumulate(), scoring.summarize()
        return scoring.stats[0]

    assert [precision([5, 50, 20, 20]), precision([30, 55, 25, 20])] == pytest.approx([1, 0.5])


def test_in_yolo_undecided_hits_are_neither_labels_nor_background(search, tmp_path):
    result, decisions = search(ACME, BOLT, FAINT)
    decisions.accept(result, ACME)
    export_labels(decisions, "yolo", tmp_path / "direct")
    export_coco(decisions, tmp_path / "coco")
    convert_labels(tmp_path / "coco", "yolo", tmp_path / "converted")
    for folder in (tmp_path / "direct", tmp_path / "converted"):
        assert [json.loads(word) for word in (folder / "labels/a.txt").read_text().split()] == [0, 0.3, 0.25, 0.4, 0.25]
        grey = (np.asarray(Image.open(folder / "images/a.png")) == 114).all(axis=2)
        assert (grey[40:70, 60:90].all(), grey[50:70, 5:25].all(), grey.sum()) == (True, True, 1300)
