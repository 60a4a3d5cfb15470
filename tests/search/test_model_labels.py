import shutil

import numpy as np
import pytest
from PIL import Image

from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.search.model_labels import model_labels

HITS = [
    Detection("b", 0.9, (0, 0, 20.04, 20), basis="shape"),
    Detection("a", 0.9, (30, 0, 50, 10), basis="name"),
    Detection("a", 0.9, (30, 20, 50, 30), basis="mention"),
    Detection("a", 0.6, (60, 0, 80, 20), basis="shape"),
    Detection("a", 0.3, (0, 0, 26, 26), basis="shape"),
    Detection("b", 0.1, (60, 30, 80, 50), basis="shape"),
    Detection("b", 0.01, (0, 40, 20, 60), basis="shape"),
]


class Spotter:
    """Sees `HITS` in red photos."""

    brands, decode_side, fingerprint, calls = ("a", "b"), 512, "first", 0

    def spot(self, photo):
        self.calls += 1
        return HITS if photo.pixels[0, 0, 0] else []


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for colour in ("blue", "red"):
        Image.new("RGB", (90, 60), colour).save(folder / f"{colour}.png")
    return folder


def test_sure_hits_are_labels_and_doubtful_boxes_are_crowds(photos, tmp_path):
    shutil.copyfile(photos / "red.png", photos / "same.png")
    (photos / "broken.jpg").write_bytes(b"no photo")
    found = model_labels(Spotter(), photos, tmp_path / "model")
    empty, hit = found.samples
    assert not len(empty.boxes) and len(found.notes) == 1 and "broken.jpg" in found.notes[0]
    assert hit.boxes.tolist() == [[0, 0, 20, 20], [30, 0, 50, 10], [60, 0, 80, 20], [60, 30, 80, 50]]
    assert (hit.labels.tolist(), hit.crowd.tolist()) == ([1, 0, 0, 1], [False, True, True, True])


def test_no_photo_is_searched_twice_for_the_same_logos(photos, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    first = model_labels(Spotter(), photos, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        model_labels(Spotter(), photos, tmp_path / "model", progress=interrupt)
    for fingerprint, calls in (("first", 1), ("first", 0), ("other", 2)):
        (spotter := Spotter()).fingerprint = fingerprint
        again = model_labels(spotter, photos, tmp_path / "model")
        assert spotter.calls == calls and np.array_equal(again.samples[1].boxes, first.samples[1].boxes)


def test_a_users_file_is_kept_and_an_empty_folder_refused(photos, tmp_path):
    (tmp_path / "model-labels.json").write_text("mine")
    with pytest.raises(LogoscopeError, match="not written by"):
        model_labels(Spotter(), photos, tmp_path)
    assert (tmp_path / "model-labels.json").read_text() == "mine"
    (tmp_path / "empty").mkdir()
    with pytest.raises(LogoscopeError, match="no photos"):
        model_labels(Spotter(), tmp_path / "empty", tmp_path / "model")
