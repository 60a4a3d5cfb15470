"""Pictures in memory, and what a notebook makes of results."""

import csv
import dataclasses
import io
import json
import pickle
import sys
from importlib.metadata import version
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import ExifTags, Image

import logoscope
from logoscope import Detection, LogoscopeError, Result, enroll, find
from logoscope.core.boxes import mask_box
from logoscope.search import logos as logos_module


class Red:
    """Takes a red patch for a logo, and a blue one for a mention."""

    brands, model_version, fingerprint, decode_side = ("absent", "<b>red"), "red", "red", 1000

    def __init__(self):
        self.calls = 0

    def spot(self, photo):
        self.calls += 1
        patches = (mask_box(photo.pixels[..., channel] > 200) for channel in (0, 2))
        found = zip(patches, ("shape", "mention"), strict=True)
        return [Detection("<b>red", 0.9, box, basis=basis) for box, basis in found if box]


def scene(blue=False):
    pixels = np.zeros((60, 80, 3), np.uint8)
    pixels[30:40, 20:50, 0] = 255
    pixels[50:55, 5:25, 2] = 255 * blue
    return pixels


def png(pixels):
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file


def test_every_form_of_a_picture_gives_what_its_file_does(tmp_path):
    (path := tmp_path / "a.png").write_bytes(png(scene()).getvalue())
    image, with_alpha = Image.fromarray(scene()), np.dstack([scene(), np.full((60, 80), 255, np.uint8)])
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image.rotate(90, expand=True).save(turned := io.BytesIO(), "PNG", exif=exif)
    with path.open("rb") as file:
        forms = [scene(), path, scene()[..., ::-1].copy()[..., ::-1], with_alpha, image, image.convert("P"), file]
        forms += [Image.open(turned), path.read_bytes(), bytearray(path.read_bytes()), png(scene())]
        results = find(Red(), forms)
    assert [result.source for result in results][:3] == ["<picture 1>", path.as_posix(), "<picture 3>"]
    assert [(one.width, one.height, one.detections) for one in results] == [(80, 60, results[1].detections)] * 11
    assert results[1].detections[0].box == (20, 30, 50, 40)
    assert len(find(Red(), np.stack([scene()] * 3))) == 3
    assert find(Red(), scene()[..., 0])[0].detections[0].box == (20, 30, 50, 40)
    assert "not a picture" in find(Red(), b"words")[0].error


def test_the_bytes_of_an_animation_give_its_frames(tmp_path):
    Image.fromarray(scene() * 0).save(
        path := tmp_path / "a.gif", append_images=[Image.fromarray(scene())], duration=2000
    )
    held, stored = find(Red(), path.read_bytes()), find(Red(), path)
    assert [dataclasses.replace(result, source=path.as_posix()) for result in held] == stored
    assert [len(result.detections) for result in held] == [0, 1]
    assert np.array_equal(held[1].draw(), stored[1].draw())


def test_an_image_that_was_drawn_on_is_searched_as_it_is_now(tmp_path):
    Image.new("RGB", (80, 60)).save(tmp_path / "a.jpg")
    with Image.open(tmp_path / "a.jpg") as image:
        image.paste("red", (20, 30, 50, 40))
        assert find(Red(), image)[0].detections[0].box == (20, 30, 50, 40)


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (7, "int"),
        (None, "NoneType"),
        ([[1, 2]], "list"),
        (scene() / 255, "uint8"),
        (scene().transpose(2, 0, 1), r"\(3, 60, 80\)"),
        (io.StringIO("x"), "binary mode"),
    ],
)
def test_a_wrong_type_is_named(wrong, message):
    for arguments in ((Red(), wrong), (wrong, scene()), ({"acme": wrong}, scene())):
        with pytest.raises(LogoscopeError, match=message):
            find(*arguments)


