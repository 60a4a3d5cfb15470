"""Labels as tools export them. Unless a test says otherwise, the right box is BOX, of acme."""

import math
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.outlines import around_ellipse, around_turned
from logoscope.datasets.read import has_labels, read_labels

BOX = [10, 20, 40, 60]
LINE = "0 0.25 0.5 0.3 0.5\n"


def boxes(path):
    """Each picture's split, with its brands and boxes."""
    labelled = read_labels(path)
    return [
        (
            one.split,
            [(labelled.brands[at], box) for at, box in zip(one.labels, one.boxes.round().tolist(), strict=True)],
        )
        for one in labelled.samples
    ]


ONE = [(None, [("acme", BOX)])]


def labelme(*shapes, picture="a.jpg"):
    return {"shapes": [{"label": "acme", **shape} for shape in shapes], "imagePath": picture, "imageData": None}


@pytest.mark.parametrize(
    "shapes",
    [
        [{"shape_type": "rectangle", "points": [[40, 20], [10, 60]]}],
        [{"shape_type": "polygon", "points": [[10, 30], [40, 20], [30, 60]]}, {"shape_type": "point"}],
        [{"points": [[10, 20], [20, 30]], "group_id": 0}, {"points": [[30, 40], [40, 60]], "group_id": 0}],
    ],
)
def test_labelme(put, tmp_path, shapes):
    put("photos/test_1.jpg"), put("json/test_1.json", labelme(*shapes, picture="..\\photos\\test_1.jpg"))
    assert boxes(tmp_path) == ONE


def test_labelme_circles_after_a_renaming(put, tmp_path):
    put("b.jpg"), put("b.json", labelme({"shape_type": "circle", "points": [[30, 40], [36, 48]]}))
    assert boxes(tmp_path) == [(None, [("acme", [20, 30, 40, 50])])]


@pytest.mark.parametrize(
    "shape",
    [
        '<box label="acme" xtl="10" ytl="20" xbr="40" ybr="60"><attribute name="a">b</attribute></box>',
        '<box label="acme" xtl="5" ytl="25" xbr="45" ybr="55" rotation="90.00"/>',
        '<polygon label="acme" points="10,30;40,20;30,60"/><tag label="day"/><points label="acme" points="1,1"/>',
        '<ellipse label="acme" cx="25" cy="40" rx="20" ry="15" rotation="90"/>',
        '<mask label="acme" rle="0, 1200" left="10" top="20" width="30" height="40"/>',
    ],
)
def test_cvat_for_images(put, tmp_path, shape):
    subsets = ("Train", "Validation")
    images = "".join(f'<image name="a.jpg" subset="{one}" width="100" height="80">{shape}</image>' for one in subsets)
    labels = "<label><name>bolt</name></label><label><name>day</name><type>tag</type></label>"
    path = put(
        "annotations.xml",
        f"<annotations><meta><project><labels>{labels}</labels></project></meta>{images}</annotations>",
    )
    pictures = [put(f"images/{one}/a.jpg") for one in subsets]
    assert boxes(tmp_path) == boxes(path) == [("train", [("acme", BOX)]), ("val", [("acme", BOX)])]
    assert read_labels(path).brands == ("bolt", "acme")
    assert [sample.path for sample in read_labels(path).samples] == pictures


def test_cvat_for_video(put, tmp_path):
    box = '<box frame="{}" outside="{}" xtl="10" ytl="20" xbr="40" ybr="60"/>'
    put(
        "annotations.xml",
        f'<annotations><track label="acme">{box.format(3, 0)}{box.format(4, 1)}</track></annotations>',
    )
    put("images/frame_000003.png"), put("images/frame_000004.png")
    assert boxes(tmp_path) == ONE


def test_cvats_turned_boxes_in_coco_and_voc(put, coco, voc, tmp_path):
    put("coco/a.jpg"), put("coco/a.json", coco(bbox=[5, 25, 40, 30], attributes={"rotation": 90}))
    turn = "<attributes><attribute><name>rotation</name><value>90.0</value></attribute></attributes>"
    put("voc/a.jpg"), put("voc/a.xml", voc(box=(5, 25, 45, 55), extra=turn))
    assert boxes(tmp_path / "coco") == boxes(tmp_path / "voc") == ONE


def test_cvats_names_for_yolo_splits(put, tmp_path):
    put("old/obj.names", "acme"), put("new/data.yaml", "names: {0: acme}\nTrain: Train.txt\nValidation: Validation.txt")
    for subset in ("Train", "Validation"):
        put(f"old/obj_{subset}_data/a.jpg"), put(f"old/obj_{subset}_data/a.txt", LINE)
        put(f"new/images/{subset}/a.jpg"), put(f"new/labels/{subset}/a.txt", LINE)
        put(f"new/{subset}.txt", f"data/images/{subset}/a.jpg")
    assert boxes(tmp_path / "old") == boxes(tmp_path / "new") == [("train", [("acme", BOX)]), ("val", [("acme", BOX)])]


