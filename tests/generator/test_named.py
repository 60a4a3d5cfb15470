import io
import json
import subprocess
import sys
import unicodedata

import cv2
import numpy as np
import pytest
import resvg_py
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from logoscope.core.errors import LogoscopeError
from logoscope.generator.card import Look
from logoscope.generator.named import emblems
from logoscope.generator.named.design import Design
from logoscope.generator.named.faces import FACES, FOLDER, GOTHIC, PLAIN, glyph, letters_of
from logoscope.generator.named.fields import AREA, Drawing, Field, drawn_field, worn
from logoscope.generator.named.layout import lay_out
from logoscope.generator.named.names import LETTERS, MAX_LINE, name_lines
from logoscope.generator.named.ornaments import Kind, Ornament
from logoscope.generator.named.outlines import Outline
from logoscope.generator.named.sampling import NamedGenerator
from logoscope.generator.named.traits import COUNT, LOWEST, Dice, Traits
from logoscope.generator.named.trims import Trim, second_colour
from logoscope.generator.sampling import painted
from logoscope.recognition.describe.reader import Reader
from logoscope.runtime.session import SHIPPED, Session

DICE = Dice(np.random.default_rng(0).standard_normal(Dice.SIZE))


def ink(logo):
    return logo.rgba[..., 3] > 127


def outline_of(field):
    return Outline.of_layers([field.distances], field.zoom)[0]


def overlap(first, second):
    return (first & second).sum() / (first | second).sum()


def hull(mask):
    return (
        cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), 1) > 0
    )


def reading(logo):
    left, top, width, height = cv2.boundingRect(logo.rgba[..., 3])
    line = np.array([[left, top + height / 2, left + width, top + height / 2, height * 0.85]])
    return [one.text for one in Reader(Session(SHIPPED / "reader.onnx")).read(logo.pixels, line)]


@pytest.mark.parametrize(
    ("typed", "lines"),
    [
        ("  Ashen \t Tide ", ("Ashen Tide",)),
        ("Ashen / Tide", ("Ashen", "Tide")),
        ("Ashen\r\nTide\n", ("Ashen", "Tide")),
        (r"Ashen\nTide", ("Ashen", "Tide")),
        (unicodedata.normalize("NFD", "Mötley Đêm"), ("Mötley Đêm",)),
        ("Hell’s\u00a0Bells–2", ("Hell's Bells-2",)),
    ],
)
def test_names_are_taken_as_people_type_them(typed, lines):
    assert name_lines(typed) == lines


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("Ария", "cyrillic capital letter a"),
        ("Tide 🌊", "water wave"),
        ("a\0", "unnamed"),
        (" ", "needs a letter"),
        ("Ash/...", "needs a letter"),
        ("a/b/c", "one or two lines"),
        ("a" * (MAX_LINE + 1), "up to 32"),
    ],
)
def test_other_text_is_refused_with_its_cause(typed, cause):
    with pytest.raises(LogoscopeError, match=cause):
        name_lines(typed)


def test_every_font_has_its_licence_and_some_have_every_letter():
    notices = (FOLDER / "OFL.txt").read_text("utf-8")
    assert sorted(path.stem for path in FOLDER.glob("*.woff")) == sorted(FACES)
    assert all(f"{face}.woff" in notices for face in FACES)
    assert all(any(letters_of(face) >= LETTERS for face in kind) for kind in (GOTHIC, PLAIN))


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.data(), st.sampled_from(FACES), st.lists(st.floats(-1, 1), min_size=COUNT, max_size=COUNT))
def test_any_name_in_any_traits_keeps_its_letters_in_order_and_on_the_field(data, face, values):
    line = st.text(sorted(letters_of(face)), max_size=10).map(lambda text: text + "x")
    lines = name_lines("/".join(data.draw(st.lists(line, min_size=1, max_size=2))))
    traits = Traits(*np.maximum(values, LOWEST).tolist())
    letters = lay_out(lines, face, traits, DICE).letters
    typed = "".join(lines).replace(" ", "")
    assert all(one.source in (own, own.upper(), own.lower()) for one, own in zip(letters, typed, strict=True))
    for row in (0, 1):
        middles = [one.outline()[:, 0].mean() for one in letters if one.line == row and one.source.isalnum()]
        assert middles == sorted(middles)
    distances = drawn_field(lines, face, traits, DICE, 0).distances
    assert np.isfinite(distances).all() and distances.max() > 0
    assert max(distances[[0, -1]].max(), distances[:, [0, -1]].max()) < 0


def test_accents_are_drawn_and_two_lines_are_stacked():
    assert len(glyph("textura", "ö").contours) == len(glyph("textura", "o").contours) + 2
    for number in range(3):
        plain, accented = (NamedGenerator(name, size=128).sample(number) for name in ("Dem Den", "Đêm Đẹn"))
        assert set("Đêẹ") <= letters_of(accented.face)
        assert overlap(ink(plain), ink(accented)) < 0.95
    first, second = lay_out(("Ag", "Th"), "grotesque", Traits(), DICE).letters[1:3]
    assert first.offset[1] > second.offset[1] + 1


