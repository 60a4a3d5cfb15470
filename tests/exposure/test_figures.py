from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.detections import Detection, Result
from logoscope.exposure.appearances import Video
from logoscope.exposure.charts import period_columns, time_ticks, timeline_path
from logoscope.exposure.figures import brand_figures
from logoscope.exposure.page import fair_share
from logoscope.exposure.screen import covered_share, empty_heat
from logoscope.exposure.settings import Choice, Price, Settings
from logoscope.exposure.splits import by_placement, over_time
from logoscope.exposure.weights import Weights

SIDES = st.lists(st.integers(0, 10), min_size=2, max_size=2).map(sorted)
BOXES = st.tuples(SIDES, SIDES).map(lambda sides: tuple(10 * side[end] for end in (0, 1) for side in sides))
FRAMES = st.lists(st.lists(st.tuples(st.sampled_from("abc"), BOXES), max_size=4), min_size=1, max_size=20)
WEIGHTS = st.fixed_dictionaries(dict.fromkeys(("size", "position", "duration", "clutter"), st.floats(0, 1)))
LARGE = (25, 25, 75, 75)


def watch_logos(frames, min_seconds=0, period=60, **weights):
    """Frames of (brand, box) on a screen of 100 × 100. A logo's placement is the half that it starts in."""
    settings = Settings(None, min_seconds, None, "", Weights(**weights), period, Choice(()), Choice(()), None, None)
    video = Video("a.mp4", settings, 0.5, (), defaultdict(empty_heat), lambda _, found: "ab"[found.box[0] >= 50])
    for index, logos in enumerate(frames):
        video.add(index / 2, Result("a.mp4", 100, 100), [Detection(brand, 0.9, box) for brand, box in logos])
    video.close()
    return video


def watch(frames, min_seconds=0):
    return watch_logos([[(brand, (0, 0, 10, 10)) for brand in brands] for brands in frames], min_seconds)


def worth(frames, **settings):
    return {one.brand: one.weighted_seconds for one in brand_figures("", [watch_logos(frames, **settings)], {}, None)}


@given(st.lists(st.tuples(SIDES, SIDES), max_size=5))
def test_covered_share_counts_overlaps_once(boxes):
    mask = np.zeros((10, 10))
    for (left, right), (top, bottom) in boxes:
        mask[top:bottom, left:right] = 1
    assert covered_share([(x[0] / 10, y[0] / 10, x[1] / 10, y[1] / 10) for x, y in boxes]) == pytest.approx(mask.mean())


@given(st.lists(st.lists(st.sampled_from("abc"), max_size=3), max_size=30))
def test_figures_equal_a_count_of_frames(frames):
    figures = brand_figures("abc", [watch(frames)], {}, Price(60))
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


@pytest.mark.parametrize(
    ("logos", "frames", "share"),
    [
        ([("a", LARGE)], 10, 1),
        ([("a", (45, 49.5, 55, 50.5))], 10, 0.1),  # 0.1% of the screen
        ([("a", (0, 0, 50, 50))], 10, 0.75),  # halfway to a corner
        ([("a", LARGE)], 4, 0.4**0.5),  # 2 seconds
        ([("a", LARGE), ("b", LARGE)], 10, 0.5),
        ([("a", (45, 49.5, 55, 50.5)), ("b", (45, 49.5, 55, 50.5))], 10, 0.1 / 2**0.5),
    ],
)
def test_each_discount_follows_the_formula(logos, frames, share):
    assert worth([logos] * frames)["a"] == pytest.approx(share * frames / 2)


@given(FRAMES, WEIGHTS, st.sampled_from([0, 1, 2]))
def test_all_brands_together_never_earn_more_than_the_airtime(frames, weights, min_seconds):
    video = watch_logos(frames, min_seconds, **weights)
    figures = brand_figures("abc", [video], {}, Price(30))
    assert sum(one.weighted_value for one in figures) <= sum(map(bool, frames)) / 2 + 1e-9
    assert all(0 <= one.weighted_value <= one.media_value + 1e-9 for one in figures)


@given(FRAMES, st.floats(1, 5))
def test_splits_add_up_to_the_brand(frames, period):
    video = watch_logos(frames, 1, period)
    for one in brand_figures("", [video], {}, None):
        periods, placements = over_time(video, "abc")[one.brand], by_placement([video], "abc")[one.brand]
        assert sum(part.seconds for part in periods.values()) == pytest.approx(one.seconds)
        assert max(part.seconds for part in placements.values()) <= one.seconds
        for parts in (periods, placements):
            assert sum(part.weighted_seconds for part in parts.values()) == pytest.approx(one.weighted_seconds)


def test_a_stretch_too_short_to_count_is_no_clutter():
    alone = [("a", LARGE)]
    assert worth([alone] * 5 + [[*alone, ("b", LARGE)]] + [alone] * 4, min_seconds=1) == {"a": 5}


@given(st.floats(1, 1e6), st.floats(1, 3600))
def test_a_table_over_time_has_a_few_columns_that_cover_the_video(length, period):
    together, columns = period_columns(length, period)
    assert len(columns) <= 12 and len(columns) * together * period >= length * (1 - 1e-6)


def test_the_timeline_draws_each_appearance_to_scale():
    video = watch(["a", "", "", "a"])
    assert timeline_path(video.appearances, video.end) == "M0 0H500V1H0zM1500 0H2000V1H1500z"


@given(st.floats(0.01, 1e6))
def test_a_timeline_has_a_few_ticks_inside_it(length):
    assert 1 <= len(time_ticks(length)) <= 8 and time_ticks(length)[-1] <= length


def test_a_common_brand_does_not_crowd_out_a_rare_one():
    assert fair_share({"common": range(99), "rare": [7], "absent": []}, 4) == {"common": [0, 1, 2], "rare": [7]}
