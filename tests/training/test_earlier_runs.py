"""A detector and a generator that 0.2.0 trained; and training folders, for which they serve as quick examples."""

import json
import tarfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from logoscope import find
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.learnt import read_learnt
from logoscope.datasets.read import read_labels
from logoscope.detector.network import Detector
from logoscope.evaluation.evaluate import evaluate
from logoscope.generator.config import GanConfig
from logoscope.generator.logos import read_logos
from logoscope.generator.sampling import LogoGenerator
from logoscope.media.discovery import photo_files
from logoscope.media.photos import read_photo
from logoscope.search.trained import TrainedSpotter
from logoscope.training.detector import train_on_labels
from logoscope.training.detector.export import export_detector
from logoscope.training.detector.presets import LITE
from logoscope.training.detector.weights import TrainedDetector
from logoscope.training.generator import train_generator
from logoscope.training.loop import Budget


@pytest.fixture
def old(tmp_path):
    with tarfile.open(Path(__file__).parent.parent / "version1/training/runs.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


@pytest.fixture
def expected(old):
    return json.loads((old / "expected.json").read_text())


@pytest.fixture
def preset(old):
    model = TrainedDetector.load(old / "detector")
    changes = {"config": model.network.config, "framing": model.framing, "mosaics": False, "batch_size": 2}
    return replace(LITE, start=old / "start.safetensors", **changes)


@torch.no_grad()
def level(network, old):
    return network.levels(torch.tensor(read_photo(old / "photos/1.png").pixels[None]))[0].flatten()[::16].tolist()


def test_a_detector_gives_its_results(old, expected):
    network = TrainedDetector.load(old / "detector").network
    assert level(network, old) == pytest.approx(expected["level"], rel=1e-3, abs=1e-5)
    found = TrainedSpotter(old / "detector/model.onnx").spot(read_photo(old / "photos/1.png"))
    assert max(one.score for one in found) == pytest.approx(expected["score"], abs=2e-3)


def test_a_new_backbone_has_timms_statistics_and_keeps_them(old, expected):
    earlier = TrainedDetector.load(old / "detector")
    network = Detector(earlier.network.config, ["word"]).eval()
    own = {name: value.clone() for name, value in network.state_dict().items() if name.endswith((".mean", ".std"))}
    assert [value.tolist() for value in own.values()] == [[127.5] * 3] * 2
    network.load_state_dict(earlier.network.state_dict() | own)
    assert level(network, old) != pytest.approx(expected["level"], rel=1e-3, abs=1e-5)
    replace(earlier, network=network).save(old / "new.safetensors")
    assert level(TrainedDetector.load(old / "new.safetensors").network, old) == level(network, old)


def test_a_detectors_checkpoint_goes_on_and_has_its_folder_to_itself(old, preset):
    photos, out, refusals = read_labels(old / "photos"), old / "detector", []
    (left := out / ".0123456789ab.partial.safetensors").touch()

    def intrude(_):
        with ThreadPoolExecutor(1) as other:
            refusals.append(other.submit(train_on_labels, photos, out, Budget(3), preset).exception())
            refusals.append(other.submit(export_detector, out).exception())

    outcome = train_on_labels(photos, out, Budget(2), preset, report=intrude, export=False)
    assert outcome.status.step == 2 and not left.exists()
    assert [isinstance(one, LogoscopeError) and "another run is training" in str(one) for one in refusals] == [True] * 2
    assert outcome.model.network.first_stage.backbone.mean[0] == pytest.approx(0.485 * 255)
    assert len(read_learnt(out).sha256) == 4
    assert photo_files(out) == []


def test_a_model_knows_the_photos_of_its_start_and_a_run_those_of_its_model(old, preset):
    photos = read_labels(old / "photos")
    started = replace(preset, start=old / "detector")
    train_on_labels(photos.with_samples(photos.samples[:1]), old / "photos/new", Budget(1), started, export=False)
    assert read_learnt(old / "photos/new").sha256 == {sample.digest() for sample in photos.samples}
    assert len(read_labels(old / "photos").samples) == 4
    find(old / "detector", old / "photos", old / "run", min_score=0, pictures=False)
    assert evaluate(old / "run", photos).split == "train"


def test_a_generator_gives_its_samples_and_goes_on(old, expected):
    pixels = LogoGenerator(old / "generator").sample(3).pixels[::8, ::8]
    np.testing.assert_allclose(pixels.astype(int), expected["sample"], atol=2)
    logos, config = read_logos(old / "photos"), GanConfig(**expected["gan"])
    assert train_generator(logos, old / "generator", Budget(2), config).step == 2
    assert len((old / "generator/log.jsonl").read_text().splitlines()) == 2
