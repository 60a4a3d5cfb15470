"""Hits that are carried between full searches, against searching every sample."""

import gc
import json

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from logoscope import find
from logoscope.core.boxes import area, as_boxes, containment, intersection, iou, mask_box
from logoscope.core.detections import Detection
from logoscope.core.effort import Effort
from logoscope.core.errors import LogoscopeError
from logoscope.media.video.writing import writing_video
from logoscope.review.subjects import search_name
from logoscope.search.folder import Run
from logoscope.search.video import search_video
from logoscope.search.video.focus import merged
from logoscope.search.video.stretches import Sample

WIDTH, HEIGHT = 320, 180
CHANNELS = {"red": 0, "green": 1, "blue": 2}


class Colours:
    """Takes a pure red, green or blue patch for a logo. `score` may depend on the number in the frame's corner."""

    brands, model_version, fingerprint, decode_side = tuple(CHANNELS), "colours", "colours", 1000

    def __init__(self, score=lambda frame: 0.95):
        self.score, self.calls = score, []

    def spot(self, photo):
        pixels = photo.pixels.astype(int)
        self.calls.append(frame := round((pixels[1:3, 1:3].mean() - 100) / 4))
        boxes = {brand: mask_box(3 * pixels[..., c] - pixels.sum(axis=2) > 250) for brand, c in CHANNELS.items()}
        return [Detection(brand, self.score(frame), box) for brand, box in boxes.items() if box and self.score(frame)]


def ground(seed):
    rng = np.random.default_rng(seed)
    layers = [cv2.resize(rng.random((2 * rows, 6 * rows)), (3 * WIDTH, 2 * HEIGHT)) for rows in (5, 30)]
    grey = (np.interp(layers[0], (0.25, 0.75), (0, 190)) + 60 * layers[1]).astype(np.uint8)
    return cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)


def paint(pixels, brand, x, y, size=(28, 16)):
    cv2.rectangle(pixels, (x, y), (x + size[0], y + size[1]), (255 * np.eye(3)[CHANNELS[brand]]).tolist(), -1)
    cv2.line(pixels, (x + 6, y + 4), (x + size[0] - 6, y + size[1] - 4), (255, 255, 255), 2)


def film(path, samples=25, boards=(), overlays=(), pan=0, zoom=1, cut=99, busy=False, numbered=False):
    """A frame for each sample. Boards are (brand, first, end, x, y) in the scene; overlays also have a speed."""
    rng = np.random.default_rng(0)
    with writing_video(path, WIDTH, HEIGHT, options={"preset": "ultrafast", "crf": "12"}) as writer:
        for now in range(samples):
            scene = ground(int(now >= cut))
            for brand, first, end, x, y in boards:
                if first <= now < end:
                    paint(scene, brand, x, y)
            pixels = cv2.warpAffine(scene, np.array([[zoom**now, 0, -pan * now], [0, zoom**now, 0.0]]), (WIDTH, HEIGHT))
            if busy:
                pixels[140:165, 20 + now % 25 * 11 :][:, :20] = (
                    cv2.resize(rng.random((5, 4)), (20, 25))[..., None] * 255
                )
            for brand, first, end, x, y, speed in overlays:
                if first <= now < end:
                    paint(pixels, brand, x + speed * (now - first), y)
            if numbered:
                pixels[:4, :4] = 100 + 4 * now
            writer.write(pixels, now / 2, (now + 1) / 2)
    return path


def compare(path, score=lambda frame: 0.95):
    """Asserts that both ways give the same hits. Returns the default's results."""
    quick, full = (find(Colours(score), path, every_sample=every) for every in (False, True))
    assert not any(result.carried for result in full)
    for one, standard in zip(quick, full, strict=True):
        assert (one.time, one.duration) == (standard.time, standard.duration)
        found, wanted = ({hit.brand: hit.box for hit in result.detections} for result in (one, standard))
        assert found.keys() == wanted.keys(), one.time
        assert all(iou(as_boxes(found[brand]), as_boxes(wanted[brand]))[0, 0] > 0.75 for brand in found), one.time
    return quick


def shown(results, brand):
    return [at for at, result in enumerate(results) if brand in {hit.brand for hit in result.detections}]


@pytest.mark.parametrize("camera", [{}, {"pan": 7}, {"zoom": 1.015, "pan": 3}, {"pan": 6, "busy": True}])
def test_boxes_follow_a_board_and_an_overlay_with_few_searches(tmp_path, camera):
    path = film(tmp_path / "a.mp4", boards=[("red", 0, 99, 200, 60)], overlays=[("green", 0, 99, 30, 20, 0)], **camera)
    results = compare(path)
    assert shown(results, "red") == shown(results, "green") == list(range(25))
    assert len({hit.track for result in results for hit in result.detections}) == 2
    assert sum(not result.carried for result in results) < len(results) / 2


def test_each_frame_that_is_not_marked_as_carried_is_searched_once(tmp_path):
    spotter = Colours()
    results = find(spotter, film(tmp_path / "a.mp4", boards=[("red", 0, 99, 200, 60)], cut=13, numbered=True))
    assert sorted(spotter.calls) == [at for at, one in enumerate(results) if not one.carried] == [0, 8, 12, 13, 21, 24]


@pytest.mark.parametrize("first", range(1, 7))
@pytest.mark.parametrize(("speed", "busy"), [(0, False), (40, False), (0, True)])
def test_a_logo_that_shows_for_a_second_between_two_searches_is_found(tmp_path, first, speed, busy):
    path = film(tmp_path / "a.mp4", 9, overlays=[("blue", first, first + 2, 100, 50, speed)], busy=busy)
    assert shown(compare(path), "blue") == [first, first + 1]


