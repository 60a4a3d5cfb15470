"""The shipped reader: brands found by name, mentions, and words that only look like a name."""

import json

import numpy as np
import pytest
from matplotlib import font_manager
from PIL import Image, ImageDraw, ImageFont

from logoscope import Gallery, LogoscopeError, enroll, find
from logoscope.core.boxes import as_boxes, iou

BOLD, SERIF = (font_manager.findfont(name) for name in ("DejaVu Sans:bold", "DejaVu Serif"))


def sign(text, font=BOLD, size=40, turn=0, page=(640, 360)):
    picture = Image.new("RGB", page, "navy")
    ImageDraw.Draw(picture).text((page[0] / 2, page[1] / 2), text, "white", ImageFont.truetype(font, size), "mm")
    return picture.rotate(turn, Image.Resampling.BICUBIC, fillcolor="navy")


def ink_box(picture):
    return as_boxes(picture.getchannel("R").point(lambda level: level > 100).getbbox())


@pytest.mark.parametrize(("size", "turn"), [(40, 0), (13, 0), (30, 20), (30, 90)])
def test_a_brand_is_found_by_its_name_alone(size, turn):
    picture = sign("Kestrion", size=size, turn=turn)
    (hit,) = find([], picture, names=["Kestrion", "Walmora"])[0].detections
    assert (hit.brand, hit.basis) == ("Kestrion", "name")
    assert iou(as_boxes(hit.box), ink_box(picture)) > 0.6


def test_a_name_read_in_the_reference_finds_another_typeface():
    logo = sign("WALMORA")
    (same,), (other,) = (one.detections for one in find({"logo1": logo}, [logo, sign("Walmora", SERIF)]))
    assert same.basis == "both" and other.basis in ("name", "both")


@pytest.mark.parametrize("word", ["WALMORE", "WALNORA", "VALMORA", "MALWORA", "WAINORE", "NALWOBA"])
def test_a_look_alike_word_is_no_hit(word):
    assert find({"walmora": sign("WALMORA")}, sign(word))[0].detections == ()


@pytest.mark.parametrize(("name", "word"), [("Yetled", "Yetved"), ("Nedyxlem", "Nedyxnem"), ("HAMES", "HUMES")])
def test_nor_is_one_of_a_name_with_a_doubtful_letter_or_a_wide_gap(name, word):
    assert find({name: sign(name)}, sign(word))[0].detections == ()


def test_a_word_in_running_text_is_a_mention():
    (result,) = find([], sign("the shares of Kestrion fell again today", SERIF, 22), names="Kestrion")
    assert result.detections == () and [(one.brand, one.basis) for one in result.mentions] == [("Kestrion", "mention")]


def test_a_row_of_boards_gives_a_hit_for_each():
    row = sign("   ".join(["KESTRION"] * 5), size=15, turn=6, page=(720, 400))
    assert len(find([], row, names="Kestrion")[0].detections) == 5


def test_a_long_screenshot_is_searched_throughout():
    page, tops = Image.new("RGB", (400, 7000), "navy"), [100, 1500, 2900, 4630, 6800]
    for top in tops:
        page.paste(sign("Kestrion", size=22, page=(200, 60)), (100, top))
    hits = find([], page, names="Kestrion")[0].detections
    np.testing.assert_allclose(sorted(hit.box[1] for hit in hits), np.add(tops, 21), atol=8)


def test_names_are_kept_in_a_gallery_and_follow_their_brand(examples, tmp_path):
    enroll(examples / "logos", tmp_path / "all.gallery", names=["Kestrion"])
    gallery = enroll([], tmp_path / "all.gallery", names=["Velquo", ("zumbrik", "Zum Brik")])
    assert gallery.names == {"Kestrion": ("Kestrion",), "velquo": ("Velquo",), "zumbrik": ("Zum Brik",)}
    renamed = Gallery.load(tmp_path / "all.gallery").renamed("Rival", "Kestrion")
    assert [hit.brand for hit in find(renamed, sign("Kestrion"))[0].detections] == ["Rival"]
    assert renamed.fingerprint != gallery.fingerprint
    assert "Rival" not in renamed.without(names_of=["Rival"]).brands


def test_the_command_takes_names(cli, tmp_path):
    sign("Kestrion").save(tmp_path / "sign.png")
    for number, arguments in enumerate((["--name", "Kestrion"], ["-", "--name", "Kestrion=kestrion"])):
        assert cli("find", *arguments, tmp_path / "sign.png", "--out", tmp_path / str(number)).code == 0
        (hit,) = json.loads((tmp_path / f"{number}/detections.jsonl").read_text())["detections"]
        assert (hit["brand"], hit["basis"]) == ("Kestrion", "name")
    assert cli("find", tmp_path / "sign.png", "--out", tmp_path / "none").code == 2


def test_another_script_falls_back_to_shape_and_says_so(cli, examples, tmp_path):
    (logo := tmp_path / "华为.svg").write_bytes((examples / "logos/zumbrik.svg").read_bytes())
    outcome = cli("enroll", logo, "--out", tmp_path / "one.gallery")
    assert outcome.code == 0 and "by shape alone" in outcome.err
    with pytest.raises(LogoscopeError, match="needs a logo file"):
        enroll([], names="华为")
