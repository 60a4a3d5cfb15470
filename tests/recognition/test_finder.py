from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.boxes import as_boxes, containment, iou
from logoscope.core.lines import as_lines, lengths, line_boxes, moved
from logoscope.media.crops import cut
from logoscope.media.photos import read_photo
from logoscope.recognition.describe.finder import network_size
from logoscope.recognition.describe.lettering import trace_lines
from logoscope.recognition.describe.scout import Scout
from logoscope.recognition.describe.tiles import tiles
from logoscope.recognition.networks import shipped_networks
from logoscope.recognition.plans import BALANCED, FAST, MAX_SIDE, THOROUGH
from logoscope.training.open_set.finder import lettering_targets
from logoscope.training.open_set.finder_data import Labels

PLANS = FAST, BALANCED, THOROUGH
sides = st.integers(1, 30_000)


@given(sides, sides, st.sampled_from(PLANS))
def test_scales_cover_every_logo_size_at_a_bounded_cost(width, height, plan):
    scales = plan.scales(max(width, height))
    assert scales[0] <= MAX_SIDE and 192 <= scales[-1] <= plan.alone
    assert all(1 < larger / smaller < 6.1 for larger, smaller in pairwise(scales))
    assert all(length > 0 and length % 32 == 0 for side in scales for length in network_size(width, height, side))


@given(sides)
def test_more_effort_never_looks_less_closely_or_at_fewer_boxes(side):
    for less, more in pairwise(PLANS):
        assert less.scales(side)[0] <= more.scales(side)[0]
        assert (
            less.boxes < more.boxes
            and less.shortlisted < more.shortlisted
            and less.lines < more.lines
            and less.verified < more.verified
        )


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (900, 5), (300, 400)])
def test_boxes_lie_inside_pictures_of_any_shape(shape):
    boxes, scores, _ = shipped_networks().finder.propose(
        np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8)
    )
    assert boxes.shape == (len(scores), 4)
    assert ((boxes >= 0) & (boxes <= shape[::-1] * 2)).all()


def test_few_sizes_serve_all_usual_photos():
    shapes = [(long, round(long / aspect)) for long in range(400, 801, 20) for aspect in (1, 4 / 3, 3 / 2, 16 / 9)]
    assert len({network_size(*shape, BALANCED.scales(shape[0])[0]) for shape in shapes}) <= 6


def test_a_further_look_adds_only_other_boxes(examples):
    finder, pixels = shipped_networks().finder, read_photo(examples / "photos/wall.jpg").pixels
    boxes, _ = finder.propose_further(pixels, as_boxes([]), 30, BALANCED)
    assert len(boxes) > 4
    others, _ = finder.propose_further(pixels, boxes[:4], 30, BALANCED)
    assert iou(others, boxes[:4]).max() < 0.85 and len(others) >= len(boxes) - 8


@given(st.integers(0, 300), st.integers(0, 200), st.integers(6, 330), st.integers(6, 270))
def test_the_scout_cuts_what_is_in_a_box(left, top, width, height):
    ramps = np.dstack([*np.meshgrid(np.arange(641) / 3, np.arange(479) / 2), np.zeros((479, 641))]).round()
    box = as_boxes([left, top, left + width, top + height])
    difference = Scout.cut(ramps.astype(np.uint8), box).astype(int) - cut(ramps.astype(np.uint8), box, 48, 32)
    assert np.abs(difference).max() <= 2


@given(sides, sides, st.floats(0, 1))
def test_a_logo_in_a_long_picture_is_whole_in_some_tile(width, height, place):
    whole, *parts = tiles(width, height)
    assert whole == (0, 0, width, height)
    if parts:
        size = 0.4 * min(width, height)
        left, top = place * (width - size), place * (height - size)
        assert containment(as_boxes([left, top, left + size, top + size]), as_boxes(parts)).max() > 0.99
    else:
        assert max(width, height) <= max(2.51 * min(width, height), 1100)


@given(st.floats(-1.2, 1.2), st.floats(8, 30), st.floats(3, 6))
def test_a_line_is_traced_from_the_map_that_it_is_taught_as(angle, height, aspect):
    half = np.array([np.cos(angle), np.sin(angle)]) * height * aspect / 2
    line = as_lines([*(128 - half), *(128 + half), height])
    centre, log_height, _ = lettering_targets(Labels(lines=line), 256)
    centre = centre.clip(1e-4, 1 - 1e-4)
    (traced,), _ = trace_lines(np.stack([np.log(centre / (1 - centre)), log_height]))
    np.testing.assert_allclose(traced, line[0], atol=3.5)


@given(st.floats(0.2, 5), st.floats(0.2, 5))
def test_a_level_line_is_scaled_as_its_box_is(across, down):
    line = as_lines([10, 20, 90, 20, 12])
    np.testing.assert_allclose(line_boxes(moved(line, [across, down])), line_boxes(line) * ([across, down] * 2), 1e-4)
    assert lengths(moved(line, [across, down]))[0] == pytest.approx(80 * across, 1e-4)
