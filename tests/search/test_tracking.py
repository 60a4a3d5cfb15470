import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.detections import Detection
from logoscope.search.video.tracking import CONTEXT_SECONDS, SampledFrame, follow


def logo(score=0.9, x=100, brand="acme", width=80):
    return Detection(brand, score, (x, 50, x + width, 80))


def looks(frames, cuts=(), step=0.5, pan=0):
    for index, found in enumerate(frames):
        shift = None if index == 0 or index in cuts else np.array([pan, 0])
        yield SampledFrame(index * step, (index + 1) * step, tuple(found), shift)


def tracked(frames, **options):
    return list(follow(looks(frames, **options)))


def story(frames, **options):
    """The first letter of each frame's sure brand, or a dot."""
    return "".join("".join(d.brand[0] for d in found if d.score >= 0.5) or "." for found in tracked(frames, **options))


def scripted(script):
    return [[] if letter == "." else [logo(brand=letter)] for letter in script]


@pytest.mark.parametrize(
    ("seen", "told"),
    [
        ("..a...", "......"),  # a flicker
        ("aa..aa.", "aaaaaa."),  # hidden for a second
        ("aa...aa", "aa...aa"),  # gone for longer
        ("aaabaaa", "aaaaaaa"),  # misnamed once
        ("aaaabbbb", "aaaabbbb"),  # a board changes its advert
        ("aaabbaaa", "aaabbaaa"),
        ("a", "a"),  # nothing contradicts it
    ],
)
def test_frames_are_judged_by_their_neighbours(seen, told):
    assert story(scripted(seen)) == told


def test_a_cut_ends_tracks_and_is_never_bridged():
    assert story(scripted("aa.aa"), cuts={2}) == "aa.aa"
    assert [found[0].track for found in tracked(scripted("aaaa"), cuts={2})] == [1, 1, 2, 2]


def test_sparse_samples_stand_alone():
    assert story(scripted(".a.a."), step=5) == ".a.a."


def test_sure_frames_carry_doubtful_ones_but_one_lucky_frame_does_not():
    assert story([[logo(score)] for score in (0.2, 0.9, 0.3, 0.1, 0.8, 0.2)]) == "aaaaaa"
    assert story([[logo(score)] for score in (0.1, 0.2, 0.95, 0.1, 0.2, 0.1)]) == "......"


def test_a_doubtful_box_elsewhere_is_not_carried():
    assert story([[logo()], [logo()], [logo(0.2, x=600)], []]) == "aa.."


def test_two_boards_keep_their_tracks_in_a_pan():
    frames = [[logo(0.3, x=100 + 150 * index), logo(0.4, x=400 + 150 * index)] for index in range(5)]
    del frames[2][0]
    results = tracked(frames, pan=150)
    assert [[(d.track, d.box[0]) for d in found] for found in results] == [
        [(2, 400 + 150 * index), (1, 100 + 150 * index)] for index in range(5)
    ]


def test_a_fast_logo_is_no_flicker():
    assert story([[logo(x=x)] for x in (0, 400, 900, 300)]) == "aaaa"


def test_results_lag_by_a_bounded_time():
    taken = []
    source = (taken.append(look) or look for look in looks([[logo()]] * 200))
    lags = [taken[-1].time - index / 2 for index, _ in enumerate(follow(source))]
    assert max(lags) <= CONTEXT_SECONDS + 0.5


DETECTIONS = st.builds(logo, st.floats(0, 1), st.integers(0, 400), st.sampled_from("ab"), st.integers(0, 120))


@given(
    st.lists(st.lists(DETECTIONS, max_size=3), max_size=25),
    st.sets(st.integers(1, 25), max_size=3),
    st.sampled_from([0.1, 0.5, 4]),
    st.integers(-50, 50),
)
def test_tracking_invents_no_certainty_and_keeps_tracks_apart(frames, cuts, step, pan):
    results = tracked(frames, cuts=cuts, step=step, pan=pan)
    assert len(results) == len(frames)
    owners = {}
    for index, found in enumerate(results):
        assert len({d.track for d in found}) == len(found)
        assert [d.score for d in found] == sorted((d.score for d in found), reverse=True)
        for one in found:
            assert one.score <= max(d.score for frame in frames for d in frame if d.brand == one.brand) + 1e-4
            owner = one.brand, sum(cut <= index for cut in cuts)
            assert owners.setdefault(one.track, owner) == owner
