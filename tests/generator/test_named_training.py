import json

import pytest
import torch

from logoscope.generator.named.card import StyleCard
from logoscope.generator.named.design import thorniness
from logoscope.generator.named.sampling import NamedGenerator
from logoscope.runtime.session import SHIPPED
from logoscope.training.checkpoint import load_tensors
from logoscope.training.generator import named
from logoscope.training.generator.named.objectives import gram_loss, skeleton_loss


@pytest.fixture(autouse=True)
def small_sheets(monkeypatch):
    monkeypatch.setattr(named, "_SHEET_NAMES", ("Ash",))


def test_the_skeleton_loss_minds_broken_strokes_and_filled_gaps_but_not_weight():
    stripes = (2.5 - (torch.arange(41.0) % 10 - 5).abs()).expand(1, 1, 20, 41)
    assert skeleton_loss(stripes, stripes + 1) == skeleton_loss(stripes, stripes - 1) == 0
    assert min(skeleton_loss(stripes, stripes + 3), skeleton_loss(stripes, stripes - 3)) > 0.3


def test_the_gram_loss_ignores_where_a_feature_is():
    maps = torch.randn(2, 4, 6, 6, generator=torch.Generator().manual_seed(0))
    assert gram_loss(maps, maps.roll(2, 3)) < 1e-9 < 0.1 < gram_loss(maps, maps * 0.5)


def test_a_style_is_learnt_from_pictures_alone_and_goes_on_from_the_shipped_weights(cli, logo_folder, tmp_path):
    command = ("gan", "train", logo_folder, "--out", tmp_path, "--batch-size", 2)
    assert cli(*command, "--steps", 1, "--learn", "named").code == 0
    assert cli(*command, "--steps", 2).code == 0
    assert [json.loads(line)["step"] for line in (tmp_path / "named/log.jsonl").read_text().splitlines()] == [1, 2]
    shipped, tuned = (load_tensors(run / "named/wear.safetensors")[0] for run in (SHIPPED, tmp_path))
    assert 0 < (shipped["wear.change.weight"] - tuned["wear.change.weight"]).abs().max() < 0.01
    logo = NamedGenerator("Ashen Tide", tmp_path, 64).sample(0)
    assert (logo.ground, tuple(logo.rgba[0, 0, :3])) == ((255, 255, 255), (0, 90, 0))
    own, metal = (thorniness(StyleCard.of_generator(run).muses) for run in (tmp_path, SHIPPED))
    assert own < 0.3 < 0.6 < metal
    assert "--text" in cli("gan", "sample", "--model", tmp_path, "--out", tmp_path / "samples").err


def test_a_run_without_a_named_style_goes_on_without_one(cli, logo_folder, tmp_path):
    command = ("gan", "train", logo_folder, "--out", tmp_path, "--batch-size", 2, "--steps", 1)
    assert cli(*command, "--learn", "unnamed").code == cli(*command).code == 0
    assert not (tmp_path / "named").exists()