SIZE = {"original_width": 100, "original_height": 80}
PERCENT = {"x": 10, "y": 25, "width": 30, "height": 50}


@pytest.mark.parametrize(
    "values",
    [
        [{**PERCENT, "rectanglelabels": ["acme"]}],
        [PERCENT, {**PERCENT, "labels": ["acme"]}],
        [{"x": 40, "y": 25, "width": 40, "height": 37.5, "rotation": 90, "rectanglelabels": ["acme"]}],
        [{"points": [[10, 50], [40, 25], [30, 75]], "polygonlabels": ["acme"]}],
        [{"x": 25, "y": 50, "radiusX": 15, "radiusY": 25, "ellipselabels": ["acme"]}],
    ],
)
@pytest.mark.parametrize("address", ["/data/upload/3/0a1b2c3d-my_a.jpg", "/data/local-files/?d=set/my%20a.jpg"])
def test_label_studio(put, tmp_path, values, address):
    put("images/my a.jpg"), put("images/b.jpg")
    result = [{"id": "r", **SIZE, "value": value} for value in values] + [{"id": "c", "value": {"choices": ["day"]}}]
    annotations = [{"result": result, "updated_at": "2025-02"}, {"result": [], "updated_at": "2025-01"}]
    skipped = {"data": {"photo": "b.jpg"}, "annotations": [{"result": [], "was_cancelled": True}]}
    put("project-3.json", [{"data": {"photo": address}, "annotations": annotations}, skipped])
    assert boxes(tmp_path) == ONE


def test_label_studios_short_form(put):
    put("a.jpg")
    row = {"image": "s3://b/a.jpg", "annotation_id": 4, "label": [{**PERCENT, **SIZE, "rectanglelabels": ["acme"]}]}
    assert boxes(put("min.json", [row])) == ONE


def test_create_ml_and_tensorflow_csv(put, tmp_path):
    box = {"label": "acme", "coordinates": {"x": 25, "y": 40, "width": 30, "height": 40}}
    put("ml/a.jpg"), put("ml/a.json", [{"image": "a.jpg", "annotations": [box]}])
    put("tf/a.jpg"), put("tf/_annotations.csv", "filename;class;xmin;ymin;xmax;ymax\r\n\r\na.jpg;acme;10;20;40;60\r\n")
    assert boxes(tmp_path / "ml") == boxes(tmp_path / "tf") == ONE


@pytest.mark.parametrize(
    ("config", "line"),
    [
        ("kpt_shape: [2, 2]", "0 0.25 0.5 0.3 0.5 0.2 0.3 0.9 0.9"),
        ("kpt_shape: [1, 3]", "0 0.25 0.5 0.3 0.5 0.2 0.3 1"),
        ("", "0 0.25 0.5 0.3 0.5 0.2 0.3 2 0 0 0"),
        ("", "0 0.25 0.25 0.4 0.5 0.25 0.75 0.1 0.5"),
        ("", "0 0.25 0.25 0.4 0.5 0.25 0.75 0.1 0.5 0.93"),
    ],
)
def test_ultralytics_tasks(put, config, line):
    put("images/a.jpg"), put("labels/a.txt", line)
    assert boxes(put("data.yaml", f"train: images\nnames: [acme]\n{config}")) == ONE


def test_roboflows_heading_is_no_brand(put, coco):
    put("a.jpg")
    content = coco()
    content["categories"] = [
        {"id": 0, "name": "logos", "supercategory": "none"},
        {"id": 3, "name": "acme", "supercategory": "logos"},
        {"id": 4, "name": "bolt", "supercategory": "bolt"},
    ]
    assert read_labels(put("a.json", content)).brands == ("acme", "bolt")


def test_each_folder_follows_its_own_class_list(put, tmp_path):
    for split, names in (("train", "acme\nzeta"), ("val", "zeta\nacme")):
        put(f"{split}/a.jpg"), put(f"{split}/a.txt", LINE), put(f"{split}/classes.txt", names)
    assert boxes(tmp_path) == [("train", [("acme", BOX)]), ("val", [("zeta", BOX)])]
    put("test/a.jpg"), put("test/a.txt", LINE)
    with pytest.raises(LogoscopeError, match=r"val.classes\.txt: class 0 is zeta here, but acme in .*train"):
        read_labels(tmp_path)


