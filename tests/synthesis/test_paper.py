import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from logoscope.core.errors import LogoscopeError
from logoscope.synthesis.compose import open_preset
from logoscope.synthesis.paper import dominant_colours, paper_pose
from logoscope.synthesis.places import PlaceClassifier
from logoscope.synthesis.settings import SceneSettings

PLACES = ("dots", "stripes")


def photo(place, seed):
    rng, pixels = np.random.default_rng(seed), np.full((96, 96, 3), 235, np.uint8)
    for at in rng.integers(0, 96, (14, 2)).tolist():
        if place == "dots":
            cv2.circle(pixels, at, 5, (30, 140, 40), -1)
        else:
            cv2.line(pixels, (0, at[1]), (96, at[1]), (20, 20, 20), 2)
    return Image.fromarray(pixels)


def fill(folder, places, first_seed):
    folder.mkdir(parents=True)
    for seed, place in enumerate(places, first_seed):
        photo(place, seed).save(folder / f"{place}-{seed}.png")


@pytest.fixture
def folders(tmp_path):
    for brand, place in zip(("abc", "XYZ"), PLACES, strict=True):
        fill(tmp_path / "places" / place, [place] * 5, 0)
        fill(tmp_path / "examples" / brand, [place] * 3, 10)
    fill(tmp_path / "unsorted", PLACES * 3, 20)
    return tmp_path


def test_dominant_colours_are_the_commonest_and_any_of_a_quarter():
    red, pink_red, blue, white = (220, 10, 10), (220, 10, 40), (0, 0, 200), (255, 255, 255)
    assert dominant_colours(np.uint8([red] * 3 + [pink_red] * 3 + [blue] * 3 + [white])) == {"red", "blue"}
    assert dominant_colours(np.uint8([(10, 0, 30), (128, 128, 128), white])) == {"black", "grey", "white"}


def test_a_tenth_of_poses_are_turned_and_shear_is_small():
    rng = np.random.default_rng(0)
    poses = [paper_pose(rng) for _ in range(2000)]
    assert np.mean([pose.turn != 0 for pose in poses]) == pytest.approx(0.1, abs=0.02)
    assert all(0 <= pose.shear <= 0.2 for pose in poses)


def test_a_red_logo_goes_only_where_the_ground_is_not_red(logos, tmp_path):
    ground = np.full((400, 400, 3), 255, np.uint8)
    ground[:200] = (210, 10, 10)
    (folder := tmp_path / "half-red").mkdir()
    Image.fromarray(ground).save(folder / "0.png")
    preset, rng = open_preset(logos, folder, SceneSettings("random")), np.random.default_rng(0)

    def middles(label):
        return np.concatenate([preset.draw(rng, label=label).boxes[:, 1::2].mean(axis=1) for _ in range(25)])

    assert middles(0).min() > 170
    assert middles(1).min() < 120


def test_a_logo_of_every_backgrounds_colour_fits_nowhere(logos, tmp_path):
    (folder := tmp_path / "red").mkdir()
    Image.new("RGB", (320, 240), (210, 10, 10)).save(folder / "0.png")
    with pytest.raises(LogoscopeError, match=r"abc\.png fits nowhere"):
        open_preset(logos, folder, SceneSettings("random")).draw(np.random.default_rng(0), label=0)


def test_the_classifier_does_not_favour_a_place_with_more_photos():
    rng, centres = np.random.default_rng(0), np.eye(3, 8) * 3
    places, held_out = np.repeat([0, 1, 2], [200, 10, 10]), np.repeat([0, 1, 2], 30)
    classifier = PlaceClassifier.fit(centres[places] + rng.random((220, 8)), places)
    assert (classifier.scores(centres[held_out] + rng.random((90, 8))).argmax(axis=1) == held_out).all()


@pytest.mark.parametrize(("backgrounds", "each"), [("places", 5), ("unsorted", 3)])
def test_each_brand_gets_the_backgrounds_of_its_examples(logos, folders, backgrounds, each):
    (folders / "examples/abc/broken.jpg").write_bytes(b"no photo")
    settings = SceneSettings("paper", examples=folders / "examples", places=folders / "places")
    preset = open_preset(logos, folders / backgrounds, settings)
    for brand, place in zip(("abc", "xyz"), PLACES, strict=True):
        assert preset.contexts[brand].places == (place,)
        assert [path.name.split("-")[0] for path in preset.contexts[brand].backgrounds] == [place] * each
    assert [path.name for path in preset.backgrounds.unreadable] == ["broken.jpg"]
    green = [(preset.draw(np.random.default_rng(0), label=label).exposed == (30, 140, 40)).all(2) for label in (0, 1)]
    assert green[0].any() and not green[1].any()


def test_the_command_names_the_places_and_one_brand_needs_no_sub_folder(cli, logos, folders):
    options = ("--backgrounds", folders / "places", "--examples", folders / "examples/abc", "--count", 2)
    outcome = cli("synth", logos / "abc.png", "--preset", "paper", *options, "--out", folders / "out")
    assert outcome.code == 0 and "abc: 5 backgrounds of dots" in outcome.out


def test_what_the_paper_preset_lacks_is_named(logos, folders):
    with pytest.raises(LogoscopeError, match="--examples"):
        SceneSettings("paper")
    settings = SceneSettings("paper", examples=folders / "examples")
    with pytest.raises(LogoscopeError, match="--places"):
        open_preset(logos, folders / "unsorted", settings)
    shutil.rmtree(folders / "examples/XYZ")
    with pytest.raises(LogoscopeError, match="example photos for xyz"):
        open_preset(logos, folders / "places", settings)
