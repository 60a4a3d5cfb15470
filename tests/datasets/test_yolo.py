import numpy as np
import pytest

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.read import has_labels, read_labels

LINE = "0 0.25 0.5 0.3 0.5\r\n"


@pytest.mark.parametrize(
    "paths",
    [
        "train: train/images\nval: valid/images",
        "train: ../train/images\nval: ../valid/images\ntest: ../test/images",
        "path: /home/kim/set\ntrain: train/images\nval: [valid/images]\ntest:",
        "train: /content/drive/set/train/images/\nval: /content/drive/set/valid/images",
        "train: C:\\Users\\kim\\train\\images\nval: C:\\Users\\kim\\valid\\images",
        "train: train.txt\nval: valid.txt",
        "nc: 2",
    ],
)
def test_other_peoples_paths(put, tmp_path, paths):
    for split in ("train", "valid"):
        put(f"set/{split}/images/a.jpg"), put(f"set/{split}/labels/a.txt", LINE, "utf-8-sig")
        put(f"set/{split}.txt", f"D:\\old\\{split}\\images\\a.jpg\r\n")
    config = put("set/data.yaml", f"{paths}\nnames: [on, 007]", "utf-8-sig")
    for labelled in map(read_labels, (config, config.parent)):
        assert labelled.brands == ("on", "007")
        assert [sample.split for sample in labelled.samples] == ["train", "val"]
        np.testing.assert_allclose(labelled.samples[1].boxes, [[10, 20, 40, 60]], atol=1e-4)


def test_polygons_empty_files_and_a_list_of_names(put, tmp_path):
    put("classes.txt", "acme\r\nbolt\r\n\r\n")
    put("a.jpg"), put("a.txt", "\n1 0.1 0.25 0.4 0.3 0.2 0.75\n0\t0.25 0.5 0.3 0.5 0.93")
    put("b.jpg"), put("b.txt", ""), put("c.jpg"), put("README.txt", "2 brands in all")
    labelled = read_labels(tmp_path)
    np.testing.assert_allclose(labelled.samples[0].boxes, [[10, 20, 40, 60]] * 2, atol=1e-4)
    assert [sample.labels.tolist() for sample in labelled.samples] == [[1, 0], [], []]
    assert labelled.brands == ("acme", "bolt")
    assert "c.jpg: it has no label file" in labelled.notes[0]


def test_fractions_are_of_the_photo_as_shown(put, tmp_path):
    put("images/a.jpg", orientation=6), put("labels/a.txt", "4 0.5 0.5 1 0.5")
    labelled = read_labels(tmp_path)
    assert (labelled.brands, labelled.samples[0].boxes.tolist()) == (("4",), [[0, 25, 80, 75]])


def test_a_training_picture_is_never_held_out(put):
    for name in "ab":
        put(f"images/{name}.jpg"), put(f"labels/{name}.txt", LINE)
    put("train.txt", "images/a.jpg")
    labelled = read_labels(put("data.yaml", "train: train.txt\nval: images\nnames: {0: acme}"))
    assert [sample.split for sample in labelled.samples] == ["train", "val"]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a", LINE + "1 0.5 0.5 0.1 0.1", "line 2: class 1 has no name"),
        ("a", "0 50 40 10 10", "look like pixels"),
        ("a", "0 0.5 0.5 0.1", "3 numbers follow"),
        ("a", "0 0,5 0,5 0,1 0,1", "'0,5', which is not a number"),
        ("gone", LINE, "its picture is missing"),
    ],
)
def test_a_broken_label_is_named(put, name, text, cause):
    put("images/a.jpg"), put(f"labels/{name}.txt", text)
    with pytest.raises(LogoscopeError, match=rf"{name}\.txt.*{cause}"):
        read_labels(put("data.yaml", "train: images\nnames: [acme]"))


def test_artwork_is_not_a_labelled_set(put, tmp_path):
    logo = put("acme.png")
    put("acme.txt", "Use on white only."), put("Contents.json", {"images": []}), put("colours.xml", "<colours/>")
    assert not has_labels(tmp_path)
    assert not has_labels(logo)
    put("acme.txt", LINE)
    assert has_labels(tmp_path)
