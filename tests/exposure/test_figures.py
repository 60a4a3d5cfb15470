from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.detections import Detection, Result
from logoscope.exposure.appearances import Video, covered_share, empty_heat
from logoscope.exposure.charts import time_ticks, timeline_path
from logoscope.exposure.figures import brand_figures
from logoscope.exposure.page import fair_share

SIDES = st.lists(st.integers(0, 10), min_size=2, max_size=2).map(sorted)


def watch(frames, min_seconds=0):
    video = Video("a.mp4", min_seconds, 0.5, (), defaultdict(empty_heat))
    for index, brands in enumerate(frames):
        video.add(index / 2, Result("a.mp4", 100, 100), [Detection(brand, 0.9, (0, 0, 10, 10)) for brand in brands])
    video.close()
    return video


@given(st.lists(st.tuples(SIDES, SIDES), max_size=5))
def test_covered_share_counts_overlaps_once(boxes):
    mask = np.zeros((10, 10))
    for (left, right), (top, bottom) in boxes:
        mask[top:bottom, left:right] = 1
    assert covered_share([(x[0] / 10, y[0] / 10, x[1] / 10, y[1] / 10) for x, y in boxes]) == pytest.approx(mask.mean())


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=3), max_size=30))
def test_figures_equal_a_count_of_frames(frames):
    figures = brand_figures("abc", [watch(frames)], {}, 60)
    for one in figures:
        shown = [one.brand in frame for frame in frames]
        assert one.seconds == sum(shown) / 2
        assert one.solo_seconds == sum(set(frame) == {one.brand} for frame in frames) / 2
        assert one.appearances == sum(now and not before for before, now in zip([False, *shown], shown, strict=False))
        assert one.media_value == pytest.approx(2 * one.seconds)
    assert sum(one.share_of_voice for one in figures) == pytest.approx(int(any(frames)))
    assert [one.seconds for one in figures] == sorted((one.seconds for one in figures), reverse=True)


def test_a_stretch_too_short_to_count_takes_nothing_from_others():
    first, second = brand_figures("ab", [watch(["a", "ab", "a", "a"], min_seconds=1)], {}, None)
    assert (first.seconds, first.solo_seconds, first.share_of_voice, second.seconds) == (2, 2, 1, 0)


def test_the_timeline_draws_each_appearance_to_scale():
    video = watch(["a", "", "", "a"])
    assert timeline_path(video.appearances, video.end) == "M0 0H500V1H0zM1500 0H2000V1H1500z"


@given(st.floats(0.01, 1e6))
def test_a_timeline_has_a_few_ticks_inside_it(length):
    assert 1 <= len(time_ticks(length)) <= 8 and time_ticks(length)[-1] <= length


def test_a_common_brand_does_not_crowd_out_a_rare_one():
    assert fair_share({"common": range(99), "rare": [7], "absent": []}, 4) == {"common": [0, 1, 2], "rare": [7]}
