import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.boxes import as_boxes, intersection, mask_box
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis.paint import flat
from logoscope.synthesis.scene import Scene, make_on
from logoscope.synthesis.warp import Pose, warp

rngs = st.integers(0, 10**6).map(np.random.default_rng)


def grey_scene(rng, side=200, **options):
    return Scene(flat(np.full(3, 128), side, side), rng, **options)


def window(placed):
    left, top, right, bottom = placed.box.astype(int)
    return np.s_[top:bottom, left:right]


@given(rngs)
def test_nothing_is_drawn_over_an_earlier_logo(mark, rng):
    scene, kept = grey_scene(rng), []
    for _ in range(12):
        if placed := scene.add(mark, rng.uniform(20, 110)):
            kept.append((placed, scene.picture[window(placed)].copy()))
        scene.add_decoy(50)
    boxes = as_boxes([placed.box for placed, _ in kept])
    assert len(kept) > 1 and not np.triu(intersection(boxes, boxes), 1).any()
    assert all(np.array_equal(scene.picture[window(placed)], pixels) for placed, pixels in kept)


@given(rngs)
def test_a_pasted_logo_has_the_box_of_the_pixels_that_changed(mark, rng):
    scene = grey_scene(rng, 300)
    placed = scene.paste(mark, warp(mark, 100, Pose.random(rng), rng), lambda ground: True)
    assert placed.box == pytest.approx(mask_box(np.abs(scene.picture - 128).max(axis=2) > 20), abs=1)
    assert mask_box(placed.mask) == (0, 0, *placed.mask.shape[::-1])


def test_a_logo_that_finds_no_room_leaves_no_trace(mark):
    rng = np.random.default_rng(0)
    for scene in (grey_scene(rng, 30), grey_scene(rng, taken=as_boxes([0, 0, 200, 200]))):
        assert scene.add(mark, 90) is None
        assert (scene.picture == 128).all()


def test_an_occluder_takes_pixels_from_the_mask():
    rng, square = np.random.default_rng(0), Mark.from_mask(np.full((40, 40), 255, np.uint8))
    warped = warp(square, 60, Pose(), rng)
    shown = [make_on(flat(np.full(3, 200), *warped.alpha.shape), warped, rng, 0, 1)[1].mean() for _ in range(100)]
    assert 3 <= sum(share < max(shown) for share in shown) <= 20


def test_a_strict_scene_labels_no_end_that_is_lost_in_the_ground():
    half_grey = np.full((40, 120, 4), 255, np.uint8)
    half_grey[:, 60:, :3] = 128
    mark = Mark.from_rgba(half_grey)

    def lost_ends(strict):
        count = 0
        for seed in range(60):
            scene = grey_scene(np.random.default_rng(seed), strict=strict)
            if placed := scene.add(mark, 120, Pose(), own_colours=1):
                _, top, right, bottom = placed.box.astype(int)
                count += np.abs(scene.picture[top:bottom, right - 20 : right + 2] - 128).max() < 8
        return count

    assert lost_ends(strict=False) > 0
    assert lost_ends(strict=True) == 0
