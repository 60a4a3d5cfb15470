import numpy as np
import pytest
from PIL import Image, ImageOps

from logoscope.core.boxes import mask_box
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.coco import read_coco
from logoscope.datasets.read import read_labels

BOX = [[10, 20, 40, 60]]


@pytest.mark.parametrize(("stated", "used"), [(2**70, 2**70), ("x-1", "x-1"), ("7", 7), (7, 7.0)])
def test_ids_of_any_kind(put, coco, stated, used):
    put("a.jpg")
    content = coco(image_id=used, category_id=used, iscrowd=1)
    content["images"][0]["id"] = content["categories"][0]["id"] = stated
    (sample,) = read_coco(put("labels.json", content, "utf-8-sig")).samples
    assert (sample.boxes.tolist(), sample.crowd.tolist()) == (BOX, [True])


@pytest.mark.parametrize(
    ("labels", "written", "picture"),
    [
        ("set/labels.json", "a.jpg", "set/images/a.jpg"),
        ("set/labels.json", "photos\\A.JPG", "set/photos/a.jpg"),
        ("set/labels.json", "C:\\Users\\kim\\photos\\a.jpg", "set/photos/a.jpg"),
        ("set/labels.json", "/home/kim/photos/é.jpg", "set/photos/e\u0301.jpg"),
        ("set/annotations/instances_val2017.json", "a.jpg", "set/val2017/a.jpg"),
        ("set/annotations/instances_default.json", "a.jpg", "set/images/default/a.jpg"),
    ],
)
def test_pictures_are_found(put, coco, labels, written, picture):
    path = put(picture)
    assert read_coco(put(labels, coco(written))).samples[0].path.samefile(path)


def test_a_missing_picture_is_not_replaced_by_its_namesake(put, coco):
    content = coco("a/1.jpg")
    content["images"] += [{"id": 2, "file_name": "a/2.jpg"}, {"id": 3, "file_name": "a/3.jpg"}]
    for name in ("1.jpg", "a/2.jpg", "a/3.jpg"):
        put(name)
    with pytest.raises(LogoscopeError, match=r"image 1: its picture .*1\.jpg: the file does not exist"):
        read_coco(put("labels.json", content))


def test_split_folders_are_joined_by_brand_name(put, coco, tmp_path):
    for folder, brand in (("train", "acme"), ("valid", "bolt"), ("test", "acme")):
        put(f"{folder}/a.jpg")
        put(f"{folder}/_annotations.coco.json", coco(brand=brand))
    put("notes.json", {"year": 2020})
    labelled = read_labels(tmp_path)
    found = {sample.split: labelled.brands[sample.labels[0]] for sample in labelled.samples}
    assert found == {"train": "acme", "val": "bolt", "test": "acme"}


def test_a_damaged_split_is_not_passed_over(put, coco, tmp_path):
    put("a.jpg"), put("train.json", coco()), put("test.json", '{"images": [')
    with pytest.raises(LogoscopeError, match=r"test\.json: it is not valid JSON"):
        read_labels(tmp_path)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"bbox": [1, 2, 3]}, "bbox is"),
        ({"bbox": [1, 2, float("nan"), 4]}, "not a number"),
        ({"bbox": [200, 2, 5, 4]}, "outside the 100 × 80 picture"),
        ({"bbox": [0.5, 0.5, 0.2, 0.1]}, "look like fractions"),
        ({"category_id": 4}, "no category has the id 4"),
        ({"image_id": 2}, "no image has the id 2"),
    ],
)
def test_a_broken_box_is_named(put, coco, change, cause):
    put("a.jpg")
    with pytest.raises(LogoscopeError, match=rf"labels\.json.*annotation 9: .*{cause}"):
        read_coco(put("labels.json", coco(**change)))


@pytest.mark.parametrize(
    ("change", "box", "note"),
    [
        ({"bbox": [90, -5, 30, 40]}, [[90, 0, 100, 35]], "cut there"),
        ({"bbox": [40, 60, -30, -40]}, BOX, "wrong order"),
        ({"bbox": [1, 2, 0, 4]}, [], "sliver"),
        ({"bbox": [100, 30, 0.4, 26]}, [], "sliver"),
        ({"size": (200, 160)}, [[5, 10, 20, 30]], "scaled"),
    ],
)
def test_what_is_mended_is_noted(put, coco, change, box, note):
    put("a.jpg")
    labelled = read_coco(put("labels.json", coco(**change)))
    assert labelled.samples[0].boxes.tolist() == box
    assert note in labelled.notes[0]


def test_two_categories_with_one_id_spoil_the_file(put, coco):
    put("a.jpg")
    content = coco()
    content["categories"].append({"id": 3, "name": "bolt"})
    with pytest.raises(LogoscopeError, match="category 3: bolt and acme have the same id"):
        read_labels(put("labels.json", content), skip_broken=True)


def test_an_outline_stands_in_for_a_box(put, coco):
    put("a.jpg")
    content = coco(bbox=[], segmentation=[[10, 20, 40, 25, 30, 60]])
    assert read_coco(put("labels.json", content)).samples[0].boxes.tolist() == BOX


def test_a_size_that_cannot_be_explained_is_refused(put, coco):
    put("a.jpg")
    with pytest.raises(LogoscopeError, match="it is 100 × 80, but the label says 80 × 100"):
        read_coco(put("labels.json", coco(size=(80, 100))))


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
def test_boxes_drawn_on_stored_pixels_turn_with_the_photo(put, coco, orientation):
    put("a.jpg", orientation=orientation)
    mask = Image.new("L", (100, 80))
    mask.paste(255, (10, 15, 40, 55))
    mask.getexif()[0x0112] = orientation
    (turned,) = read_coco(put("stored.json", coco(bbox=[10, 15, 30, 40]))).samples
    assert (turned.width, turned.height) == (80, 100)
    assert tuple(turned.boxes[0]) == mask_box(np.asarray(ImageOps.exif_transpose(mask)))
    assert read_coco(put("shown.json", coco(size=(80, 100)))).samples[0].boxes.tolist() == BOX