def test_a_config_may_rename_classes_but_not_renumber_them(put, tmp_path):
    put("images/a.jpg"), put("labels/a.txt", LINE), put("labels/classes.txt", "first\nZeta")
    config = put("data.yaml", "train: images\nnames: [acme, zeta]")
    assert boxes(config) == ONE
    put("labels/classes.txt", "Zeta\nAcme")
    with pytest.raises(LogoscopeError, match=r"class 0 is Zeta here, but acme in .*data\.yaml"):
        read_labels(config)


def test_labelimg_saves_into_any_folder(put, tmp_path):
    put("photos/a.jpg"), put("boxes/a.txt", LINE), put("boxes/classes.txt", "acme")
    assert boxes(tmp_path) == ONE


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("log.json", '{"images": 1}\n{"images": 2}'),
        ("empty.json", ""),
        ("deep.json", "[" * 100_000),
        ("notes.xml", "<notes>R&D</notes>"),
        ("ci.yml", "steps: {{ x"),
        ("yolov8n.yaml", "nc: 80"),
        ("metadata.yaml", "imgsz: [640, 640]\nnames: [person]"),
        ("results.csv", "epoch,loss"),
        ("deleted.txt", LINE),
    ],
    ids=lambda value: value[:12],
)
@pytest.mark.parametrize("layout", ["yolo", "voc", "coco"])
def test_a_stray_file_stops_no_set(put, voc, coco, tmp_path, layout, name, text):
    put("a.jpg"), put("classes.txt", "acme"), put(name, text)
    put(*{"yolo": ("a.txt", LINE), "voc": ("a.xml", voc()), "coco": ("a.json", coco())}[layout])
    assert boxes(tmp_path) == ONE


def test_a_picture_labelled_in_another_layout_is_no_background(put, voc, tmp_path):
    for name in "ab":
        put(f"{name}.jpg"), put(f"{name}.txt", LINE)
    put("c.jpg"), put("c.xml", voc()), put("classes.txt", "acme")
    assert boxes(tmp_path) == ONE * 2
    assert "c.xml: it holds VOC labels, and was passed over" in read_labels(tmp_path).notes[0]


def test_encodings_are_read_or_named(put, voc, tmp_path):
    put("y/a.jpg"), put("y/a.txt", LINE, "utf-16"), put("y/classes.txt", "acme", "utf-16")
    assert boxes(tmp_path / "y") == ONE
    put("v/a.jpg"), put("v/a.xml", '<?xml version="1.0" encoding="gb2312"?>' + voc(brand="李宁"), "gbk")
    assert read_labels(tmp_path / "v").brands == ("李宁",)
    put("y/classes.txt", "Citroën", "cp1252"), put("v/a.xml", voc(brand="李宁"), "gbk")
    for folder in "yv":
        with pytest.raises(LogoscopeError, match="its encoding is not UTF-8"):
            read_labels(tmp_path / folder)


@pytest.mark.parametrize("path", [r'"C:\Users\me\images"', r'"images\val"'])
def test_a_quoted_windows_path_gets_advice(put, path):
    put("images/a.jpg")
    with pytest.raises(LogoscopeError, match="without double quotes"):
        read_labels(put("data.yaml", f"train: images\nval: {path}\nnames: [acme]"))


def test_a_zip_reads_as_its_folder_and_is_named_in_errors(put, voc, cli, tmp_path):
    put("set/a.jpg"), put("set/a.xml", voc())
    shutil.make_archive(tmp_path / "good", "zip", tmp_path, "set")
    assert has_labels(tmp_path / "good.zip")
    assert cli("data", "convert", tmp_path / "good.zip", "--to", "yolo", "--out", tmp_path / "out").code == 0
    assert boxes(tmp_path / "out") == ONE
    put("set/a.xml", voc(brand=""))
    shutil.make_archive(tmp_path / "bad", "zip", tmp_path, "set")
    with pytest.raises(LogoscopeError) as raised:
        read_labels(tmp_path / "bad.zip")
    assert str(raised.value).startswith(f"{tmp_path / 'bad.zip/set/a.xml'}, object 1")


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.floats(1, 99), st.floats(1, 99), st.floats(-360, 360))
def test_turned_shapes_fill_their_boxes(across, down, angle):
    turn = np.exp(1j * math.radians(angle))
    steps = np.linspace(0, 2 * np.pi, 2000)
    rim = across * np.cos(steps) + 1j * down * np.sin(steps)
    corners = np.array([0, across, 1j * down, across + 1j * down])
    for points, box in (
        (rim * turn, around_ellipse(0, 0, across, down, angle)),
        (corners * turn, around_turned((0, 0, across, down), angle, pivot=(0, 0))),
    ):
        np.testing.assert_allclose(
            box, [points.real.min(), points.imag.min(), points.real.max(), points.imag.max()], atol=0.01
        )
