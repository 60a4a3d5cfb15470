"""The shipped weights: a reference finds itself and its parts, and no plain shape."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from logoscope import Gallery, Reference, enroll, find
from logoscope.media.artwork import read_artwork
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import fit
from logoscope.recognition.enrolment import Form, Inscription
from logoscope.recognition.enrolment.parts import find_parts
from logoscope.search.self_test import NOT_FOUND


def disc(colour):
    return cv2.circle(np.zeros((220, 220, 4), np.uint8), (110, 110), 105, (*colour, 255), -1, cv2.LINE_AA)


def on_ground(rgba, level=255):
    rgba = np.pad(rgba, ((60, 60), (60, 60), (0, 0)))
    return (rgba[..., :3] * (rgba[..., 3:] / 255) + level * (1 - rgba[..., 3:] / 255)).astype(np.uint8)


@pytest.fixture(scope="module")
def badge():
    """Its two tones both reach the outline, so a one-colour print of it is a plain disc."""
    rgba = disc((200, 30, 30))
    rgba[:, 110:, :3] = 240, 200, 60
    for at in range(5):
        cv2.line(rgba, (50 + 22 * at, 60), (80 + 22 * at, 160 - 12 * at), (20, 20, 60, 255), 7, cv2.LINE_AA)
    return rgba


def test_a_badge_finds_itself_and_no_plain_disc(badge):
    gallery = Gallery().extended([Reference("badge", badge)])
    pictures = on_ground(badge), on_ground(disc((255, 255, 255)), 0), on_ground(disc((0, 0, 0)))
    assert [len(result.detections) for result in find(gallery, pictures)] == [1, 0, 0]
    assert gallery.notes == []


def test_a_plain_or_tiny_reference_is_named(badge):
    notes = dict(Gallery().extended([Reference("dot", disc((0, 0, 0))), Reference("speck", fit(badge, 9))]).notes)
    assert "plain disc" in notes["dot"] and "9 × 9 pixels" in notes["speck"]


def test_a_reference_that_misses_itself_is_named_and_the_note_is_saved(badge, example_gallery, tmp_path):
    (sound,), (other,) = Gallery().extended([Reference("badge", badge)]).entries, example_gallery.entries_of("tolmivo")
    blind = replace(other, brand="blind", appearance=sound.appearance)
    enroll(Gallery([sound, blind]), tmp_path / "logos.gallery")
    assert Gallery.load(tmp_path / "logos.gallery").notes == [("blind", f"reference 1: {NOT_FOUND}")]


def test_lettering_that_the_reader_cannot_read_is_no_misspelling(examples, example_gallery):
    (entry,) = example_gallery.entries_of("zumbrik")
    illegible = replace(entry, brand="zumbrak", appearance=replace(entry.appearance, inscriptions=()))
    (result,) = find(Gallery([illegible]), on_ground(fit(read_artwork(examples / "logos/zumbrik.svg"), 240)))
    assert [hit.brand for hit in result.detections] == ["zumbrak"]


def test_the_symbol_and_the_name_are_each_found_alone(example_gallery, examples):
    (entry,) = example_gallery.entries_of("tolmivo")
    assert set(entry.appearance.forms) == set(Form)
    mark = Mark.from_rgba(read_artwork(examples / "logos/tolmivo.png"))
    parts = [on_ground(fit(mark.piece(box).rgba, 150)) for box in mark.parts]
    assert [[hit.brand for hit in one.detections] for one in find(example_gallery, parts)] == [["tolmivo"]] * 2


def test_a_short_unclear_reading_is_no_name():
    def parts(text, clarity):
        return list(find_parts((Inscription(text, clarity, 1, (0.1, 0.3, 0.7, 0.7)),), None))

    assert parts("mio", 0.4) == []
    assert parts("mio", 0.9) == parts("miola", 0.4) == [Form.NAME]
