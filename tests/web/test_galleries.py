import io

import pytest
from PIL import Image

from logoscope.recognition.gallery import Gallery
from logoscope.search.job import find


def test_logos_are_named_as_the_command_line_names_them(client, examples):
    key = client.ok("POST", "/galleries", json={"name": "Mine"})["id"]
    one, other = ((examples / "logos" / name).read_bytes() for name in ("velquo.svg", "zumbrik.svg"))
    files = [("Café.svg", one), ("Café.svg", other), ("kit/acme/dark.svg", one), ("kit/notes.txt", b"x")]
    view = client.ok("POST", f"/galleries/{key}/logos", files=[("files", file) for file in files])
    assert [reference["brand"] for reference in view["references"]] == ["acme", "Café", "Café"]


def test_a_bad_logo_is_named_with_its_cause_and_nothing_is_added(client, gallery, examples):
    before = client.ok("GET", f"/galleries/{gallery}")
    files = [("files", ("new.svg", (examples / "logos" / "velquo.svg").read_bytes())), ("files", ("b.png", b"%PDF-1"))]
    status, cause = client.refusal("POST", f"/galleries/{gallery}/logos", files=files)
    assert (status, cause) == (422, "b.png: the PDF can't be drawn: it is damaged or cut short")
    assert client.ok("GET", f"/galleries/{gallery}") == before


def test_editing_a_gallery(client, gallery, examples, tmp_path):
    path = f"/galleries/{gallery}"
    photo = {"file": ("wall.jpg", (examples / "photos" / "wall.jpg").read_bytes())}
    view = client.ok("POST", f"{path}/crops", files=photo, data={"brand": "<cut>", "box": [136, 124, 437, 228]})
    crop = view["references"][0]
    assert Image.open(io.BytesIO(client.get(f"/api{path}/references/{crop['id']}").content)).size == (301, 104)
    outside = client.refusal("POST", f"{path}/crops", files=photo, data={"brand": "x", "box": [600, 0, 700, 50]})
    assert outside[0] == 422

    client.ok("DELETE", f"{path}/references/{crop['id']}")
    client.ok("PATCH", f"{path}/brands?brand=tolmivo", json={"name": "velquo"})
    client.ok("DELETE", f"{path}/brands?brand=zumbrik")
    assert client.ok("PATCH", path, json={"name": "Other"})["name"] == "Other"
    (tmp_path / "saved").write_bytes(client.get(f"/api{path}/file").content)
    assert [entry.brand for entry in Gallery.load(tmp_path / "saved").entries] == ["velquo", "velquo"]

    client.ok("DELETE", path)
    assert client.refusal("GET", path)[0] == 404
    assert not list((tmp_path / "data").rglob("*.gallery"))


@pytest.mark.parametrize("effort", [{}, {"effort": "fast"}])
def test_one_photo_gives_what_python_gives(client, gallery, gallery_file, examples, effort):
    photo = examples / "photos" / "wall.jpg"
    files, settings = {"file": ("w.jpg", photo.read_bytes())}, {"min_score": 0, **effort}
    answer = client.ok("POST", f"/galleries/{gallery}/find", params=settings, files=files)
    (expected,) = find(gallery_file, photo, **settings)
    assert answer["detections"]
    assert answer == expected.to_record() | {"source": "w.jpg", "candidates": []}


@pytest.mark.parametrize(
    ("size", "cause"), [(0, "the file is empty"), (9000, "the file is cut short after 9,000 bytes")]
)
def test_a_bad_photo_is_refused_with_its_cause(client, gallery, examples, size, cause):
    files = {"file": ("w.jpg", (examples / "photos" / "wall.jpg").read_bytes()[:size])}
    for path in (f"/galleries/{gallery}/find", "/preview"):
        assert client.refusal("POST", path, files=files) == (422, f"w.jpg: {cause}")


def test_an_empty_gallery_cannot_search(client):
    key = client.ok("POST", "/galleries", json={"name": "Empty"})["id"]
    refused = 422, "the gallery holds no logo to look for"
    assert client.refusal("POST", f"/galleries/{key}/find", files={"file": b"x"}) == refused
    assert client.refusal("POST", "/jobs", json={"gallery": key}) == refused


@pytest.mark.parametrize(
    "body", ['{"name": " "}', '{"name": NaN}', r'{"name": "\ud800"}', '{"name": "a", "b": 1}', "{"]
)
def test_a_bad_body_is_refused(client, body):
    assert client.refusal("POST", "/galleries", content=body, headers={"Content-Type": "application/json"})[0] == 422


def test_a_raw_files_thumbnail_is_never_taken_for_the_photo(client, gallery):
    Image.new("RGB", (160, 120)).save(content := io.BytesIO(), "TIFF")
    form = {"files": {"file": ("a.NEF", content.getvalue())}, "data": {"brand": "x", "box": [0, 0, 50, 50]}}
    for path in (f"/galleries/{gallery}/find", f"/galleries/{gallery}/crops", "/preview", "/synthesise"):
        assert client.refusal("POST", path, **form) == (422, "a.NEF: it is a camera raw file; export it as JPEG")