def test_samples_variations_and_steps_spell_the_name():
    generator = NamedGenerator("Morbuna", size=256, wildness=0.1, ornament=False)
    logos = [*generator.samples(6), *generator.variations(0, 3), *generator.interpolation(1, 2, 3)]
    assert sum("morbuna" in reading(logo) for logo in logos) >= 9


def test_a_number_is_one_logo_and_its_relatives_are_near_it():
    generator = NamedGenerator("Ashen Tide", size=96)
    first, second = generator.sample(3), generator.sample(4)
    assert first.png() == NamedGenerator("Ashen Tide", size=96).sample(3).png()
    start, _, end = generator.interpolation(3, 4, 3)
    assert min(overlap(ink(start), ink(first)), overlap(ink(end), ink(second))) > 0.98
    (same,), (near,) = (generator.variations(3, 1, strength) for strength in (0, 0.05))
    assert overlap(ink(same), ink(first)) > 0.98 > overlap(ink(near), ink(first)) > overlap(ink(second), ink(first))
    child, grandchild = generator.descendant(3, [0], 0.05), generator.descendant(3, [0, 5], 0.05)
    assert child.png() == near.png() != grandchild.png()
    assert (grandchild.name, grandchild.face) == ("logo-000003-like-000-like-005", first.face)


def test_wildness_adds_thorns():
    def thorniness(wildness):
        masks = [
            ink(logo) for logo in NamedGenerator("Morvath", size=256, wildness=wildness, ornament=False).samples(4)
        ]
        return np.mean([hull(mask).sum() / mask.sum() for mask in masks])

    assert thorniness(0) < thorniness(0.5) < thorniness(1)


def test_symmetry_mirrors_the_outline_but_not_the_letters():
    def mirrored(symmetry, part):
        masks = [
            part(ink(logo)) for logo in NamedGenerator("Skorpa", None, 256, 0.8, symmetry, ornament=False).samples(5)
        ]
        return np.mean([overlap(mask, mask[:, ::-1]) for mask in masks])

    assert mirrored(True, hull) > 0.95 > mirrored(False, hull)
    assert mirrored(True, np.asarray) < 0.6


@pytest.mark.parametrize("kind", Kind)
@settings(max_examples=4, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(["I", "Ox/Vex", "Quarry Saints of Old"]))
def test_an_ornament_leaves_the_letters_whole_and_stays_on_the_page(kind, seed, name):
    ornament, lines = Ornament(kind, Dice(np.random.default_rng(seed).standard_normal(Dice.SIZE))), name_lines(name)
    field = drawn_field(lines, "roman-black", Traits(), DICE, 300, ornament)
    drawing, inked = Drawing(lines, "roman-black", Traits(), DICE, ornament), field.distances > 0
    capital = np.clip(np.sqrt(AREA / np.prod(drawing.extent)), 30, 72) * field.zoom
    letters = drawing.mask(capital, *inked.shape[::-1])
    rim = cv2.dilate(letters, np.ones((5, 5))) > cv2.dilate(letters, np.ones((3, 3)))
    shown = inked ^ (kind is Kind.PLATE)
    assert shown[cv2.erode(letters, np.ones((3, 3))) > 0].all() and not shown[rim].any()
    assert inked[letters == 0].sum() > 50 and not (inked[[0, -1]].any() or inked[:, [0, -1]].any())


def test_a_variation_keeps_the_ornament_and_a_plain_style_has_none():
    generator, rng = NamedGenerator("Skorpa"), np.random.default_rng(0)
    designs = [generator._after(muse, rng) for muse in generator._muses]
    assert 0.2 < np.mean([design.ornament() is not None for design in designs]) < 0.7
    assert all(generator._varied(design, 0.6, rng).ornament() == design.ornament() for design in designs)
    assert not any(design._replace(flourish=0).ornament() or design.ornament(False) for design in designs)


def test_samples_lean_towards_a_logo(tmp_path):
    def leaning(face, traits, colours):
        mask = outline_of(drawn_field(("Velquo",), face, traits, DICE, 600)).mask(400)
        (tmp_path / "style.png").write_bytes(painted("", mask, Look(1, *colours)).png())
        return list(NamedGenerator("Hunter", size=128, style=tmp_path / "style.png").samples(4))

    heavy = leaning("grotesque-black", Traits(), ((200, 0, 0), (255, 255, 255)))
    thorny = leaning("roman", Traits(fangs=0.8, wings=0.8, barbs=0.6, capitals=1), ((255, 255, 255), (0, 0, 0)))
    assert {(tuple(logo.rgba[0, 0, :3]), logo.ground) for logo in heavy} == {((200, 0, 0), (255, 255, 255))}
    solidity = [np.mean([ink(logo).sum() / hull(ink(logo)).sum() for logo in logos]) for logos in (heavy, thorny)]
    assert solidity[0] > 1.5 * solidity[1]


