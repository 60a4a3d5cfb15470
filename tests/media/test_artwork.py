import base64
import gzip
import io

import cv2
import numpy as np
import pytest
from PIL import Image

from logoscope.core.boxes import mask_box
from logoscope.core.errors import UnreadableFileError
from logoscope.media.artwork import LONG_SIDE, cut_out, isolation, read_artwork
from logoscope.media.drawing import encode_picture

BAR = '<rect x="10" y="20" width="80" height="40" fill="red"/>'
RED_PNG = encode_picture(np.full((4, 8, 3), (255, 0, 0), np.uint8), ".png")
ILLUSTRATOR = """<?xml version="1.0" encoding="iso-8859-1"?>
<!-- Générateur -->
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd" [
  <!ENTITY ns_svg "http://www.w3.org/2000/svg"> <!ENTITY ns_ai "urn:illustrator"> <!ENTITY st0 "fill:red;">
]>
<svg xmlns="&ns_svg;" xmlns:i="&ns_ai;" viewBox="0 0 100 100" xml:space="preserve"><switch>
<foreignObject requiredExtensions="&ns_ai;" width="1" height="1"><i:pgfRef/></foreignObject>
<g i:extraneous="self"><rect x="10" y="20" width="80" height="40" style="&st0;"/></g></switch></svg>"""


