import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope.core.boxes import as_boxes
from logoscope.recognition.enrolment import Form
from logoscope.recognition.enrolment.words import Word
from logoscope.recognition.name import lockups
from logoscope.recognition.name.by_name import fragments
from logoscope.recognition.name.calibration import PlacementEvidence
from logoscope.recognition.name.choice import choose, clashes
from logoscope.recognition.name.lexicon import Sighting

NOTHING = PlacementEvidence(*[0] * len(PlacementEvidence._fields))
MODEL = np.array([*NOTHING._replace(behind=-0.5, part=-3), 0])


def chosen(boxes, brands, ranks, parts=0):
    own = PlacementEvidence(*np.zeros((len(NOTHING), len(ranks))))._replace(part=np.broadcast_to(parts, len(ranks)))
    return choose(as_boxes(boxes), np.array(brands), np.array(ranks, float), own, MODEL)


def test_one_box_a_logo():
    boxes = [[0, 0, 100, 40], [2, 0, 100, 42], [5, 5, 35, 35], [60, 5, 90, 35], [200, 0, 300, 40]]
    # Box 1 is another name for box 0's place and box 2 is a part of it; box 3 is another brand inside it.
    assert chosen(boxes, [0, 1, 0, 1, 0], [5, 4, 3, 2, 1]).rows.tolist() == [0, 3, 4]


def test_a_name_leads_and_a_plausible_whole_around_it_is_reported():
    boxes = [[0, 70, 100, 100], [0, 0, 100, 100]]
    plausible, unlike = (chosen(boxes, [0, 0], [5, whole], parts=[1, 0]) for whole in (1, -5))
    assert (plausible.leaders.tolist(), plausible.rows.tolist(), unlike.rows.tolist()) == ([0], [1], [0])


def test_a_box_over_two_boards_is_neither():
    boxes = [[0, 0, 100, 30], [110, 0, 210, 30], [0, 0, 210, 30]]
    assert chosen(boxes, [0, 0, 0], [5, 5, 1], parts=[1, 1, 0]).rows.tolist() == [0, 1]


def test_a_box_hardly_moves_when_two_change_places():
    boxes = [[0, 0, 100, 40], [0, 0, 115, 40]]
    first, second = (chosen(boxes, [0, 0], ranks).boxes for ranks in ([3, 2.99], [2.99, 3]))
    assert np.abs(first - second).max() < 4


@given(st.integers(0, 10_000), st.integers(1, 20))
def test_leaders_never_clash_and_keep_their_brand(seed, count):
    rng = np.random.default_rng(seed)
    corners, brands = rng.uniform(0, 100, (count, 2)), rng.integers(3, size=count)
    boxes = as_boxes(np.hstack([corners, corners + rng.uniform(5, 80, (count, 2))]))
    choice = chosen(boxes, brands, rng.normal(0, 3, count), rng.integers(2, size=count))
    assert clashes(boxes[choice.leaders], brands[choice.leaders]).sum() == len(choice.leaders)
    assert (brands[choice.rows] == brands[choice.leaders]).all() and np.isfinite(choice.boxes).all()


def test_some_letters_of_a_word_are_a_fragment():
    boxes = as_boxes([[0, 0, 30, 20], [0, 0, 100, 20], [0, 0, 100, 80], [200, 0, 230, 20]])
    assert fragments(boxes, as_boxes([0, 0, 100, 20])).tolist() == [1, 0, 0, 0]


@pytest.mark.parametrize(
    ("shown", "box"), [(Form.WHOLE, [0, 0, 100, 90]), (Form.NAME, [0, 70, 100, 90]), (Form.SYMBOL, [20, 0, 80, 60])]
)
def test_a_symbol_over_its_name_is_one_logo_as_the_references_show_it(shown, box):
    boxes = as_boxes([[0, 70, 100, 90], [20, 0, 80, 60], [20, 200, 80, 260]])
    logos = lockups.Logos(boxes, np.zeros(3, int), np.array([0.6, 0.5, 0.9]), np.zeros(3), ["name", "shape", "shape"])
    lockups.join(logos, [Sighting(0, Word("acme", 1), boxes[0].copy(), 20, 0, 0, False)], [shown])
    joined, apart = np.flatnonzero(logos.chances)
    assert (logos.boxes[joined].tolist(), logos.chances[joined], logos.bases[joined]) == (
        box,
        pytest.approx(0.8),
        "both",
    )
    assert apart == 2
