import io
import json
import pickle
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from logoscope import Gallery, LogoscopeError, Reference, enroll, find
from logoscope.core.boxes import as_boxes, iou
from logoscope.media.artwork import read_artwork
from logoscope.media.crops import fit
from logoscope.media.photos import read_photo
from logoscope.recognition.enrolment import portraits
from logoscope.recognition.networks import Networks


def rewritten(path, target, **changes):
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            new.writestr(name, json.dumps(json.loads(data) | changes) if name == "gallery.json" else data)
    return target


@pytest.fixture
def saved(example_gallery, tmp_path):
    example_gallery.save(tmp_path / "all.gallery")
    return tmp_path / "all.gallery"


def test_a_saved_gallery_finds_the_same(example_gallery, saved, examples):
    assert find(saved, examples / "photos") == find(example_gallery, examples / "photos")


def test_a_gallery_from_other_weights_is_embedded_again(example_gallery, saved, tmp_path):
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "bare.zip", "w") as bare:
        for name in set(old.namelist()) - {"appearances.safetensors"}:
            bare.writestr(name, old.read(name))
    loaded = Gallery.load(rewritten(tmp_path / "bare.zip", tmp_path / "old.gallery", embedded_with="others"))
    for entry, original in zip(loaded.entries, example_gallery.entries, strict=True):
        np.testing.assert_equal(
            *({**vars(one), "portrayal": one.portraits} for one in (entry.appearance, original.appearance))
        )


def test_fast_never_opens_the_verifier_and_its_gallery_is_whole(example_gallery, examples, monkeypatch):
    monkeypatch.setattr(portraits, "_MOST_WAITING", len(portraits._waiting) + 100)
    gallery = Gallery.from_logos(examples / "logos", Networks())
    find(gallery, examples / "photos/launch.jpg", effort="fast")
    assert not gallery.networks.is_open("verifier")
    for copy in (pickle.loads(pickle.dumps(gallery)), gallery, pickle.loads(pickle.dumps(example_gallery.portrayed()))):
        for entry, original in zip(copy.entries, example_gallery.entries, strict=True):
            np.testing.assert_array_equal(entry.appearance.portraits, original.appearance.portraits)


def test_a_newer_or_damaged_gallery_is_refused(saved, tmp_path):
    with pytest.raises(LogoscopeError, match="newer"):
        Gallery.from_logos(rewritten(saved, tmp_path / "new.gallery", version=99))
    saved.write_bytes(saved.read_bytes()[:5000])
    with pytest.raises(LogoscopeError, match="damaged"):
        Gallery.from_logos(saved)


@pytest.mark.parametrize("embedded_with", ["others", None])
def test_a_gallery_with_an_oversized_picture_is_refused(saved, tmp_path, embedded_with):
    Image.new("1", (3000, 2)).save(png := io.BytesIO(), "PNG")
    changes = {"embedded_with": embedded_with} if embedded_with else {}
    references = [{"brand": "acme", "counter": False, "file": "wide.png"}] * 3
    with zipfile.ZipFile(rewritten(saved, tmp_path / "wide.gallery", references=references, **changes), "a") as archive:
        archive.writestr("wide.png", png.getvalue())
    with pytest.raises(LogoscopeError, match="3,000 × 2 pixels"):
        Gallery.load(tmp_path / "wide.gallery")


def test_a_deeply_nested_index_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "deep.gallery", "w") as archive:
        archive.writestr("gallery.json", "[" * 200_000)
    with pytest.raises(LogoscopeError, match="nested too deeply"):
        Gallery.load(tmp_path / "deep.gallery")


def test_brands_are_renamed_joined_and_removed(example_gallery):
    joined = example_gallery.renamed(" zumbrik ", "velquo")
    assert [len(joined.entries_of(brand)) for brand in joined.brands] == [1, 2]
    assert joined.without(joined.entries_of("zumbrik")).brands == ("tolmivo",)
    assert joined.renamed("Cafe\u0301  Noir").brands == ("Café Noir",)


def test_enrolling_extends_without_repeating(examples, tmp_path):
    out = tmp_path / "brands.gallery"
    enroll(examples / "logos/velquo.svg", out)
    enroll(examples / "logos", out)
    assert sorted(entry.brand for entry in Gallery.load(out).entries) == ["tolmivo", "velquo", "zumbrik"]


def test_enrolling_never_replaces_another_file(examples, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(LogoscopeError, match="not a gallery"):
        enroll(examples / "logos", notes)
    assert notes.read_text() == "mine"


def test_sub_folders_give_a_brand_several_references(examples, tmp_path):
    shutil.copytree(examples / "logos", tmp_path / "logos/Café")
    gallery = Gallery.from_logos(tmp_path / "logos")
    assert (gallery.brands, len(gallery.entries)) == (("Café",), 3)


def test_a_crop_finds_its_logo_and_a_counter_example_removes_a_hit(example_gallery, examples):
    photo = examples / "photos/wall.jpg"
    hit = find(example_gallery, photo)[0].detections[0]
    left, top, right, bottom = map(round, hit.box)
    crop = read_photo(photo).pixels[top:bottom, left:right]
    assert find(Gallery().extended([Reference("cropped", crop)]), photo)[0].detections[0].score > 0.9
    after = find(example_gallery.extended([Reference(hit.brand, crop, counter=True)]), photo, min_score=0)[0]
    assert all(found.score < 0.5 for found in after.detections if iou(as_boxes(found.box), as_boxes(hit.box)) > 0.3)


def test_an_empty_gallery_is_refused(examples):
    with pytest.raises(LogoscopeError, match="no logo"):
        find(Gallery(), examples / "photos")


def test_a_name_is_found_without_its_symbol(example_gallery, examples, tmp_path):
    lockup = read_artwork(examples / "logos/tolmivo.png")
    gaps = np.flatnonzero(~lockup[..., 3].any(axis=0))
    name = fit(lockup[:, gaps[gaps > len(lockup) // 2][0] :, 3], 180)
    photo = Image.new("RGB", (400, 300), "navy")
    photo.paste("white", (60, 120), Image.fromarray(name))
    photo.save(tmp_path / "name.png")
    assert [found.brand for found in find(example_gallery, tmp_path / "name.png")[0].detections] == ["tolmivo"]


def test_a_logo_file_is_found_in_itself(example_gallery, examples):
    assert [hit.brand for hit in find(example_gallery, examples / "logos/tolmivo.png")[0].detections] == ["tolmivo"]
