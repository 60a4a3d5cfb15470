import json
from types import MappingProxyType

import cv2
import numpy as np
import pytest
import timm
import torch
from safetensors.torch import save_file

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.evaluation.generation import Judge, closest_logos
from logoscope.generator.card import detector_digest
from logoscope.generator.sampling import GeneratedLogo, LogoGenerator
from logoscope.metrics import generation_features
from logoscope.metrics.generation import NEAR_COPY
from logoscope.metrics.generation_features import INCEPTION, FeatureNetworks, standard_inception
from logoscope.training.loop import make_accelerator


class Thumbnails(torch.nn.Module):
    """Stands in for both pretrained networks."""

    pretrained_cfg = MappingProxyType({"mean": (0.485, 0.456, 0.406), "std": (0.229, 0.224, 0.225)})

    def __init__(self, *_, **__):
        super().__init__()
        self.fc = torch.nn.Linear(48, 5)

    def forward(self, pictures):
        return torch.nn.functional.adaptive_avg_pool2d(pictures, 4).flatten(1)

    def forward_features(self, pictures):
        return self(pictures)[:, :, None, None]


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr(generation_features, "timm_model", Thumbnails)


def test_a_copy_is_found_in_other_colours_and_proportions(logos, draw_word):
    copy = cv2.resize(draw_word("doomed", (255, 200, 0)), (200, 160))
    pictures = {"other": draw_word("ZENITH"), "copy": copy, "blank": np.zeros_like(copy)}
    matches = closest_logos(
        [GeneratedLogo(name, pixels, pixels, (0, 0, 0)) for name, pixels in pictures.items()], logos
    )
    assert (matches[0].sample.name, matches[0].logo.name) == ("copy", "3.png")
    assert [match.likeness >= NEAR_COPY for match in matches] == [True, False, False]


def test_the_command_writes_the_scores_once(cli, logo_folder, tmp_path, offline):
    command = ("gan", "eval", logo_folder, "--count", 10, "--size", 64, "--out", tmp_path)
    assert cli(*command).code == 0
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert (scores["samples"], scores["real_logos"], scores["near_copies"]) == (10, 6, 0)
    assert scores["fid"] > 1
    assert len((tmp_path / "nearest.csv").read_text().splitlines()) == 11
    assert "already" in cli(*command).err


def test_the_detector_of_the_loss_may_not_judge(logos, detector_file, offline, monkeypatch):
    monkeypatch.setattr("logoscope.evaluation.generation.confidences_of", lambda _: None)
    generator = LogoGenerator()
    generator.card.loss_detectors = (detector_digest(detector_file),)
    with pytest.raises(LogoscopeError, match="another detector"):
        Judge(logos, FeatureNetworks(make_accelerator()), detector_file.parent).score(generator)


def test_the_standard_inception_pools_as_in_2015(tmp_path):
    path = tmp_path / "fid.safetensors"
    save_file(timm.create_model(INCEPTION, num_classes=1008).state_dict(), path)
    network, pooled = standard_inception(path).eval(), []
    for block, channels in ((network.Mixed_5b, 192), (network.Mixed_7c, 2048)):
        block.branch_pool.register_forward_hook(lambda _, inputs, __: pooled.append(inputs[0][0, 0].tolist()))
        block(torch.tensor([[0.0, 4.0]]).expand(1, channels, 1, 2))
    assert pooled == [[[2, 2]], [[4, 4]]]
    path.write_bytes(b"a pickle")
    with pytest.raises(UnreadableFileError, match="safetensors"):
        standard_inception(path)
