"""Each document must look like a plain twin. Chromium draws the pairs alike."""

import base64
import io

import numpy as np
import pytest
import resvg_py
from fontTools import subset
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logoscope.core.errors import UnreadableFileError
from logoscope.media.artwork import read_artwork
from logoscope.media.artwork.css.colours import colour
from logoscope.media.artwork.css.document import flatten
from logoscope.media.artwork.svg import Svg
from logoscope.media.fonts import font_folder


def document(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>'


def bar(attributes="", inside=""):
    return f'<g><rect class="a" x="10" y="20" width="60" height="40" {attributes}>{inside}</rect></g>'


def styled(sheet):
    return f"<style>{sheet}</style>{bar()}"


def pixels(svg):
    png = resvg_py.svg_to_bytes(svg, width=64, height=64, skip_system_fonts=True)
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBa")).astype(int)


RED, BLACK = bar('fill="red"'), bar()
TWINS = [
    (bar('fill="oklch(0.51 0.086 186)"'), bar('fill="#0e766d"')),
    (bar('style="fill:blue;fill:color(display-p3 1 0 0)"'), RED),
    (bar('fill="rgb(255 0 0 / 50%)"'), bar('fill="red" opacity=".5"')),
    (bar('fill="color-mix(in srgb, red 25%, blue)"'), bar('fill="#4000bf"')),
    (bar('fill="light-dark(red, blue)"'), RED),
    (bar('fill="red" style="fill:nonsense"'), RED),
    (bar('fill="var(--none, red)"'), RED),
    (bar('fill="red" filter="url(#gone)"'), RED),
    (styled(":root{--a:255;--b:rgb(var(--a) 0 0)} .a{fill:var(--b)}"), RED),
    (styled("svg{--a:var(--b);--b:var(--a)} .a{fill:var(--a,red)}"), RED),
    (styled("g:has(rect) > :is(.a, .b):not(circle):last-child{fill:red}"), RED),
    (styled("rect{fill:red!important} g .a{fill:blue}"), RED),
    (styled("rect:hover{fill:red} rect::before{fill:red}"), BLACK),
    (styled("@media (prefers-color-scheme:dark){rect{fill:white}}"), BLACK),
    (styled("@media screen and (min-width:2em){rect{fill:red}} @media print{rect{fill:blue}}"), RED),
    (styled("@supports (fill:oklch(1 0 0)){rect{fill:red}}"), RED),
    (styled("@layer a,b; @layer b{rect{fill:red}} @layer a{.a{fill:blue}}"), RED),
    (styled("g{fill:blue; .a{fill:red}}"), RED),
    (styled("rect{x:calc(2*10px);width:20px}"), '<rect x="20" y="20" width="20" height="40"/>'),
    (styled("rect{transform:translate(10%,5px) rotate(.05turn)}"), bar('transform="translate(10 5) rotate(18)"')),
    (styled("rect{rotate:30deg;transform-box:fill-box;transform-origin:center}"), bar('transform="rotate(30 40 40)"')),
    (bar('transform="rotate(9)" transform-origin="undefined"'), bar('transform="rotate(9)"')),
    (styled("@media (-webkit-min-device-pixel-ratio:0){rect{fill:red}} @keyframes a{b{fill:blue}}"), RED),
    (styled("svg{background:red}"), '<rect width="100" height="100" fill="red"/>' + BLACK),
    (styled("rect{opacity:0;animation:in 1s forwards} @keyframes in{to{opacity:1;fill:red}}"), RED),
    (bar('opacity="0"', '<animate attributeName="opacity" values="0;1" dur="1s" fill="freeze"/>'), BLACK),
    (bar('id="a"') + '<set href="#a" attributeName="fill" to="red"/>', RED),
    (f"""<defs><g id="a">{bar('style="fill:var(--c)"')}</g></defs><use href="#a" style="--c:red"/>""", RED),
    (f'<defs><g id="a (1)">{RED}</g><g id="a (1)">{BLACK}</g></defs><use href="#a%20(1)"/>', RED),
    (
        bar('stroke="red" stroke-width="4" transform="scale(.5)" vector-effect="non-scaling-stroke"'),
        bar('stroke="red" stroke-width="8" transform="scale(.5)"'),
    ),
]


@pytest.mark.parametrize(("body", "twin"), TWINS, ids=range(len(TWINS)))
def test_css_is_drawn_as_in_a_browser(body, twin, tmp_path):
    assert np.abs(pixels(flatten(document(body).encode(), tmp_path)) - pixels(document(twin))).max() <= 3


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (styled("rect{clip-path:circle(40%)}"), "clip-path: circle"),
        (styled("rect{fill:rgb(from red b g r)}"), "the colour rgb(from"),
        (styled("@import url(brand.css);"), "another file"),
        (styled("rect{animation:a 1s infinite} @keyframes a{to{opacity:0}}"), "animated without end"),
        ('<foreignObject><p xmlns="http://www.w3.org/1999/xhtml">Acme</p></foreignObject>', "foreignObject"),
        ('<style>@font-face{font-family:A;src:url(a.woff)}</style><text font-family="A">a</text>', "font 'A'"),
        (RED + '<image href="data:image/png;base64,AAAA"/>', "a picture inside the SVG"),
    ],
    ids=lambda value: value[-20:],
)
def test_what_cannot_be_drawn_is_refused_with_its_cause(body, words):
    with pytest.raises(UnreadableFileError) as caught:
        read_artwork(document(body).encode())
    assert words in caught.value.cause


@pytest.mark.parametrize(("encoding", "label"), [("PNG", "img/png"), ("BMP", "image/bmp"), ("AVIF", "image/png")])
def test_an_embedded_picture_is_known_by_its_content(encoding, label):
    Image.new("RGB", (8, 8), "red").save(file := io.BytesIO(), encoding)
    link = f"data:{label};base64,{base64.b64encode(file.getvalue()).decode()}"
    drawn = Svg(document(f'<image width="100" height="100" href="{link}"/>').encode()).draw(16)
    np.testing.assert_allclose(drawn[8, 8], (255, 0, 0, 255), atol=3)


def test_an_embedded_font_is_used():
    cutter, font = subset.Subsetter(), TTFont(font_folder() / "DejaVuSansMono-Bold.ttf")
    cutter.populate(text="Hi")
    cutter.subset(font)
    font.flavor = "woff2"
    font.save(file := io.BytesIO())
    face = f"@font-face{{font-family:Own;src:url(data:font/woff2;base64,{base64.b64encode(file.getvalue()).decode()})}}"
    own, installed = (
        Svg(document(f'<style>{face}</style><text y="70" font-size="60" {choice}>Hi</text>').encode()).draw(64)
        for choice in ('font-family="Own"', 'font-family="DejaVu Sans Mono" font-weight="bold"')
    )
    assert own.any() and np.array_equal(own, installed)


@given(st.tuples(*[st.integers(0, 255)] * 3))
def test_every_notation_gives_the_same_colour(rgb):
    notations = "#{:02x}{:02x}{:02x}".format(*rgb), "RGB({} {} {} / 100%)".format(*rgb)
    wide = "color(srgb {} {} {})".format(*(level / 255 for level in rgb))
    assert {colour(text) for text in (*notations, wide)} == {"rgba({},{},{},1.0000)".format(*rgb)}
