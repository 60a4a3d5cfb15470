"""Marks, warps, grounds, finishes and the camera."""

import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logoscope.core.boxes import iou, mask_box
from logoscope.core.errors import LogoscopeError
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis import invent
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import LUMA, colour, contrasting, grain
from logoscope.synthesis.compose import open_preset
from logoscope.synthesis.finish import FINISHES
from logoscope.synthesis.grounds import any_ground, lay_goods
from logoscope.synthesis.paint import flat, to_pixels
from logoscope.synthesis.settings import SceneSettings
from logoscope.synthesis.views import loosened, view
from logoscope.synthesis.warp import Pose, warp

rngs = st.integers(0, 10**6).map(np.random.default_rng)
SQUARE = Mark.from_mask(np.full((40, 40), 255, np.uint8))


def test_a_mark_has_no_margins_and_must_show_something(mark):
    assert mask_box(mark.rgba[..., 3] > 24) == (0, 0, *mark.rgba.shape[1::-1])
    with pytest.raises(LogoscopeError, match="transparent"):
        Mark.from_rgba(np.zeros((5, 5, 4), np.uint8))


def test_reducing_a_mark_lets_no_hidden_colour_in(rgba):
    green_where_clear = np.where(rgba[..., 3:] == 0, np.uint8([0, 255, 0, 0]), rgba)
    small = Mark.from_rgba(green_where_clear).within(50).rgba
    assert small.shape[1] == 50
    assert small[small[..., 3] > 60, 1].max() < 40


def test_one_colour_ink_leaves_letters_on_a_badge_open():
    badge = np.full((60, 60, 4), (10, 10, 120, 255), np.uint8)
    badge[20:40, 20:40, :3] = 255
    ink = Mark.from_rgba(badge).ink
    assert (ink[5, 5], ink[30, 30]) == (255, 0)


def test_a_symbol_beside_a_name_has_two_parts_and_is_no_plain_symbol(mark):
    assert len(mark.parts) == 2 and 0.25 < mark.parts[0, 2] < 0.5
    assert not mark.is_symbol
    assert SQUARE.is_symbol and not len(SQUARE.parts)


@pytest.mark.parametrize(("turn", "expected"), [(0, (100, 50)), (math.pi / 2, (50, 100))])
def test_a_warp_has_the_size_asked_for(turn, expected):
    oblong = Mark.from_mask(np.full((300, 600), 255, np.uint8))
    left, top, right, bottom = mask_box(warp(oblong, 100, Pose(turn=turn), np.random.default_rng(0)).alpha > 0.5)
    assert (right - left, bottom - top) == pytest.approx(expected, abs=1)


@given(rngs, st.floats(16, 200))
def test_no_pose_pushes_a_mark_off_its_patch(rng, long_side):
    alpha = warp(SQUARE, long_side, Pose.random(rng), rng).alpha
    assert alpha.max() > 0.99
    assert max(alpha[[0, -1]].max(), alpha[:, [0, -1]].max()) < 0.5


@pytest.mark.parametrize("finish", sorted(set(FINISHES), key=lambda finish: finish.__name__))
def test_a_finish_shows_the_logo_and_leaves_far_ground_alone(finish):
    alpha = np.pad(np.ones((20, 20), np.float32), 30)
    ground = flat(np.full(3, 40), 80, 80)
    change = np.abs(finish(ground, flat(np.full(3, 230), 80, 80), alpha, 1.0, np.random.default_rng(0)) - ground)
    assert change[33:47, 33:47].mean() > 20
    assert change[:10].max() < 0.01


@given(rngs, st.integers(8, 90), st.integers(8, 90), st.integers(1, 200))
def test_any_photo_gives_a_ground_and_a_picture_of_the_size_asked_for(rng, height, width, rows):
    ground = any_ground(rng, [np.full((rows, 30, 3), 99, np.uint8)], height, width)
    lay_goods(rng, with_goods := to_pixels(ground))
    picture = photograph(with_goods, rng)
    assert ground.dtype == np.float32 and np.isfinite(ground).all()
    assert picture.dtype == np.uint8 and picture.shape == (height, width, 3)


@given(rngs, st.floats(0, 127))
def test_a_contrasting_colour_keeps_its_gap(rng, gap):
    ground = colour(rng)
    assert abs((contrasting(rng, ground, gap) - ground) @ LUMA) >= gap - 0.01


def test_grain_comes_in_any_size():
    assert grain(np.random.default_rng(0), 5, 2000).shape == (5, 2000)


def test_levels_out_of_range_are_clipped():
    assert to_pixels(np.float32([[[-30, 100.6, 400]]])).tolist() == [[[0, 101, 255]]]


def test_made_up_logos_follow_from_the_seed():
    def made(seed):
        return invent.any_logo(np.random.default_rng(seed), [None]).rgba

    assert len({made(seed).tobytes() for seed in range(12)}) == 12
    assert np.array_equal(made(3), made(3))
    assert cv2.countNonZero(invent.small_print(np.random.default_rng(0), [None]).ink) > 100


@given(rngs)
def test_a_view_holds_its_box_and_loosening_keeps_it_near(mark, rng):
    pixels, box = view(mark, [np.zeros((50, 50, 3), np.uint8)], rng)
    assert (box >= 0).all() and (box[0, 2:] <= pixels.shape[1::-1]).all()
    assert iou(box, loosened(box, rng)) > 0.5


def _hook(lettering=False):
    mask = np.zeros((100, 200), np.uint8)
    cv2.polylines(mask, [np.array([[10, 12], [185, 12], [185, 90]])], False, 255, 20)
    if lettering:
        cv2.putText(mask, "abc", (20, 85), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 255, 3)
    return Mark.from_mask(mask)


def test_a_symbol_is_the_dominating_shape_unless_that_is_plain(mark):
    assert np.array_equal(_hook(lettering=True).symbol.rgba, _hook().rgba)
    assert mark.symbol is None
    framed = np.zeros((100, 200), np.uint8)
    cv2.rectangle(framed, (8, 8), (191, 91), 255, 12)
    cv2.putText(framed, "abc", (50, 65), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 255, 3)
    assert Mark.from_mask(framed).symbol is None


def test_a_made_up_name_beside_a_symbol_gets_no_box(tmp_path):
    Image.fromarray(_hook(lettering=True).rgba).save(tmp_path / "hook.png")
    preset = open_preset(tmp_path, None, SceneSettings(per_scene=1, distractors=0, other_forms=1))
    shapes = []
    for seed in range(30):
        scene = preset.draw(np.random.default_rng(seed))
        assert mask_box(scene.instances() == 1) == tuple(scene.boxes[0])
        shapes.append(cv2.connectedComponents(scene.instances())[0] - 1)
    assert np.mean(np.array(shapes) <= 2) > 0.85  # An occluder may cut the symbol up.
