import pytest

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.read import read_labels


def test_float_corners_no_size_and_a_stale_filename(put, voc, tmp_path):
    put("Annotations/a.xml", "\n" + voc("b.jpg", (0, 0), " Cafe\u0301  Noir ", (10.5, 20.25, 40, 60)))
    put("Annotations/b.xml", voc("C:\\old\\9.jpg", extra="<difficult>1</difficult>"), "utf-8-sig")
    pictures = put("JPEGImages/a.JPG"), put("JPEGImages/b.png")
    labelled = read_labels(tmp_path)
    first, second = labelled.samples
    assert labelled.brands == ("Café Noir", "acme")
    assert (first.path, second.path) == pictures
    assert (first.width, first.height, first.boxes.tolist()) == (100, 80, [[10.5, 20.25, 40, 60]])
    assert (first.crowd.tolist(), second.crowd.tolist()) == ([False], [True])


def test_logodet_layout_keeps_namesakes_apart(put, voc, tmp_path):
    for brand in ("acme", "bolt"):
        put(f"Food/{brand}/1.jpg"), put(f"Food/{brand}/1.xml", voc("65.jpg", brand=brand))
    put("Food/acme/._1.xml", "junk"), put("Food/acme/2.jpg")
    labelled = read_labels(tmp_path)
    assert [(one.path.parent.name, labelled.brands[one.labels[0]]) for one in labelled.samples] == [
        ("acme", "acme"),
        ("bolt", "bolt"),
    ]
    assert "2.jpg: it has no readable XML file" in labelled.notes[0]
    (tmp_path / "Food/bolt/1.jpg").unlink()
    with pytest.raises(LogoscopeError, match="does not exist"):
        read_labels(tmp_path)


def test_filename_is_used_where_the_names_differ(put, voc, tmp_path):
    put("labels/first.xml", voc("photo.jpg"))
    picture = put("pictures/photo.jpg")
    assert read_labels(tmp_path).samples[0].path == picture


def test_a_large_set_passes_over_a_stray(put, voc, tmp_path):
    for index in range(120):
        put(f"{index}.xml", voc())
    put("notes.xml", "<notes/>")
    labelled = read_labels(tmp_path, open_pictures=False)
    assert len(labelled.samples) == 120 and "notes.xml: it is not a VOC file" in labelled.notes[0]


def test_image_sets(put, voc, tmp_path):
    for name in "abcd":
        put(f"VOC2007/JPEGImages/{name}.jpg"), put(f"VOC2007/Annotations/{name}.xml", voc())
    lists = {"trainval": "a\r\nb\r\n", "val": "b\r\n\r\n", "test": "c.jpg", "acme_test": "a  1\n"}
    for name, text in lists.items():
        put(f"VOC2007/ImageSets/Main/{name}.txt", text, "utf-8-sig")
    assert [sample.split for sample in read_labels(tmp_path).samples] == ["train", "val", "test", None]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"box": (1, 2, 3)}, "object 1: <ymax> is missing"),
        ({"box": (1, 2, "3,5", 4)}, "object 1: <xmax> is '3,5'"),
        ({"brand": ""}, "object 1: the brand has no name"),
        ({"brand": "M&S"}, "not valid XML"),
    ],
)
def test_a_broken_label_stops_or_is_named(put, voc, tmp_path, change, cause):
    put("a.jpg"), put("a.xml", voc(**change)), put("b.jpg"), put("b.xml", voc())
    with pytest.raises(LogoscopeError, match=rf"a\.xml.*{cause}"):
        read_labels(tmp_path)
    labelled = read_labels(tmp_path, skip_broken=True)
    assert [sample.path.name for sample in labelled.samples] == ["b.jpg"]
    assert cause in labelled.notes[-1]


def test_entities_read_no_other_file(put, voc, tmp_path):
    other = put("other.txt", "private")
    put("a.jpg"), put("a.xml", f'<!DOCTYPE annotation [<!ENTITY x SYSTEM "{other.as_uri()}">]>' + voc(brand="&x;"))
    with pytest.raises(LogoscopeError, match="not valid XML"):
        read_labels(tmp_path)
