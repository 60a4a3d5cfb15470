import json
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.generator.card import CARD, ONNX, TRAINABLE
from logoscope.generator.sampling import LogoGenerator, best_of
from logoscope.generator.tracing import trace
from logoscope.media.artwork.svg import Svg
from logoscope.runtime.session import SHIPPED


@pytest.fixture(scope="module")
def generator():
    return LogoGenerator(size=128)


def gap(first, second):
    return np.abs(first.rgba[..., 3].astype(int) - second.rgba[..., 3]).mean()


def names(folder):
    return sorted(path.name for path in folder.glob("[!.]*"))


def test_the_shipped_files_stay_under_15_mb():
    assert sum((SHIPPED / name).stat().st_size for name in (CARD, ONNX, TRAINABLE)) < 15e6


def test_a_number_always_gives_the_same_logo_and_seeds_share_none(generator):
    first, second = list(generator.samples(6)), list(generator.samples(6, seed=1))
    assert np.array_equal(second[2].pixels, generator.sample(1_000_002).pixels)
    assert len({sample.pixels.tobytes() for sample in first + second}) == 12


def test_the_transparent_logo_on_its_ground_is_the_picture(generator):
    sample = generator.sample(3)
    ground = Image.new("RGBA", (128, 128), sample.ground)
    shown = np.asarray(Image.alpha_composite(ground, Image.fromarray(sample.rgba)))[..., :3]
    assert np.abs(shown.astype(int) - sample.pixels).max() <= 1
    assert (sample.rgba[0, 0, 3], sample.rgba[..., 3].max()) == (0, 255)


def test_variations_stray_further_with_strength(generator):
    original = generator.sample(5)
    gaps = [np.mean([gap(original, own) for own in generator.variations(5, 4, strength)]) for strength in (0, 0.1, 1)]
    assert gaps[0] < 0.01 < gaps[1] < gaps[2]


def test_an_interpolation_runs_from_one_sample_to_the_other(generator):
    steps = list(generator.interpolation(1, 2, 12))
    assert gap(steps[0], generator.sample(1)) < 0.05 > gap(steps[-1], generator.sample(2))
    assert gap(steps[0], steps[1]) < gap(steps[0], steps[-1])
    assert gap(*generator.interpolation(1, 1, 2)) == 0


def test_best_of_keeps_the_surest_first(generator):
    samples = list(generator.samples(6))
    best = best_of(samples, 2, lambda pixels: np.array([0, pixels.mean()]))
    assert [sample.pixels.mean() for sample in best] == sorted(sample.pixels.mean() for sample in samples)[:-3:-1]


def test_a_tracing_draws_the_same_shapes_holes_and_colours(draw_word):
    rgba = np.vstack([draw_word("Gl0om", ink, None) for ink in ((200, 0, 0), (0, 0, 200))])
    drawn = Svg(trace(rgba).encode()).draw(len(rgba))
    ours, theirs = rgba[..., 3] > 127, drawn[..., 3] > 127
    assert (ours & theirs).sum() / (ours | theirs).sum() > 0.92
    assert np.abs(drawn[ours & theirs][:, :3].astype(int) - rgba[ours & theirs][:, :3]).mean() < 3
    assert "<path" not in trace(np.zeros((16, 16, 4), np.uint8))


@pytest.mark.parametrize(
    "call",
    [
        lambda generator: generator.sample(-1),
        lambda generator: generator.samples(0),
        lambda generator: generator.variations(0, 2, float("nan")),
        lambda generator: generator.interpolation(0, 1, 1),
        lambda _: LogoGenerator(size=100_000),
    ],
)
def test_numbers_out_of_range_are_refused(generator, call):
    with pytest.raises(LogoscopeError, match="must lie between"):
        call(generator)


@pytest.mark.parametrize(("card", "cause"), [(None, "has no"), ({"version": 99}, "newer"), ({"size": 1}, "damaged")])
def test_a_wrong_model_folder_is_explained(tmp_path, card, cause):
    if card:
        (tmp_path / CARD).write_text(json.dumps(card))
    with pytest.raises(UnreadableFileError, match=cause):
        LogoGenerator(tmp_path)


def test_the_command_needs_no_pytorch(tmp_path):
    script = "import sys; sys.modules['torch'] = None; from logoscope.cli.main import main; main(sys.argv[1:])"
    arguments = ["gan", "sample", "--count", "2", "--best-of", "3", "--svg", "--transparent", "--out", tmp_path]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    assert [Image.open(path).mode for path in tmp_path.glob("*.png")] == ["RGBA"] * 2
    assert len(list(tmp_path.glob("*.svg"))) == 2


def test_the_command_names_files_by_what_they_show(cli, tmp_path):
    for choice in (["--number", 7], ["--like", 7, "--count", 1], ["--between", 7, 8, "--count", 2]):
        assert cli("gan", "sample", "--out", tmp_path, *choice).code == 0
    endings = ("-like-000", "-to-000008-000", "-to-000008-001", "")
    assert names(tmp_path) == [f"logo-000007{ending}.png" for ending in endings]
    assert "exclude each other" in cli("gan", "sample", "--out", tmp_path, "--like", 1, "--number", 2).err


def test_the_command_never_replaces_another_picture(cli, tmp_path):
    command = ("gan", "sample", "--count", 1, "--out", tmp_path)
    assert cli(*command).code == cli(*command).code == 0
    before = (tmp_path / "logo-000000.png").read_bytes()
    refused = cli(*command, "--size", 64)
    assert (refused.code, (tmp_path / "logo-000000.png").read_bytes()) == (2, before)
    assert "exists already" in refused.err
