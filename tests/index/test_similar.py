import csv
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageOps

import logoscope
from logoscope import Gallery, LogoscopeError, Register, similar
from logoscope.index.similar import register as register_module
from logoscope.index.similar.indexed import KEPT
from logoscope.index.similar.names import Spellings, names_of
from logoscope.media.artwork import read_artwork
from logoscope.media.photos import flatten

BRANDS = ["tolmivo", "velquo", "zumbrik"]


@pytest.fixture(scope="module")
def marks(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("marks")
    for file in (examples / "logos").iterdir():
        Image.fromarray(read_artwork(file)).save(folder / f"{file.stem}.png")
    return folder


@pytest.fixture(scope="module")
def register(marks):
    return Register(marks)


def imitation(marks, brand):
    """Grey, small, squashed and on a page."""
    logo = ImageOps.grayscale(Image.fromarray(flatten(read_artwork(marks / f"{brand}.png"))))
    logo = logo.resize((200, round(260 * logo.height / logo.width)))
    return ImageOps.expand(logo, 30, logo.getpixel((0, 0)))


@pytest.mark.parametrize("brand", BRANDS)
def test_an_imitation_finds_its_model_in_a_folder_and_in_a_gallery(marks, register, example_gallery, brand):
    in_folder, in_gallery = (similar(imitation(marks, brand), one) for one in (register, example_gallery))
    assert in_folder[0].brand == in_gallery[0].brand == brand
    assert in_folder[0].likeness > in_folder[1].likeness + 0.2
    assert in_folder[0].whole == pytest.approx(in_gallery[0].whole, abs=0.1)


def test_a_name_alone_is_ranked_by_spelling_and_sound(examples, example_gallery):
    gallery = example_gallery.named("Kwik Fix").named("Harbour")
    found = similar(examples / "logos" / "velquo.svg", gallery, names="Quick-Fix", by="name")
    (near,) = (mark for mark in found[:2] if mark.brand == "Kwik Fix")
    assert near.name > 0.9 and near.whole is None and near.likeness > 0.5
    assert {mark.brand for mark in similar(examples / "logos" / "velquo.svg", gallery, by="whole")} == set(BRANDS)


def test_the_logos_file_name_counts_for_nothing(marks, register, tmp_path):
    assert similar(shutil.copy(marks / "velquo.png", tmp_path / "zumbrik.png"), register) == similar(
        marks / "velquo.png", register
    )


@given(st.lists(st.text("abckqx1", min_size=1, max_size=9), min_size=1, max_size=6))
def test_name_likeness_is_symmetric_and_1_only_for_the_same(names):
    alike = Spellings(names).likeness(names)
    assert np.allclose(alike, alike.T) and alike.min() >= 0
    assert ((alike == 1) == np.equal.outer(names, names)).all()


def test_names_within_others_and_in_other_scripts():
    asked, *known = (name.spelling for name in names_of(["Tolmivo logo", "TOLMIVO Sports", "Timlovo", "Толмиво"], ()))
    within, shuffled, foreign = Spellings(known).likeness([asked])[0]
    assert within > 0.8 > shuffled > foreign == 0 and known[2] == "толмиво"


def test_the_command_writes_a_table_and_a_page_and_goes_past_a_bad_file(cli, marks, tmp_path):
    folder, out = shutil.copytree(marks, tmp_path / "marks"), tmp_path / "out"
    (folder / "velquo.png").rename(folder / "=<b>.png")
    (folder / "broken.png").write_bytes(b"no")
    outcome = cli("similar", marks / "velquo.png", folder, "--out", out, "--top", 2)
    assert outcome.code == 1 and "broken.png" in outcome.err and "no legal opinion" in outcome.out
    first, second = csv.DictReader((out / "similar.csv").read_text().splitlines())
    assert first["brand"] == "'=<b>" and float(first["whole"]) > 0.99 > float(second["likeness"])
    page = (out / "similar.html").read_text()
    assert "no legal opinion" in page and "&lt;b&gt;" in page and "<b>" not in page and page.count("<img") == 2


def test_refusals(marks, register, tmp_path):
    logo = marks / "velquo.png"
    (tmp_path / "similar.csv").write_text("mine")
    for arguments, options, message in (
        ((logo, register, tmp_path), {}, "is in the way"),
        ((marks, logo), {}, "no single logo"),
        ((logo, Gallery()), {}, "holds no mark"),
        ((logo, tmp_path / "absent"), {}, "does not exist"),
        ((logo, register), {"by": "smell"}, "choose from"),
        ((logo, register), {"top": 0}, "1 or more"),
    ):
        with pytest.raises(LogoscopeError, match=message):
            similar(*arguments, **options)
    assert (tmp_path / "similar.csv").read_text() == "mine"


def test_an_index_is_studied_once_and_answers_without_its_originals(marks, register, tmp_path, monkeypatch):
    folder, index, logo = shutil.copytree(marks, tmp_path / "marks"), tmp_path / "index", imitation(marks, "zumbrik")
    logoscope.build_index(folder, index)
    expected = [(mark.brand, mark.likeness) for mark in similar(logo, register)]
    assert [(mark.brand, mark.likeness) for mark in similar(logo, index)] == expected
    shutil.rmtree(folder)
    monkeypatch.setattr(register_module, "traits_of", None)
    found = similar(logo, index, tmp_path / "out")
    assert [(mark.brand, mark.likeness) for mark in found] == expected and not found.notes
    (index / KEPT).write_bytes(b"damaged")
    rough = similar(logo, index)
    assert rough[0].brand == "zumbrik" and "only roughly: 3" in rough.notes[0]