def test_the_svg_is_one_path_that_draws_the_png():
    logo = NamedGenerator("Ashen Tide", ornament=False).sample(1)
    assert logo.pixels.shape == (1024, 1024, 3)
    assert (logo.svg(True).count("<path"), "<rect" in logo.svg(True), "<rect" in logo.svg()) == (1, False, True)
    drawn = np.asarray(Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(logo.svg(True))))))
    assert overlap(drawn[..., 3] > 127, ink(logo)) > 0.96


@pytest.mark.parametrize("trim", Trim)
def test_a_second_colour_is_the_same_in_png_and_svg(trim, monkeypatch):
    monkeypatch.setattr(Design, "trim", lambda *_: trim)
    logo = NamedGenerator("Ashen Tide", size=512, ornament=True).sample(0)
    drawn = np.asarray(Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(logo.svg())))).convert("RGB"))
    assert logo.svg().count("<path") == 2 and len({logo.ink, logo.trim[1], logo.ground}) == 3
    assert np.abs(drawn.astype(int) - logo.pixels).mean() < 1.5
    for colour in (logo.ink, logo.trim[1]):
        assert (logo.rgba == (*colour, 255)).all(axis=2).sum() > 200


def test_a_second_colour_is_one_of_the_styles_that_stands_out():
    look = Look(1, (255, 255, 255), (0, 0, 0))
    assert second_colour(look, [(250, 250, 240), (200, 0, 0), (40, 40, 40)], DICE) == (200, 0, 0)
    assert second_colour(look, [(250, 250, 240), (40, 40, 40)], DICE) is None
    assert not any(logo.trim for logo in NamedGenerator("Ox", size=64, ornament=False).samples(8))


@pytest.mark.parametrize("emblem", emblems.ALL)
def test_an_emblem_fills_about_the_unit_circle(emblem):
    points = np.concatenate([stroke.points for stroke in emblem(DICE) if stroke.inked])
    assert np.abs(points).max() < 1.6 and np.ptp(points, axis=0).min() > 1


def test_sampling_wears_a_field_as_training_does():
    import torch

    from logoscope.generator.named import network

    field = drawn_field(("Tide",), "serif-black", Traits(), DICE, 800)
    cells = field.cells()
    push = np.ones((2, len(cells) // 2, cells.shape[1] // 2), np.float32) * np.float32([[[2]], [[-1]]])
    growth = np.full_like(cells, 0.5)
    trained = network.worn(*(torch.from_numpy(part)[None] for part in (cells[None], push, growth[None])))
    assert np.abs(trained[0, 0].numpy() - worn(field, push, growth).cells())[3:-3, 3:-3].max() < 0.01


def test_specks_are_dropped_from_an_outline():
    distances = np.full((80, 80), -1, np.float32)
    distances[20:60, 20:60], distances[5, 5], distances[40, 40] = 1, 1, -1
    assert len(outline_of(Field(distances, 4)).lines) == 1


def test_the_command_writes_png_and_svg_without_pytorch(tmp_path):
    program = "import sys; sys.modules['torch'] = None; from logoscope.cli.main import main; main()"
    options = ["--text", "Ærø 7", "--count", "2", "--size", "64", "--wildness", "0.8", "--symmetry", "--out", tmp_path]
    subprocess.run([sys.executable, "-c", program, "gan", "sample", *options], check=True)
    assert sorted(path.name for path in tmp_path.glob("logo-*")) == [
        f"logo-00000{number}.{kind}" for number in (0, 1) for kind in ("png", "svg")
    ]
    assert (tmp_path / "logo-000001.png").read_bytes() == NamedGenerator("Ærø 7", None, 64, 0.8, True).sample(1).png()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--wildness", 0], "give --text"),
        (["--text", ""], "needs a letter"),
        (["--text", "Ash", "--wildness", "nan"], "between 0 and 1"),
        (["--text", "Ash", "--truncation", 0.5], "--wildness"),
        (["--text", "Ash", "--style", "missing.png"], "missing.png"),
        (["--text", "Ash", "--model", "."], "no style for named logos"),
    ],
)
def test_the_command_explains_what_cannot_work(cli, tmp_path, options, cause):
    outcome = cli("gan", "sample", "--out", tmp_path / "out", *options)
    assert (outcome.code, cause in " ".join(outcome.err.split())) == (2, True)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(("key", "value"), [("faces", {"../other": 1}), ("traits", [9] * COUNT), ("texture", [0])])
def test_a_damaged_style_is_refused(tmp_path, key, value):
    card = json.loads((SHIPPED / "named/style.json").read_text())
    card["muses"][0][key] = value
    (tmp_path / "named").mkdir()
    (tmp_path / "named/style.json").write_text(json.dumps(card))
    with pytest.raises(LogoscopeError, match="damaged"):
        NamedGenerator("Ash", tmp_path)
