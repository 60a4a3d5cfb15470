import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.media.drawing import brand_colour, contact_sheet, draw_detections, safe_name, write_picture
from logoscope.media.photos import read_photo


def test_a_box_is_scaled_and_labelled_on_a_copy():
    picture = np.zeros((200, 300, 3), np.uint8)
    drawn = draw_detections(picture, [Detection("acme", 0.9, (100, 100, 400, 300))], scale=0.5)
    assert not picture.any() and not drawn[100, 120].any()
    assert tuple(drawn[150, 120]) == tuple(drawn[100, 200]) == tuple(drawn[40, 50]) == brand_colour("acme")
    assert brand_colour("acme") != brand_colour("zeta")


@given(st.text(), st.integers(1, 120), st.integers(-50, 150), st.integers(-50, 150))
@example("Müller 耐克\n\udce9", 100, 95, 0)
def test_any_label_stays_inside_any_picture(brand, side, left, top):
    drawn = draw_detections(np.zeros((side, side, 3), np.uint8), [Detection(brand, 1, (left, top, left + 9, top + 9))])
    assert drawn.shape == (side, side, 3)
    assert (drawn == brand_colour(brand)).all(axis=2).any(axis=1).sum() >= min(side, 12)


def test_a_written_picture_reads_back(tmp_path):
    picture = np.random.default_rng(0).integers(0, 256, (9, 12, 3), np.uint8)
    write_picture(tmp_path / "新/ü.PNG", picture)
    np.testing.assert_array_equal(read_photo(tmp_path / "新/ü.PNG").pixels, picture)
    with pytest.raises(LogoscopeError, match="xyz"):
        write_picture(tmp_path / "新/a.xyz", picture)
    assert [path.name for path in (tmp_path / "新").iterdir()] == ["ü.PNG"]


def test_a_contact_sheet_fits_pictures_into_cells():
    sheet = contact_sheet([np.zeros((10, 20, 3), np.uint8), np.zeros((9, 9), np.uint8)] * 2, columns=3, cell=40)
    assert sheet.shape == (80, 120, 3)
    assert sheet[[5, 20, 5, 60, 60], [20, 20, 60, 20, 60], 0].tolist() == [255, 0, 0, 0, 255]


@given(st.text(max_size=300))
@example("../../etc")
@example("x" * 300)
@example("\udce9")
def test_a_safe_name_is_one_harmless_component(text):
    name = safe_name(text)
    assert 0 < len(name.encode()) < 128 and name[0] not in ".-" and name[-1] != "."
    assert not set(name) & set('/\\:*?"<>|\0\n ')


def test_safe_names_differ_even_where_case_is_ignored():
    texts = ["a/1.jpg", "a_1.jpg", "A_1.jpg", "a 1.jpg", safe_name("a/1.jpg"), "", ".", "é", "e\u0301", "con"]
    assert len({safe_name(text).lower() for text in texts}) == len(texts)
    assert safe_name("acme") == "acme" and safe_name("con").startswith("_con")