def test_logos_come_as_a_list_or_by_brand(examples):
    file, drawing = examples / "logos/tolmivo.png", examples / "logos/velquo.svg"
    with Image.open(file) as image, file.open("rb") as opened:
        forms = {"path": file, "image": image, "array": np.array(image), "bytes": file.read_bytes(), "file": [opened]}
        gallery = enroll(forms)
        assert gallery.brands == tuple(sorted(forms))
        assert len({entry.png for entry in gallery.entries}) == 1
        assert enroll([drawing, image, drawing.read_bytes()]).brands == ("#3", "tolmivo", "velquo")
    assert find({"own": [file, drawing]}, file, min_score=0)[0].detections[0].brand == "own"
    with pytest.raises(LogoscopeError, match="the logo of acme: the artwork is blank"):
        enroll({"acme": np.zeros((9, 9, 3), np.uint8)})


def test_a_loaded_gallery_is_set_up_once(example_gallery, monkeypatch):
    made, gallery = [], example_gallery.merged(example_gallery)
    monkeypatch.setattr(logos_module, "GallerySpotter", lambda *_, **__: made.append(1) or Red())
    for _ in range(3):
        find(gallery, scene())
    assert len(made) == 1


def test_pictures_in_memory_resume_by_their_content(tmp_path):
    find(Red(), [scene(), scene(blue=True)], tmp_path)
    results = find(spotter := Red(), [scene(blue=True), scene()[:50], scene()], tmp_path)
    assert spotter.calls == 1
    assert {one.source: (one.height, len(one.mentions)) for one in results} == {
        "<picture 1>": (60, 1),
        "<picture 2>": (50, 0),
        "<picture 3>": (60, 0),
    }
    assert len(list((tmp_path / "hits").iterdir())) == 3
    with pytest.raises(LogoscopeError, match="other inputs"):
        find(Red(), scene(), tmp_path)


def test_the_table_is_the_csv_file_and_keeps_mentions_apart(tmp_path):
    results = find(Red(), [scene(blue=True), b""], tmp_path)
    hit, mention, error = results.table()
    assert (hit["brand"], hit["basis"], hit["width"], hit["height"], hit["x1"]) == ("<b>red", "shape", 80, 60, 50)
    assert (mention["brand"], mention["mention"], error["error"]) == (None, "<b>red", "the file is empty")
    assert (len(results[0].detections), results[0].candidates) == (1, ())
    with (tmp_path / "detections.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.DictReader(file)) == [
            {name: "" if value is None else str(value) for name, value in row.items()} for row in results.table()
        ]
    assert results.to_pandas().groupby("brand").size().to_dict() == {"<b>red": 1}


def test_results_draw_themselves_and_stay_plain_data(tmp_path):
    Image.fromarray(scene()).save(path := tmp_path / "a.png")
    held, stored, bad = results = find(Red(), [scene(), path, b""])
    assert np.array_equal(held.draw(), stored.draw()) and not np.array_equal(held.draw(), scene())
    page = results._repr_html_()
    assert (page.count("<img"), "<b>" in page, "&lt;b&gt;red" in page, bad._repr_jpeg_()) == (2, False, True, None)
    assert pickle.loads(pickle.dumps(results)) == results
    assert json.loads(json.dumps(dataclasses.asdict(held)))["width"] == 80
    Image.fromarray(scene(blue=True)).save(path)
    with pytest.raises(LogoscopeError, match="has changed"):
        stored.draw()


def test_supervision_gets_boxes_classes_and_tracks(monkeypatch):
    monkeypatch.setitem(sys.modules, "supervision", SimpleNamespace(Detections=SimpleNamespace))
    hit, miss = (result.to_supervision() for result in find(Red(), [scene(), scene() * 0]))
    assert (hit.xyxy.tolist(), hit.class_id.tolist(), hit.tracker_id) == ([[20, 30, 50, 40]], [1], None)
    assert (hit.data["class_name"].tolist(), miss.xyxy.shape) == (["<b>red"], (0, 4))
    frame = Result("a.mp4", 9, 9, (Detection("acme", 0.5, (0, 0, 1, 1), 7),), time=0)
    assert frame.to_supervision(["x", "y", "acme"]).tracker_id.tolist() == [7]


def test_the_package_knows_its_version():
    assert logoscope.__version__ == version("logoscope")
