from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.recognition.finder import DETAIL, MAX_SIDE, look_sides, network_size, shipped_finder


@given(st.integers(1, 30_000), st.integers(1, 30_000))
def test_looks_cover_every_logo_size_at_a_bounded_cost(width, height):
    sides = look_sides(max(width, height), DETAIL)
    assert sides[0] <= MAX_SIDE
    assert sides[-1] == 192
    assert all(1 < larger / smaller < 5.1 for larger, smaller in pairwise(sides))
    assert all(length > 0 and length % 32 == 0 for side in sides for length in network_size(width, height, side))


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (900, 5), (300, 400)])
def test_boxes_lie_inside_pictures_of_any_shape(shape):
    boxes, scores = shipped_finder().propose(np.random.default_rng(0).integers(0, 255, (*shape, 3), np.uint8))
    assert boxes.shape == (len(scores), 4)
    assert ((boxes >= 0) & (boxes <= shape[::-1] * 2)).all()
