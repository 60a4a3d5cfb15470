import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.detections import Detection, Result, checked_result

detection = st.builds(
    Detection, st.text(), st.floats(0, 1), st.just((1.5, 2.0, 30.0, 40.5)), st.none() | st.integers(0)
)
detections = st.lists(detection, max_size=3).map(tuple)


@given(
    st.builds(Result, st.text(), st.integers(1), st.integers(1), detections, detections, st.none() | st.floats(0, 9))
)
def test_a_result_survives_its_line(result):
    assert Result.from_record(json.loads(json.dumps(result.to_record()))) == result


def test_an_error_is_never_an_empty_result():
    assert Result("c.jpg", error="cut short").to_record() == {"source": "c.jpg", "error": "cut short"}
    assert Result("c.jpg", 4, 3).to_record() == {"source": "c.jpg", "width": 4, "height": 3, "detections": []}


@pytest.mark.parametrize(("score", "box"), [(1.2, (0, 0, 1, 1)), (float("nan"), (0, 0, 1, 1)), (0.5, (2, 0, 1, 1))])
def test_impossible_detections_are_refused(score, box):
    with pytest.raises(ValueError, match=r"score|x0"):
        Detection("acme", score, box)


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"source": "a.jpg", "boxes": []}, "it has no 'detections'"),
        ({"source": "a.jpg", "detections": [{"brand": "x", "score": "0.9", "box": [0, 0, 1, 1]}]}, "needs numbers"),
        ({"source": "a.jpg", "detections": [{"brand": 7, "score": 0.9, "box": [0, 0, 1, 1]}]}, "must be text"),
        ({"source": "a.mp4", "time": -1, "detections": []}, "from 0 up"),
        (["a.jpg"], "list of detections"),
    ],
)
def test_a_foreign_line_that_is_no_result_says_why(record, cause):
    with pytest.raises(ValueError, match=cause):
        checked_result(record)
