"""Names: how they are spelt, which stand for a brand, and how they are found in a reading."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from logoscope.recognition.describe.reader import Reading
from logoscope.recognition.describe.straightening import FRAME, pack
from logoscope.recognition.enrolment import Inscription
from logoscope.recognition.enrolment.words import Word, brand_words
from logoscope.recognition.name.ctc import occurrences
from logoscope.recognition.name.lexicon import Lexicon
from logoscope.recognition.spelling import ALPHABET, BLANK, CLASSES, SPACE, classes_of, spelt

words = st.text("abcde", min_size=2, max_size=6)


def frames_of(text, doubt=1e-5):
    """Each letter for one frame, between blanks."""
    classes = [BLANK, BLANK, *(one for letter in classes_of(text) for one in (letter, BLANK, BLANK))]
    return np.log(np.where(np.eye(CLASSES)[classes], 1 - doubt * (CLASSES - 1), doubt))


def reading(text, y=50, height=20, x=0):
    return Reading.of(np.float32([x, y, x + 15 * len(text), y, height]), frames_of(text))


def sighted(name, *readings):
    return [one for one in Lexicon([[Word(name, 1)]]).spot(readings) if one.cost < 3]


@pytest.mark.parametrize(
    ("text", "spelling"),
    [("Nescafé®", "nescafe"), ("Domino's  Pizza", "dominos pizza"), ("H&M", "h&m"), ("Ørsted", "orsted"), ("华为", "")],
)
def test_spelling_drops_case_accents_and_punctuation(text, spelling):
    assert spelt(text) == spelling


@given(st.text())
def test_any_text_is_spelt_in_the_alphabet(text):
    assert set(spelt(text)) <= set(ALPHABET[1:]) and spelt(spelt(text)) == spelt(text)


@given(words, st.integers(0, 1000))
def test_the_cost_of_a_whole_line_is_that_of_ctc(word, seed):
    logits = frames_of(word, 1e-2) + np.random.default_rng(seed).normal(0, 0.5, frames_of(word).shape)
    logits[:, SPACE] = -30
    frames = torch.tensor(logits).log_softmax(1)
    letters = classes_of(word)
    expected = torch.nn.functional.ctc_loss(frames, torch.tensor(letters), [len(frames)], [len(word)], reduction="sum")
    assert occurrences(frames.numpy(), letters, 30)[0].cost == pytest.approx(float(expected), abs=0.15)


@given(st.lists(words, min_size=1, max_size=5), words)
def test_a_word_is_found_wherever_it_stands_whole(line, word):
    found = [one for one in occurrences(frames_of(" ".join(line)), classes_of(word), 13) if one.cost < 1]
    starts = [2 + 3 * len("".join(f"{one} " for one in line[:at])) for at, one in enumerate(line) if one == word]
    for start in starts:
        assert any(one.start < start + 3 * len(word) and start < one.stop for one in found)
    assert word in "".join(line) or not found


@pytest.mark.parametrize("text", ["velqua", "velquos", "elquo", "vel"])
def test_another_word_is_not_the_name(text):
    assert sighted("velquo", reading(text)) == []


def test_each_board_of_a_row_gets_a_box():
    boxes = sorted(one.box.tolist() for one in sighted("acme", reading("acme new deals here acme")))
    np.testing.assert_allclose(boxes, [[0, 40, 60, 60], [300, 40, 360, 60]], atol=9)


def test_a_name_runs_over_two_lines():
    (found,) = sighted("ashentide", reading("ashen"), reading("tide", y=75))
    np.testing.assert_allclose(found.box, [0, 40, 75, 85])
    assert sighted("ashentide", reading("ashen"), reading("tide", y=200)) == []


@pytest.mark.parametrize(
    ("lines", "running"),
    [(["fly acme"], False), (["we think that acme is good"], True), (["shoes made only by", "acme"], True)],
)
def test_running_text_is_told_from_a_sign(lines, running):
    (found,) = sighted("acme", *(reading(text, 50 + 25 * row) for row, text in enumerate(lines)))
    assert found.running == running


@pytest.mark.parametrize(("rows", "running"), [((50, 52, 54), False), ((50, 80, 110), True), ((50, 50), True)])
def test_a_name_that_repeats_along_a_row_is_on_boards_whatever_stands_between(rows, running):
    lines = [reading("acme best laser tv", y, x=300 * at) for at, y in enumerate(rows)]
    assert [one.running for one in sighted("acme", *lines)] == [running] * len(rows)


def inscribed(*texts):
    return [
        [Inscription(text, 0.95, 1 if at == 0 else 0.3, (0, at / 2, 1, at / 2 + 0.4)) for at, text in enumerate(texts)]
    ]


@pytest.mark.parametrize(
    ("brand", "given", "references", "guessed"),
    [
        ("Acme_Logo-white_2024", [], [[]], {"acme": True}),
        ("acme", [], inscribed("acme", "since forever"), {"acme": False}),
        ("logo2", [], inscribed("velquo"), {"velquo": False}),
        ("rival", [], inscribed("velquo"), {"velquo": False, "rival": True}),
        ("IMG_0042", [], [[]], {}),
        ("#3", [], [[]], {}),
        ("rival", ["Zum Brik"], [[]], {"zumbrik": False, "rival": True}),
        ("acme", ["Since forever"], inscribed("acme"), {"acme": False, "sinceforever": False}),
        ("acme", ["Since forever"], [], {"acme": True, "sinceforever": False}),
        ("acme", ["ACME"], [[]], {"acme": False}),
        ("logo2", ["Since forever"], inscribed("velquo"), {"velquo": False, "sinceforever": False}),
        ("华为 Huawei", [], [[]], {"huawei": True}),
    ],
)
def test_a_name_is_given_read_or_taken_from_the_brand(brand, given, references, guessed):
    assert {word.spelling: word.guessed for word in brand_words(brand, given, references) if word.share == 1} == guessed


PHRASES = st.sampled_from(["acme", "acme sports", "velquo", "since forever", "logo2", "zum brik", "x"])


@given(PHRASES, st.lists(PHRASES, max_size=2), st.lists(st.lists(PHRASES, max_size=2), max_size=2))
def test_a_given_name_takes_no_word_away_and_weakens_none(brand, names, texts):
    references = [inscribed(*own)[0] for own in texts]
    with_names = {word.spelling: word for word in brand_words(brand, names, references)}
    for word in brand_words(brand, [], references):
        assert with_names[word.spelling].share >= word.share and with_names[word.spelling].guessed <= word.guessed


@given(st.lists(st.integers(3, 64), min_size=1, max_size=12))
def test_packed_strips_keep_their_frames(widths):
    strips = [np.full((32, FRAME * width, 3), at, np.uint8) for at, width in enumerate(widths)]
    rows, places = pack(strips, 256)
    frames = rows[:, 0, ::FRAME, 0].ravel()
    assert [frames[place].tolist() for place in places] == [[at] * width for at, width in enumerate(widths)]