@settings(max_examples=12, deadline=None, derandomize=True)
@given(st.integers(0, 14), st.integers(2, 9), st.integers(0, 17), st.integers(0, 9), st.integers(2, 20), st.booleans())
def test_any_script_gives_what_searching_every_sample_does(tmp_path_factory, first, length, change, pan, cut, busy):
    boards = [("red", 0, change, 200, 90), ("green", change, 99, 200, 90), ("blue", first, first + length, 250, 30)]
    compare(film(tmp_path_factory.mktemp("film") / "a.mp4", 17, boards, pan=pan, cut=cut, busy=busy))


def test_a_frame_between_two_searches_is_searched_only_where_it_is_new(tmp_path):
    path = film(tmp_path / "a.mp4", 9, [("red", 0, 99, 200, 60)], [("blue", 3, 5, 60, 100, 0)])
    spotter, foci = Colours(), []
    spot = spotter.spot
    spotter.spot = lambda photo: foci.append(photo.focus) or spot(photo)
    results = find(spotter, path)
    assert shown(results, "red") == list(range(9)) and shown(results, "blue") == [3, 4]
    assert foci[:2] == [None, None]
    assert (containment(np.concatenate(foci[2:]), as_boxes([60, 100, 88, 116])) == 1).all()
    assert max(area(parts).sum() for parts in foci[2:]) < WIDTH * HEIGHT / 10


@settings(deadline=None, derandomize=True)
@given(st.lists(st.tuples(*[st.integers(0, 40)] * 2, *[st.integers(1, 15)] * 2), max_size=9))
def test_merged_boxes_are_apart_and_hold_all(sized):
    boxes = as_boxes([(x, y, x + across, y + down) for x, y, across, down in sized])
    parts = merged(boxes)
    assert not np.triu(intersection(parts, parts), 1).any()
    assert (intersection(boxes, parts).max(axis=1, initial=0) == area(boxes)).all()


def test_a_logo_that_moves_by_itself_is_followed(tmp_path):
    results = compare(film(tmp_path / "a.mp4", 17, overlays=[("red", 0, 99, 10, 70, 16)]))
    assert sum(result.carried for result in results) >= 8


def test_the_moment_at_which_an_unchanged_logo_is_first_recognised_is_found(tmp_path):
    path = film(tmp_path / "a.mp4", boards=[("red", 0, 99, 200, 60)], numbered=True)
    assert shown(compare(path, lambda frame: 0.95 * (11 <= frame < 22)), "red") == list(range(11, 22))


def test_one_lucky_search_is_not_carried_into_a_hit(tmp_path):
    path = film(tmp_path / "a.mp4", boards=[("red", 0, 99, 200, 60)], numbered=True)
    assert shown(compare(path, lambda frame: 0.99 * (frame == 8)), "red") == []


def test_a_doubtful_logo_is_searched_for_its_better_sightings(tmp_path):
    path = film(tmp_path / "a.mp4", 9, boards=[("red", 0, 99, 200, 60)], numbered=True)
    assert len(shown(compare(path, lambda frame: 0.9 if frame in (3, 5) else 0.3), "red")) == 9


def test_results_do_not_depend_on_the_threads(tmp_path):
    path = film(tmp_path / "a.mp4", 40, [("red", 3, 21, 200, 60), ("blue", 10, 12, 250, 20)], pan=4, cut=29, busy=True)
    one, many = (list(search_video(Colours(), path, "a", threads=threads)) for threads in (1, 7))
    assert one == many and any(result.carried and result.detections for result in one)


def test_the_frames_held_do_not_grow_with_the_video(tmp_path):
    results = search_video(Colours(), film(tmp_path / "a.mp4", 120), "a", threads=1)
    held = [sum(type(one) is Sample for one in gc.get_objects()) for at, _ in enumerate(results) if at in (20, 80)]
    assert 0 < max(held) <= 50


def test_thorough_searches_every_sample(tmp_path):
    spotter = Colours()
    spotter.effort = Effort.THOROUGH
    assert len(find(spotter, film(tmp_path / "a.mp4", 9))) == len(spotter.calls) == 9


def test_a_folder_says_how_it_was_searched(tmp_path):
    path, out = film(tmp_path / "a.mp4", 9, [("red", 2, 99, 200, 60)]), tmp_path / "run"
    results, name = find(Colours(), path, out), search_name(Run.open(out))
    lines = [json.loads(line) for line in (out / "detections.jsonl").read_text().splitlines()]
    assert [line.get("carried", False) for line in lines] == [result.carried for result in results]
    assert results[2].carried and (next((out / "thumbnails").iterdir()) / "1000-1.jpg").exists()
    assert find(Colours(), path, out) == results
    with pytest.raises(LogoscopeError, match="other settings"):
        find(Colours(), path, out, every_sample=True)
    assert not any(result.carried for result in find(Colours(), path, out, every_sample=True, overwrite=True))
    assert search_name(Run.open(out)) != name  # Its tracks may have other numbers.


@pytest.mark.parametrize("size", [(2, 2), (2000, 2), (16, 900)])
def test_frames_of_any_shape_are_carried(tmp_path, size):
    with writing_video(tmp_path / "a.mp4", *size) as writer:
        for now in range(6):
            writer.write(np.full((*size[::-1], 3), (255, 0, 0), np.uint8), now / 2, (now + 1) / 2)
    assert len(shown(find(Colours(), tmp_path / "a.mp4"), "red")) == 6
