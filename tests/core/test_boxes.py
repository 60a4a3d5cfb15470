import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.boxes import area, as_boxes, clip, containment, iou, mask_box, suppress

corner, side = st.integers(0, 30), st.integers(1, 20)
box = st.builds(lambda x, y, w, h: (x, y, x + w, y + h), corner, corner, side, side)


def painted(one):
    mask = np.zeros((50, 50), bool)
    mask[one[1] : one[3], one[0] : one[2]] = True
    return mask


@given(box, box)
def test_overlaps_agree_with_counting_pixels(first, second):
    a, b = painted(first), painted(second)
    pair = as_boxes(first), as_boxes(second)
    assert iou(*pair)[0, 0] == pytest.approx((a & b).sum() / (a | b).sum())
    assert containment(*pair)[0, 0] == pytest.approx((a & b).sum() / min(a.sum(), b.sum()))


@given(box, side, side)
def test_clipping_keeps_what_is_inside(one, width, height):
    assert area(clip(as_boxes(one), width, height))[0] == painted(one)[:height, :width].sum()


@given(box)
def test_mask_box_is_tight(one):
    assert mask_box(painted(one)) == one


def test_an_empty_mask_has_no_box():
    assert mask_box(np.zeros((4, 4), bool)) is None


@given(st.lists(st.tuples(box, st.floats(0, 1)), max_size=12))
def test_suppression_drops_a_box_only_for_a_better_one(items):
    boxes, scores = as_boxes([one for one, _ in items]), np.array([score for _, score in items])
    clashes = iou(boxes, boxes) > 0.3
    kept = suppress(clashes, scores)
    assert clashes[np.ix_(kept, kept)].sum() == len(kept)
    assert list(scores[kept]) == sorted(scores[kept], reverse=True)
    for dropped in set(range(len(items))) - set(kept):
        assert (clashes[dropped, kept] & (scores[kept] >= scores[dropped])).any()
    assert list(suppress(clashes, scores, limit=2)) == list(kept[:2])