def document(body=BAR, size='viewBox="0 0 100 100"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" {size}>{body}</svg>'


def embedded(kind, data):
    return f'<image y="20" width="80" height="40" xlink:href="data:{kind};base64,{base64.b64encode(data).decode()}"/>'


def cause(source):
    with pytest.raises(UnreadableFileError) as caught:
        read_artwork(source.encode() if isinstance(source, str) else source)
    return caught.value.cause


def ring(side=160, radius=50):
    """The soft-edged alpha of a letter O."""
    y, x = np.mgrid[:side, :side] - (side - 1) / 2
    return np.clip(12.5 - np.abs(np.hypot(x, y) - radius + 12), 0, 1)


def printed(alpha, ink, ground):
    return (np.add(ground, alpha[..., None] * np.subtract(ink, ground))).round().astype(np.uint8)


SVG_FORMS = {
    "viewBox only": document().encode(),
    "millimetres": document(size='width="30mm" height="30mm" viewBox="0 0 100 100"').encode(),
    "percent": document(size='width="100%" height="100%" viewBox="0 0 100 100"').encode(),
    "no viewBox": document(size='width="100" height="100"').encode(),
    "no size": document(size="").encode(),
    "huge size": document(size='width="900000" height="900000" viewBox="0 0 100 100"').encode(),
    "tiny size": document(size='width="1" height="1" viewBox="0 0 100 100"').encode(),
    "wide margins": document(size='viewBox="-100 -100 400 400"').encode(),
    "no namespace": f'<svg viewBox="0 0 100 100">{BAR}</svg>'.encode(),
    "byte-order mark": document().encode("utf-8-sig"),
    "UTF-16": ('<?xml version="1.0" encoding="UTF-16"?>' + document()).encode("utf-16"),
    "blank first line": ('\r\n<?xml version="1.0"?>' + document()).encode(),
    "Illustrator": ILLUSTRATOR.encode("latin-1"),
    "svgz": gzip.compress(document().encode()),
    "currentColor": document(f'<g color="red">{BAR.replace("red", "currentColor")}</g>').encode(),
    "style sheet": document("<style><![CDATA[svg > rect {fill: red}]]></style>" + BAR.replace("red", "tan")).encode(),
    "use": document(f'<defs><g id="a">{BAR}</g></defs><use xlink:href="#a"/>').encode(),
    "embedded PNG": document(embedded("image/png", RED_PNG)).encode(),
    "deeply nested": document('<g opacity="1">' * 190 + BAR + "</g>" * 190).encode(),
}


@pytest.mark.parametrize("form", SVG_FORMS)
def test_every_form_of_svg_gives_the_same_logo(form):
    rgba = read_artwork(SVG_FORMS[form])
    left, top, right, bottom = mask_box(rgba[..., 3] > 127)
    assert LONG_SIDE / 2 < right - left <= LONG_SIDE
    assert (right - left) / (bottom - top) == pytest.approx(2, abs=0.02)
    assert rgba[(top + bottom) // 2, (left + right) // 2].tolist() == [255, 0, 0, 255]


def test_text_in_a_missing_font_is_still_drawn():
    rgba = read_artwork(document('<text y="50" font-size="20" font-family="No Such Font">III</text>').encode())
    assert cv2.connectedComponents((rgba[..., 3] > 127).view(np.uint8))[0] == 1 + 3


@pytest.mark.parametrize(
    "link",
    [
        '<image width="9" height="9" href="{path}"/>',
        '<image width="9" height="9" xlink:href="red.png"/>',
        '<image width="9" height="9" href="data:/../red.png"/>',
        '<filter id="f"><feImage href="{path}"/></filter><rect width="9" height="9" filter="url(#f)"/>',
        '<use href="other.svg#a"/>',
    ],
)
def test_a_link_to_another_file_is_refused(tmp_path, link):
    (tmp_path / "red.png").write_bytes(RED_PNG)
    (tmp_path / "logo.svg").write_text(document(BAR + link.format(path=tmp_path / "red.png")))
    assert "other files are never read" in cause(tmp_path / "logo.svg")


def test_an_embedded_svg_reads_no_file(tmp_path):
    (tmp_path / "red.png").write_bytes(RED_PNG)
    inner = document(f'<image width="90" height="90" href="{tmp_path / "red.png"}"/>')
    assert "other files are never read" in cause(document(embedded("image/svg+xml", inner.encode())))


def test_an_entity_reads_no_file(tmp_path):
    (tmp_path / "part.xml").write_text(BAR)
    doctype = f'<!DOCTYPE svg [<!ENTITY part SYSTEM "{(tmp_path / "part.xml").as_uri()}">]>'
    assert "other files are never read" in cause(doctype + document("&part;"))


def test_svg_past_a_limit_is_refused():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    assert "entities" in cause(f'<!DOCTYPE svg [<!ENTITY e0 "aaaaaaaaaa">{entities}]>' + document("&e10;"))
    assert "entities" in cause(f'<!DOCTYPE svg [<!ENTITY e "{"a" * 10**5}">]>' + document("&e;" * 10**4))
    assert "200 levels" in cause(document("<g>" * 5000 + BAR + "</g>" * 5000))
    assert "200,000" in cause(document("<g/>" * 200_001))
    assert "32 MB" in cause(gzip.compress(b" " * (33 << 20), 1))


def test_a_slow_svg_is_stopped(monkeypatch):
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.3)
    slow = '<filter id="f"><feMorphology radius="40"/></filter><rect width="99" height="99" filter="url(#f)"/>'
    assert "longer to draw" in cause(document(slow))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "empty"),
        (document(""), "blank"),
        (document()[:-20], "cut short"),
        (document(size='width="0" height="0"'), "can't be drawn"),
        (gzip.compress(document().encode())[:-20], "cut short"),
        ("<annotation/>", "not SVG"),
        ("<!DOCTYPE html><html>", "web page"),
        (b"%PDF-1.5", "cut short"),
        (b"%!PS-Adobe-3.0 EPSF-3.0\n%PDF-1.5", "PostScript"),
        (encode_picture(np.zeros((9, 9, 4), np.uint8), ".png"), "blank"),
        (encode_picture(np.full((30, 30, 3), 255, np.uint8), ".jpg"), "blank"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_bad_artwork_is_named(data, words):
    assert words in cause(data)


@pytest.mark.parametrize("level", [0, 255])
@pytest.mark.parametrize(("mode", "encoding"), [("RGBA", "PNG"), ("LA", "PNG"), ("P", "PNG"), ("RGBA", "GIF")])
def test_transparency_is_kept_in_every_form(level, mode, encoding):
    solid = ring() > 0.5
    image = Image.fromarray(np.dstack([np.full((160, 160, 3), level), solid * 255]).astype(np.uint8))
    buffer = io.BytesIO()
    image.convert(mode).save(buffer, encoding)
    rgba = read_artwork(buffer.getvalue())
    np.testing.assert_array_equal(rgba[..., 3], solid * 255)
    assert (rgba[solid][:, :3] == level).all()
    assert cut_out(rgba) is rgba


@pytest.mark.parametrize("ground", [(0, 0, 0, 0), (255, 255, 255, 255)])
def test_margins_go_before_a_huge_file_is_reduced(ground):
    page = np.full((1200, 2400, 4), ground, np.uint8)
    page[100:200, 100:400] = (0, 0, 200, 255)
    left, top, right, bottom = mask_box(cut_out(read_artwork(encode_picture(page, ".png")))[..., 3])
    assert (right - left, bottom - top) == (300, 100)


def test_reducing_does_not_bleed_hidden_colour():
    page = np.zeros((300, 1500, 4), np.uint8)
    page[11:-11, 11:-11] = 255
    rgba = read_artwork(encode_picture(page, ".png"))
    assert rgba.shape[1] == LONG_SIDE
    assert rgba[rgba[..., 3] > 30][:, :3].min() > 245


@pytest.mark.parametrize(
    ("ink", "ground"),
    [((0, 0, 0), (255, 255, 255)), ((255, 255, 255), (200, 20, 30)), ((20, 60, 200), (240, 235, 220))],
)
@pytest.mark.parametrize("side", [160, 100], ids=["margins", "tight crop"])
def test_a_plain_ground_is_removed_from_a_jpeg_without_a_halo(ink, ground, side):
    alpha = ring(side)
    opaque = read_artwork(encode_picture(printed(alpha, ink, ground), ".jpg", quality=80))
    assert (opaque[..., 3] == 255).all()
    logo = cut_out(opaque)
    found = logo[..., 3] / 255
    assert np.abs(found - alpha).mean() < 0.015
    assert found[side // 2, side // 2] == 0
    on_its_own_ink = found[..., None] * np.abs(logo[..., :3] - np.array(ink))
    assert np.percentile(on_its_own_ink.mean(axis=2), 99.5) < np.abs(np.subtract(ink, ground)).mean() / 4


def test_pale_parts_beside_dark_ones_stay_solid():
    picture = np.full((80, 120, 3), 255, np.uint8)
    picture[20:60, 20:60], picture[20:60, 60:100] = 0, 215
    assert (cut_out(picture)[23:57, 23:97, 3] == 255).all()


def test_letters_that_fill_the_corners_are_not_taken_for_the_ground():
    letter = np.zeros((60, 60, 3), np.uint8)
    letter[:24, 10:50] = letter[36:, 10:50] = 255
    gap = np.full((60, 15, 3), 255, np.uint8)
    word = np.hstack([letter, gap, letter, gap, letter])
    np.testing.assert_array_equal(cut_out(word)[..., 3], 255 - word[..., 0])


def test_a_badge_that_leaves_only_the_corners_is_kept():
    badge = np.full((100, 100, 3), 255, np.uint8)
    cv2.circle(badge, (50, 50), 62, (0, 90, 200), -1)
    alpha = cut_out(badge)[..., 3]
    assert (alpha[0, 0], alpha[0, 50], alpha[50, 50]) == (0, 255, 255)


def test_a_thin_frame_does_not_take_the_ink_with_it():
    framed = printed(ring(), (0, 0, 0), (255, 255, 255))
    framed[[0, -1]] = framed[:, [0, -1]] = 0
    assert cut_out(framed) is None


def test_a_crop_from_a_photo_has_no_plain_ground():
    cloth = cv2.resize(np.random.default_rng(0).integers(40, 160, (9, 9, 3), np.uint8), (160, 160))
    assert cut_out(read_artwork(encode_picture(printed(ring(), (255, 255, 255), cloth), ".jpg"))) is None


def test_an_svg_that_multiplies_itself_is_refused():
    copies = ['<g id="c0"><rect width="1" height="1"/></g>']
    copies += [f'<g id="c{level + 1}">' + f'<use href="#c{level}"/>' * 10 + "</g>" for level in range(12)]
    assert "can't be drawn" in cause(document("".join(copies)))
