import numpy as np
import pytest

from logoscope.core.boxes import as_boxes
from logoscope.recognition.matcher import Matches
from logoscope.recognition.naming import distinct


def matches(brands, forms):
    return Matches(np.array(brands), np.array(forms), None, None)


def test_one_box_a_logo():
    boxes = as_boxes([[0, 0, 100, 40], [2, 0, 100, 42], [5, 5, 35, 35], [60, 5, 90, 35], [200, 0, 300, 40]])
    brands = [0, 1, 0, 1, 0]
    # Box 1 is another name for box 0's place and box 2 is a part of it; box 3 is another brand inside it.
    assert distinct(boxes, matches(brands, brands), np.array([5.0, 4, 3, 2, 1]))[0].tolist() == [0, 3, 4]


@pytest.mark.parametrize(
    ("forms", "logits", "kept", "witness"),
    [
        ([0, 2], [5, 1], 1, 0),
        ([0, 2], [5, -3], 1, 0),
        ([0, 2], [1, 5], 1, 1),
        ([0, 2], [5, -5], 0, 0),  # an implausible whole
        ([0, 2], [-2, -3], 0, 0),  # a name that vouches for nothing
        ([0, 0], [5, 1], 0, 0),  # only a loose box around the name
    ],
)
def test_a_whole_logo_goes_before_its_name_with_the_better_score(forms, logits, kept, witness):
    boxes = as_boxes([[0, 70, 100, 100], [0, 0, 100, 100]])
    assert np.ravel(distinct(boxes, matches([0, 0], forms), np.array(logits, float))).tolist() == [kept, witness]
