import json
import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from logoscope.core.boxes import iou, mask_box
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.read import read_labels
from logoscope.datasets.write import write_labels
from logoscope.detector.framing import Framing
from logoscope.generator.card import TRAINABLE, detector_digest
from logoscope.generator.config import PRESETS, STYLE_VARIANTS, customised
from logoscope.generator.named.sampling import NamedGenerator
from logoscope.generator.sampling import LogoGenerator
from logoscope.media.photos import read_photo
from logoscope.runtime.session import SHIPPED
from logoscope.training.checkpoint import load_tensors
from logoscope.training.detector.presets import LITE
from logoscope.training.generator import train_generator
from logoscope.training.generator.data import logo_batch
from logoscope.training.generator.labels import label_logos, plain_ground_labels
from logoscope.training.generator.objectives import Contest, variety
from logoscope.training.generator.weights import GanState
from logoscope.training.loop import LOG, Budget


def tiny(preset, **changes):
    config = customised(PRESETS[preset], 58 if preset == "dcgan" else 32, batch_size=4)
    return config.model_copy(update={"network": config.network.model_copy(update={"channels": 16}), **changes})


def test_both_of_the_papers_full_size_networks_learn_in_a_step(logos):
    config = PRESETS["paper"]
    state = GanState(config)
    networks = state.discriminator, state.generator
    for phase, network in zip(Contest(state.generator, state.discriminator, config).phases(), networks, strict=True):
        *_, last = network.parameters()
        before = last.clone()
        sum(phase.objective(logo_batch(logos[:2], config.network)).values()).backward()
        assert all(parameter.grad.any() for parameter in network.parameters())
        phase.optimizer.step()
        assert not torch.equal(before, last)


@pytest.mark.parametrize(("preset", "extra"), [("sagan", set()), ("stylegan2-attention", {"r1", "path"})])
def test_a_baseline_trains_and_samples(logos, tmp_path, preset, extra):
    status = train_generator(logos, tmp_path, Budget(1), tiny(preset))
    assert set(status.figures) == {"discriminator", "generator", *extra}
    full, truncated = (LogoGenerator(tmp_path, truncation=psi).sample(0) for psi in (1, 0.2))
    assert (full.pixels.shape, full.rgba.shape) == ((32, 32, 3), (32, 32, 4))
    assert not np.array_equal(full.pixels, truncated.pixels)


def test_ll_gan_records_its_detector_and_a_collapse_is_reported(logos, tmp_path, detector_file, monkeypatch):
    monkeypatch.setattr("logoscope.generator.dcgan.StackGenerator.forward", collapsed_forward)
    warnings, config = [], tiny("dcgan", style=STYLE_VARIANTS["full"])
    status = train_generator(logos, tmp_path, Budget(1), config, detector=detector_file, warn=warnings.append)
    assert set(status.figures) == {"discriminator", "generator", "style", "detection", "backbone"}
    assert LogoGenerator(tmp_path).card.loss_detectors == (detector_digest(detector_file.parent),)
    assert "collapsed" in warnings[0]


def collapsed_forward(self, latents, aspects, truncation=1.0):
    return self.layers(latents[:, :, None, None] * 0).float().tanh()


def test_variety_notices_a_few_repeated_pictures():
    real = torch.randn(8, 1, 16, 16)
    assert variety(real, real) == 1
    assert variety(real[:2].repeat(4, 1, 1, 1), real) < 0.01


def test_the_command_starts_from_the_shipped_weights_and_resumes(cli, logo_folder, tmp_path):
    folder, out = shutil.copytree(logo_folder, tmp_path / "logos"), tmp_path / "run"
    (folder / "broken.png").write_bytes(b"no picture")
    command = ("gan", "train", folder, "--out", out, "--batch-size", 2)
    first = cli(*command, "--steps", 1)
    assert first.code == 1
    assert "broken.png" in first.err
    (folder / "broken.png").unlink()
    assert cli(*command, "--steps", 2).code == 0
    assert [json.loads(line)["step"] for line in (out / LOG).read_text().splitlines()] == [1, 2]
    assert len(list((out / "sheets").iterdir())) == 2
    shipped, tuned = (load_tensors(run / TRAINABLE)[0]["generator.draw.weight"] for run in (SHIPPED, out))
    assert 0 < (shipped - tuned).abs().max() < 0.01
    sample = LogoGenerator(out).sample(0)
    assert (sample.ground, tuple(sample.rgba[0, 0, :3])) == ((255, 255, 255), (0, 90, 0))
    assert NamedGenerator("Ash", out, 64).sample(0).ground == (255, 255, 255)
    (folder / "0.png").unlink()
    assert "another set of logos" in cli(*command, "--steps", 3).err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--backbone-loss"], "need a --detector"),
        (["--batch-size", 1], "batch_size"),
        (["--learn", "named", "--preset", "sagan"], "for unnamed logos"),
        (["--preset", "sagan", "--start", SHIPPED], "other networks"),
    ],
)
def test_the_command_explains_options_that_cannot_work(cli, logo_folder, tmp_path, options, cause):
    outcome = cli("gan", "train", logo_folder, "--out", tmp_path, "--steps", 1, *options)
    assert (outcome.code, cause in outcome.err) == (2, True)


def test_neither_the_logos_nor_an_earlier_generator_are_written_over(cli, logo_folder, logos, tmp_path):
    assert "lies inside" in cli("gan", "train", logo_folder, "--out", logo_folder / "run").err
    (tmp_path / TRAINABLE).write_bytes(b"earlier")
    with pytest.raises(LogoscopeError, match="no checkpoint"):
        train_generator(logos, tmp_path, Budget(1), tiny("dcgan"))


def test_the_labelling_route_gives_each_picture_one_box(cli, logo_folder, tmp_path, monkeypatch):
    words = plain_ground_labels(logo_folder)
    for sample in words.samples:
        assert iou(sample.boxes, np.array([mask_box(read_photo(sample.path).pixels[..., 0] < 128)])) > 0.9
    preset = replace(LITE, framing=Framing(long_side=64), mosaics=False, batch_size=2)
    monkeypatch.setattr("logoscope.training.generator.labels.label_logos", partial(label_logos, preset=preset))
    write_labels(words, "voc", text := tmp_path / "text")
    outcome = cli("gan", "label", logo_folder, "--text", text, "--out", tmp_path, "--steps", 1, "--min-score", 0)
    assert (outcome.code, "Wrote 6 model-labelled boxes" in outcome.out) == (0, True)
    assert [len(sample.boxes) for sample in read_labels(tmp_path / "labels").samples] == [1] * 6
