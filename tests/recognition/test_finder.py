from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.recognition.finder import network_size, shipped_finder
from logoscope.recognition.plans import MAX_SIDE, PLANS


@given(st.integers(1, 30_000), st.integers(1, 30_000), st.sampled_from(list(PLANS.values())))
def test_looks_cover_every_logo_size_at_a_bounded_cost(width, height, plan):
    sides = plan.look_sides(max(width, height))
    assert sides[0] <= MAX_SIDE
    assert 192 <= sides[-1] <= (192 if plan.second_looks else 400)
    assert all(1 < larger / smaller < 5.1 for larger, smaller in pairwise(sides))
    assert all(length > 0 and length % 32 == 0 for side in sides for length in network_size(width, height, side))


@given(st.integers(1, 30_000))
def test_more_effort_never_looks_less_closely_or_at_fewer_boxes(side):
    for less, more in pairwise(PLANS.values()):
        assert less.look_sides(side)[0] <= more.look_sides(side)[0]
        assert less.box_limit(side) < more.box_limit(side)


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (900, 5), (300, 400)])
def test_boxes_lie_inside_pictures_of_any_shape(shape):
    boxes, scores = shipped_finder().propose(np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8))
    assert boxes.shape == (len(scores), 4)
    assert ((boxes >= 0) & (boxes <= shape[::-1] * 2)).all()
