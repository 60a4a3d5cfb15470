import io

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from logoscope.core.boxes import mask_box
from logoscope.media.artwork import cut_out, read_artwork
from logoscope.media.drawing import encode_picture

MARK = '<rect x="30" y="40" width="40" height="20" fill="navy"/>'


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>'.encode()


def shape(logo):
    """The width over the height of what is solid, and how much of that box it fills."""
    left, top, right, bottom = mask_box(solid := logo[..., 3] > 127)
    return pytest.approx(((right - left) / (bottom - top), solid[top:bottom, left:right].mean()), abs=0.04)


def squares(side, greys, shift=0):
    y, x = (np.mgrid[:200, :240] + shift) // side
    return np.array(greys, np.uint8)[((x + y) % 2).astype(int)][..., None].repeat(3, axis=2)


def disc(radius):
    return cv2.circle(np.zeros((200, 240), np.uint8), (120, 100), radius, 1, -1) > 0


@settings(max_examples=15)
@given(st.floats(5, 24), st.sampled_from([(255, 204), (255, 235), (102, 153)]), st.integers(0, 9))
def test_a_baked_in_checkerboard_is_ground(side, greys, shift):
    picture, ring = squares(side, greys, shift), disc(70) & ~disc(40)
    picture[ring] = 20, 110, 100
    logo = cut_out(read_artwork(encode_picture(picture, ".jpg")))
    assert ((logo[..., 3] > 127) != ring).mean() < 0.01


def test_white_ink_on_a_checkerboard_stays():
    picture = squares(10, (255, 204))
    picture[disc(70)], picture[disc(45)] = (200, 0, 0), 255
    assert ((cut_out(picture)[..., 3] > 127) != disc(70)).mean() < 0.005


def test_a_chequered_flag_is_no_checkerboard():
    flag = encode_picture(squares(20, (0, 255)), ".png")
    assert (read_artwork(flag)[..., 3] == 255).all()


@pytest.mark.parametrize(
    "page",
    [
        '<rect width="100" height="100" fill="white"/>',
        '<rect x="5.03" y="10.5" width="90" height="80" fill="white"/>',
        '<rect x=".1" y=".1" width="99.8" height="99.8" fill="gold"/>',
        '<rect width="100" height="100" fill="gray"/><rect x="9" y="9" width="80" height="80" fill="white"/>',
    ],
)
def test_a_page_behind_the_logo_is_ground(page):
    assert shape(cut_out(read_artwork(svg(page + MARK)))) == (2, 1)


@pytest.mark.parametrize(
    "plate",
    [
        '<rect width="100" height="100" rx="1" fill="red"/>',
        '<rect x="9" y="9" width="80" height="80" fill="red"/>',
        '<rect x="9" y="9" width="80" height="80" rx="9" fill="white"/>',
        '<rect width="100" height="100" fill="white"/><rect width="100" height="100" rx="2" fill="red"/>',
    ],
)
def test_a_plate_is_part_of_the_logo(plate):
    assert shape(cut_out(read_artwork(svg(plate + MARK)))) == (1, 1)


def test_a_square_with_its_mark_to_one_side_is_kept_whole():
    rgba = read_artwork(svg('<rect width="100" height="100" fill="red"/><rect x="50" y="75" width="40" height="9"/>'))
    assert rgba.shape == (1024, 1024, 4) and cut_out(rgba) is None


@pytest.mark.parametrize("encoding", ["GIF", "PNG", "WEBP"])
@pytest.mark.parametrize("delays", [[3000, 50, 900, 50], [100] * 4])
def test_an_animation_gives_the_frame_that_is_held_longest(encoding, delays):
    frames = [np.full((60, 100, 3), 255, np.uint8) for _ in delays]
    for frame, width in zip(frames, (0, 20, 80, 40), strict=True):
        frame[10:50, 10 : 10 + width] = 0
    first, *rest = map(Image.fromarray, frames)
    first.save(file := io.BytesIO(), encoding, save_all=True, append_images=rest, duration=delays, lossless=True)
    assert mask_box(cut_out(read_artwork(file.getvalue()))[..., 3] > 127) == (10, 10, 90, 50)


def test_a_small_plate_with_a_thin_clear_margin_is_no_page():
    rgba = np.zeros((52, 250, 4), np.uint8)
    rgba[1:-1, :, 3], rgba[20:30, 100:150] = 255, 255
    assert cut_out(rgba) is rgba
