import numpy as np
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from matplotlib.figure import Figure
from PIL import Image

from logoscope.core.detections import Detection
from logoscope.evaluation import plots
from logoscope.media import drawing, fonts

NAMES = {"Chinese": "耐克", "Korean": "삼성", "Hindi": "टाटा", "Thai": "ช้าง"}


def block_font(path, family, letters):
    """Each letter is a solid square."""
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    for corner in ((0, 800), (800, 800), (800, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000)
    builder.setupGlyphOrder([".notdef", "block"])
    builder.setupCharacterMap(dict.fromkeys(map(ord, letters), "block"))
    builder.setupGlyf({".notdef": TTGlyphPen(None).glyph(), "block": pen.glyph()})
    builder.setupHorizontalMetrics({".notdef": (1000, 0), "block": (1000, 0)})
    builder.setupHorizontalHeader(ascent=900, descent=-200)
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    paths = [block_font(tmp_path / f"{family}.ttf", family, name) for family, name in NAMES.items()]
    paths.append(block_font(tmp_path / "boxes.ttf", ".Last Resort", "".join(NAMES.values())))
    (tmp_path / "damaged.ttf").write_text("no font")
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: [str(tmp_path / "damaged.ttf"), *paths])
    caches = fonts._installed_fonts, fonts._best_font, drawing._label
    for cached in caches:
        cached.cache_clear()
    yield
    for cached in caches:
        cached.cache_clear()


def test_each_script_gets_a_font_that_has_it(installed):
    assert [font.family for font in fonts.fonts_for(" Müller ".join(NAMES.values()))] == ["DejaVu Sans", *NAMES]


@pytest.mark.parametrize("name", NAMES.values())
def test_a_name_is_drawn_in_that_font(installed, name):
    drawn = drawing.draw_detections(np.full((300, 1800, 3), 255, np.uint8), [Detection(name, 1, (0, 99, 9, 199))])
    squares = np.lib.stride_tricks.sliding_window_view(drawn[:99, :200].max(axis=2) == 0, (20, 20))
    assert squares.all(axis=(2, 3)).any()


@given(st.text("aé 1耐\u0301\u200dटा", max_size=9))
def test_the_runs_make_up_the_text(text):
    assert "".join(run for run, _ in fonts.font_runs(text)) == text


@pytest.mark.parametrize("name", NAMES.values())
def test_a_chart_writes_a_name_in_that_font(installed, name, tmp_path, monkeypatch):
    monkeypatch.setattr(font_manager.fontManager, "ttflist", list(font_manager.fontManager.ttflist))
    figure = Figure((3, 1))
    figure.text(0.1, 0.3, name, size=30)
    plots.save(figure, tmp_path / "chart.png")
    with Image.open(tmp_path / "chart.png") as chart:
        squares = np.lib.stride_tricks.sliding_window_view(np.asarray(chart.convert("L")) == 0, (25, 25))
    assert squares.all(axis=(2, 3)).any()
