import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logoscope.core.boxes import mask_box
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.generator.ink import fitted, from_canvas, to_canvas
from logoscope.generator.logos import crop_logo, read_logos


def canvas_of(logo):
    return to_canvas(logo.mask, 160, 64) / np.float32(255)


@pytest.mark.parametrize(
    ("ink", "ground"),
    [
        ((0, 0, 0), (255, 255, 255)),
        ((200, 0, 0), (0, 0, 0)),
        ((250, 220, 0), (20, 40, 160)),
        ((255, 255, 255), None),
        ((0, 0, 0), None),
    ],
)
def test_every_ground_gives_the_same_ink_and_keeps_its_colours(draw_word, ink, ground):
    plain, logo = crop_logo("a", draw_word("KRAKEN")), crop_logo("b", draw_word("KRAKEN", ink, ground))
    assert np.abs(canvas_of(logo) - canvas_of(plain)).mean() < 0.03
    assert np.abs(np.subtract(logo.look.ink, ink)).max() < 8
    assert logo.look.ground == (ground or tuple(255 - level for level in ink))


def test_a_badge_keeps_the_letters_inside_it(draw_word):
    badge = np.pad(draw_word("WYRM", ground=(150, 0, 0)), ((20, 20), (20, 20), (0, 0)))
    assert (crop_logo("badge", badge).mask > 127).mean() < 0.6


def test_a_logo_of_two_colours_keeps_both_parts(draw_word):
    parts = [draw_word("AXE"), draw_word("AXE", (220, 0, 0))]
    assert crop_logo("two", np.vstack(parts)).look.aspect < crop_logo("one", parts[0]).look.aspect / 2


@given(st.floats(1 / 16, 16), st.integers(16, 400))
def test_a_full_canvas_comes_back_centred_and_in_its_proportions(aspect, size):
    canvas = to_canvas(np.full((9, 9), 255, np.uint8), 160, 64) / np.float32(255)
    mask = from_canvas(canvas, aspect, size)
    left, top, right, bottom = mask_box(mask > 60)
    assert mask.shape == (size, size)
    assert np.allclose((right - left, bottom - top), fitted(aspect, size), atol=3)
    assert np.allclose((left + right, top + bottom), size, atol=2)


def test_the_box_holds_the_logo_in_its_square(logos):
    for logo in logos:
        assert np.allclose(mask_box(logo.square(128)[..., 0] < 200), logo.box(128)[0], atol=1)


def test_unreadable_files_are_named_and_strays_passed_over(tmp_path, draw_word):
    for index in range(4):
        Image.fromarray(draw_word("Void", scale=1 + index)).save(tmp_path / f"é {index}.JPG")
    (tmp_path / "mark.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><path d="M1 1h6L4 4z"/></svg>'
    )
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    (tmp_path / "cut.png").write_bytes(b"\x89PNG\r\n\x1a\n")
    Image.new("RGB", (40, 40)).save(tmp_path / "blank.png")
    skipped = []
    assert len(read_logos(tmp_path, skipped.append)) == 5
    assert [error.source for error in skipped] == [str(tmp_path / "blank.png"), str(tmp_path / "cut.png")]
    with pytest.raises(UnreadableFileError, match="blank"):
        read_logos(tmp_path)


def test_too_few_logos_are_refused(logo_folder):
    with pytest.raises(LogoscopeError, match="at least 4"):
        read_logos(logo_folder / "0.png")


def test_a_labelled_set_gives_a_logo_for_each_box(tmp_path, draw_word):
    word = draw_word("KRAKEN")
    height, width = word.shape[:2]
    Image.fromarray(np.vstack([word] * 4)).save(tmp_path / "page.png")
    left, top, right, bottom = mask_box(word[..., 0])
    boxes = [[left, top + row * height, right - left, bottom - top] for row in range(4)]
    coco = {
        "images": [{"id": 1, "file_name": "page.png", "width": width, "height": 4 * height}],
        "categories": [{"id": 1, "name": "logo"}],
        "annotations": [{"id": at, "image_id": 1, "category_id": 1, "bbox": box} for at, box in enumerate(boxes)],
    }
    (tmp_path / "annotations.json").write_text(json.dumps(coco))
    aspects = [logo.look.aspect for logo in read_logos(tmp_path)]
    assert aspects == pytest.approx([crop_logo("word", word).look.aspect] * 4, rel=0.05)
