import io
import time
import zipfile

import pytest
from PIL import Image

from logoscope import find
from logoscope.recognition.gallery import Gallery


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


def picture(level):
    image = Image.new("RGB", (48, 48), "white")
    image.paste((level, 0, 0), (8, 8, 40, 24))
    image.paste((0, level, 0), (8, 8, 20, 40))
    image.save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def upload(client, names, **query):
    """A name such as `a.zip:b.png,c.png` is a zip of those files."""

    def content(number, name):
        if ".zip:" not in name:
            return name, b"" if "empty" in name else picture(20 * number)
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as opened:
            for inner, member in enumerate(name.partition(":")[2].split(",")):
                opened.writestr(member, picture(20 * number + inner))
        return name.partition(":")[0], archive.getvalue()

    key = client.ok("POST", "/galleries", json={"name": "Mine"})["id"]
    files = [("files", content(*named)) for named in enumerate(names)]
    return client.ok("POST", f"/galleries/{key}/logos", params=query, files=files)


@pytest.mark.parametrize(
    ("names", "brands"),
    [
        (["Chanel/1.png", "Chanel/2.png", "Lacoste/1.png"], ["Chanel", "Chanel", "Lacoste"]),
        (["Chanel/logo-black.png", "Chanel/png/chanel_2.png"], ["Chanel", "Chanel"]),
        (["logos/76.png", "logos/Fila/1.png", "logos/.hidden.png"], ["76", "Fila"]),
        (["Season 24/Fila.png", "Season 24/Puma.png"], ["Fila", "Puma"]),
        (["Guess?.png", 'Toys "R" Us.png', "set/Yahoo Inc./a.png"], ["Guess?", 'Toys "R" Us', "Yahoo Inc."]),
        (["Rolex.png", "rolex.png"], ["Rolex", "Rolex"]),
        (["a.zip:set/Chanel/1.png,set/Puma.png,__MACOSX/set/._Puma.png"], ["Chanel", "Puma"]),
        (["Chanel.zip:1.png,2.png", "Puma.zip:cat.png"], ["Chanel", "Chanel", "Puma"]),
    ],
)
def test_files_folders_and_zips_name_their_brands(client, names, brands):
    assert [one["brand"] for one in upload(client, names)["references"]] == brands


def test_a_partial_upload_keeps_the_good_files_and_names_the_others(client):
    names = ["set/Fila.png", "set/empty.png", "set/Kappa.eps", "set/notes.txt", "empty.zip"]
    view = upload(client, names, partial=True)
    assert view["brands"] == ["Fila"]
    assert sorted(cause.partition(": ")[0] for cause in view["left_out"]) == sorted(names[1:])


def test_removals_can_be_undone_once(client, gallery, finished_job, tmp_path):
    path, job = f"/galleries/{gallery}", f"/jobs/{finished_job(client.app.state.workspace)}"
    before = client.ok("GET", path), client.ok("GET", f"{job}/results")
    reference = before[0]["references"][0]["id"]
    removals = f"{path}/references/{reference}?", f"{path}/brands?brand=velquo&", f"{path}?", f"{job}?"
    keys = [client.delete(f"/api{one}undoable=true").headers["Undo"] for one in removals]
    assert client.ok("GET", "/galleries") == client.ok("GET", "/jobs") == []
    for key in reversed(keys):
        client.ok("POST", f"/undo/{key}")
    assert (client.ok("GET", path), client.ok("GET", f"{job}/results")) == before
    assert client.refusal("POST", f"/undo/{keys[0]}") == (404, "that can no longer be undone")
    assert not list((tmp_path / "data" / "scratch").iterdir())


def test_what_is_not_undone_goes_for_good(client, gallery, tmp_path, monkeypatch):
    monkeypatch.setattr("logoscope.web.trash.KEPT_SECONDS", 0)
    client.ok("DELETE", f"/galleries/{gallery}?undoable=true")
    deadline = time.monotonic() + 30
    while any((tmp_path / "data" / "scratch").iterdir()):
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_brand_has_names_with_or_without_pictures(client, gallery):
    def name(text, brand=None):
        return client.ok("POST", f"{path}/names", json={"name": text, "brand": brand})

    path = f"/galleries/{gallery}"
    name("Emirates"), name("Fly Better", "Emirates"), name("VELQUO")
    view = name("Velquo Sport", "velquo")
    assert view["names"] == {"Emirates": ["Emirates", "Fly Better"], "velquo": ["VELQUO", "Velquo Sport"]}
    assert view["brands"] == ["Emirates", "tolmivo", "velquo", "zumbrik"]
    assert client.ok("DELETE", f"{path}/names?brand=velquo&name=VELQUO")["names"]["velquo"] == ["Velquo Sport"]
    assert client.refusal("DELETE", f"{path}/names?brand=velquo&name=VELQUO")[0] == 404
    assert client.refusal("POST", f"{path}/names", json={"name": "Fly", "brand": "nobody"})[0] == 404
    assert "needs a logo file" in client.refusal("POST", f"{path}/names", json={"name": "X"})[1]

    removed = client.delete(f"/api{path}/brands?brand=velquo&undoable=true")
    assert (list(removed.json()["names"]), "velquo" in removed.json()["brands"]) == (["Emirates"], False)
    assert client.ok("DELETE", f"{path}/brands?brand=Emirates")["names"] == {}
    client.ok("POST", f"/undo/{removed.headers['Undo']}")
    assert client.ok("GET", path)["names"] == {"velquo": ["Velquo Sport"]}


def test_enrolment_notes_are_shown(client):
    notes = upload(client, ["海信.png"])["notes"]
    assert any(note["brand"] == "海信" and "found by shape alone" in note["text"] for note in notes)
