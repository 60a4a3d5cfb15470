import json
import shutil
import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

from logoscope.core.boxes import as_boxes
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.read import read_labels
from logoscope.datasets.write import write_labels, write_samples

BRANDS = ("M&S <x>", "007", "李宁", "on: '#")
LAYOUTS = ("coco", "voc", "yolo")
boxes = st.tuples(
    st.floats(0, 50), st.floats(0, 40), st.floats(1, 50), st.floats(1, 40), st.integers(0, 3), st.booleans()
)
pictures = st.tuples(
    st.sampled_from(["1.jpg", "1.png", "1-2.jpg", "A.jpg", "a.JPG", "é b.jpg.jpg", "bare"]),
    st.sampled_from([None, "train", "val", "test"]),
    st.lists(boxes, max_size=3),
)


def content(labelled):
    """By the grey level of each picture, which tells them apart."""
    found = {}
    for sample in labelled.samples:
        with Image.open(sample.path) as image:
            names = [labelled.brands[label] for label in sample.labels]
            marks = sample.split or "train", names, sample.crowd.tolist()
            found[image.getpixel((0, 0))] = marks, pytest.approx(sample.boxes.ravel().tolist(), abs=0.002)
    return found


@pytest.mark.parametrize("layout", LAYOUTS)
@given(st.lists(pictures, min_size=1, max_size=5))
def test_a_written_set_stands_alone_and_reads_back(layout, drawn):
    with tempfile.TemporaryDirectory() as scratch:
        samples = []
        for index, (name, split, rows) in enumerate(drawn):
            path = Path(scratch, "in", str(index), name)
            path.parent.mkdir(parents=True)
            Image.new("L", (100, 80), index).save(path, "PNG")
            corners = as_boxes([(x, y, x + width, y + height) for x, y, width, height, *_ in rows])
            labels, crowd = np.array([row[4] for row in rows], int), np.array([row[5] for row in rows], bool)
            crowd &= layout != "yolo"  # which has no mark for them
            samples.append(Sample(path, 100, 80, corners, labels, crowd, split))
        labelled = LabelledSet(BRANDS, tuple(samples))
        expected = content(labelled)
        write_labels(labelled, layout, Path(scratch, "out"))
        shutil.rmtree(Path(scratch, "in"))
        again = read_labels(Path(scratch, "out").rename(Path(scratch, "moved")))
        found = content(again)
        assert {key: (marks, box.expected) for key, (marks, box) in found.items()} == expected
        assert again.notes == ()


def one_box(path, **rest):
    return Sample(path, 100, 80, as_boxes([10, 20, 40, 60]), np.array([0]), np.array([False]), **rest)


def test_pictures_inside_stay_and_outlines_reach_pycocotools(put, tmp_path):
    outline = [[10, 20, 40, 20, 40, 60]]
    write_samples(iter([one_box(put("scenes/a.jpg"), segmentations=(outline,))]), ["acme"], "coco", tmp_path)
    written = COCO(tmp_path / "annotations.json")
    assert written.imgs[1]["file_name"] == "scenes/a.jpg"
    assert (written.anns[1]["bbox"], written.anns[1]["segmentation"]) == ([10, 20, 30, 40], outline)
    assert not (tmp_path / "images").exists()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_earlier_labels_are_kept(put, tmp_path, layout):
    labelled = LabelledSet(("acme",), (one_box(put("a.jpg")),))
    write_labels(labelled, layout, tmp_path / "out")
    with pytest.raises(LogoscopeError, match="already holds labels"):
        write_labels(labelled, layout, tmp_path / "out")


def test_other_pictures_are_kept(put, tmp_path):
    theirs = put("out/images/a.jpg", "theirs")
    write_samples([one_box(put("a.jpg"))], ["acme"], "coco", tmp_path / "out")
    assert theirs.read_text() == "theirs"
    assert json.loads((tmp_path / "out/annotations.json").read_text())["images"][0]["file_name"] == "images/a-1.jpg"
