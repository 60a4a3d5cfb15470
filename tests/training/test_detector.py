"""The whole detector: learning, resuming, exporting and searching, on a few tiny pictures."""

import json
import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw

from logoscope.core.boxes import as_boxes
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.learnt import read_learnt
from logoscope.datasets.read import read_labels
from logoscope.datasets.write import write_labels
from logoscope.detector.config import LITE as LITE_CONFIG
from logoscope.detector.first_stage import FirstStage
from logoscope.detector.framing import Framing
from logoscope.detector.network import Detector
from logoscope.media.photos import read_photo
from logoscope.metrics.detection import score_detections
from logoscope.search.trained import TrainedSpotter, is_trained_model
from logoscope.training.checkpoint import load_tensors
from logoscope.training.detector import Stage, train_detector, train_on_labels
from logoscope.training.detector.data import PhotoSource
from logoscope.training.detector.export import export_detector
from logoscope.training.detector.presets import ABLATION, LITE, PAPER, customised
from logoscope.training.detector.validation import BestKeeper, detect_all
from logoscope.training.detector.weights import TrainedDetector, save_first_stage, start_from
from logoscope.training.loop import Budget, Status, make_accelerator

FRAMING = Framing(long_side=64)
SMALL = {"backbone": "test_resnet", "channels": 16, "roi_widths": (32,), "proposals": 16, "roi_samples": 16}
TINY = replace(
    customised(LITE, **SMALL, frozen_stages=0), start="random", framing=FRAMING, mosaics=False, batch_size=4, rate=4e-3
)
TINY_PAPER = replace(customised(PAPER, **SMALL, roi_size=3), start="random", framing=FRAMING)


@pytest.fixture(scope="module")
def labelled(tmp_path_factory):
    """Red discs and blue bars, and a photo of nothing."""
    folder, rng, samples = tmp_path_factory.mktemp("photos"), np.random.default_rng(0), []
    for index in range(5):
        picture = Image.fromarray(rng.integers(90, 140, (96, 128, 3), np.uint8))
        left, top, labels = 10 + 12 * index, 8 + 9 * index, np.array([index % 2][: index < 4], np.intp)
        box = (left, top, left + 64, top + 32) if index % 2 else (left, top, left + 48, top + 48)
        for label in labels:
            (ImageDraw.Draw(picture).ellipse, ImageDraw.Draw(picture).rectangle)[label](box, ("red", "blue")[label])
        picture.save(path := folder / f"{index}.png")
        samples.append(Sample(path, 128, 96, as_boxes([box] * len(labels)), labels, labels < 0))
    return LabelledSet(("disc", "bar"), tuple(samples))


@pytest.fixture(scope="module")
def trained(labelled, tmp_path_factory):
    out = tmp_path_factory.mktemp("model")
    train_on_labels(labelled, out, Budget(300), TINY)
    return out


def map50(spot, labelled):
    return score_detections(labelled, [spot(read_photo(sample.path)) for sample in labelled.samples]).map50


def test_it_overfits_and_every_export_finds_the_same(trained, labelled):
    assert map50(TrainedDetector.load(trained).spot, labelled) > 0.95
    for path in (trained / "model.onnx", trained / "model.int8.onnx"):
        assert is_trained_model(path) and map50(TrainedSpotter(path).spot, labelled) > 0.95
    assert read_learnt(trained).sha256 == {sample.digest() for sample in labelled.samples}
    assert Image.open(trained / "curves.png").width > 300


@pytest.mark.parametrize("row", ["plain", "ciou"])
def test_sampled_matching_overfits_too(labelled, tmp_path, row):
    preset = customised(TINY, **ABLATION[row])
    assert map50(train_on_labels(labelled, tmp_path, Budget(140), preset, export=False).model.spot, labelled) > 0.9


def test_the_paper_preset_trains_its_epochs_and_exports_for_any_size(labelled, tmp_path):
    outcome = train_on_labels(labelled, tmp_path, preset=replace(TINY_PAPER, epochs=2))
    assert outcome.status.step == 6
    assert set(outcome.status.figures) == {"location", "shape", "proposal_score", "proposal_box", "brand", "box"}
    pictures = np.random.default_rng(0).integers(0, 255, (1, 160, 96, 3), np.uint8)
    ours, theirs = TrainedSpotter(tmp_path / "model.onnx")._session.run(pictures), outcome.model.run(pictures)
    assert [output.shape for output in ours] == [output.shape for output in theirs]
    assert np.sort(ours[1], axis=None) == pytest.approx(np.sort(theirs[1], axis=None), abs=1e-3)


def test_gradients_reach_the_pictures_through_a_frozen_detector(trained):
    network, pictures = TrainedDetector.load(trained).network, torch.rand(1, 64, 64, 3).mul(255).requires_grad_()
    network.requires_grad_(False).roi_features(
        network.levels(pictures), [torch.tensor([[8.0, 8, 40, 40]])]
    ).sum().backward()
    assert pictures.grad.abs().sum() > 0


def test_lite_starts_from_a_finder_and_new_brands_get_a_new_classifier(trained, tmp_path):
    save_first_stage(finder := FirstStage(TINY.config), tmp_path / "finder.safetensors")
    start_from(network := Detector(TINY.config, ("x", "y")), tmp_path / "finder.safetensors")
    torch.testing.assert_close(network.first_stage.state_dict(), finder.state_dict(), atol=2e-3, rtol=0)
    start_from(network, trained)
    old = TrainedDetector.load(trained).network.roi_head
    assert network.roi_head.regress.weight.equal(old.regress.weight)
    assert not network.roi_head.classify.weight.equal(old.classify.weight)
    with pytest.raises(LogoscopeError, match="backbone resnet18"):
        start_from(Detector(LITE_CONFIG, ("x",)), trained)


def test_stages_follow_one_another_also_after_a_resume(labelled, tmp_path):
    drawn = []

    class Watched(PhotoSource):
        def draw(self, rng):
            drawn.append(stages[1].source is self)
            return super().draw(rng)

    def interrupt(status):
        if status.step == 5:
            raise KeyboardInterrupt

    stages, preset = [Stage(Watched(labelled, FRAMING), share) for share in (1, 2)], replace(TINY, batch_size=1)
    train_detector(stages, FRAMING, tmp_path, Budget(3), preset, export=False)
    assert drawn[:3] == [False, True, True]
    drawn.clear()
    with pytest.raises(KeyboardInterrupt):
        train_detector(stages, FRAMING, tmp_path, Budget(6), preset, report=interrupt)
    assert drawn[:2] == [True, True]


def test_each_stage_has_the_whole_rate_schedule(labelled, tmp_path, monkeypatch):
    shares = []
    monkeypatch.setattr("logoscope.training.detector.warm_hold_decay", lambda share: shares.append(share) or 1)
    stages = [Stage(PhotoSource(labelled, FRAMING), share) for share in (1, 3)]
    train_detector(stages, FRAMING, tmp_path, Budget(8), TINY, export=False)
    assert shares[::2] == pytest.approx([0, 0.5, *np.arange(6) / 6])  # once for each of AdamW's two groups


def test_a_worse_model_never_replaces_a_better_one(trained, labelled, tmp_path):
    good, bad = TrainedDetector.load(trained), TrainedDetector(Detector(TINY.config, labelled.brands).eval(), FRAMING)
    (tmp_path / "model.onnx").write_text("stale")
    for model in (bad, good, bad):
        BestKeeper(model, labelled, tmp_path, make_accelerator()).consider(Status(1, 1, 1))
    kept = TrainedDetector.load(tmp_path)
    assert kept.scores["mAP50"] > 0.95 and detect_all(kept, labelled) == detect_all(good, labelled)
    with pytest.raises(LogoscopeError, match="logoscope export"):
        TrainedSpotter(tmp_path)


def test_divergence_stops_clearly_and_keeps_the_model(trained, labelled, tmp_path):
    out = shutil.copytree(trained, tmp_path / "model")
    with pytest.raises(LogoscopeError, match=r"not finite at step 30\d"):
        train_on_labels(labelled, out, Budget(460), replace(TINY, rate=1e30))
    for name in ("model.safetensors", "checkpoint.safetensors", "model.onnx"):
        assert (out / name).read_bytes() == (trained / name).read_bytes()


def test_another_run_or_a_users_file_is_never_overwritten(trained, labelled, tmp_path):
    with pytest.raises(LogoscopeError, match="another training set"):
        train_on_labels(labelled.with_samples(labelled.samples[:3]), trained, Budget(200), TINY)
    (tmp_path / "model.onnx").write_text("mine")
    with pytest.raises(LogoscopeError, match="no checkpoint"):
        train_on_labels(labelled, tmp_path, Budget(1), TINY)
    with pytest.raises(LogoscopeError, match="already holds"):
        export_detector(trained, tmp_path)
    assert (tmp_path / "model.onnx").read_text() == "mine"


def test_a_newer_card_is_refused(tmp_path):
    (tmp_path / "model.json").write_text('{"version": 2}')
    with pytest.raises(LogoscopeError, match="newer"):
        TrainedSpotter(tmp_path)


def test_export_label_and_visualize_commands(cli, trained, labelled, tmp_path):
    photos = shutil.copytree(labelled.samples[0].path.parent, tmp_path / "photos")
    assert "mean box IoU" in cli("export", trained, "--out", tmp_path / "shipped", "--photos", photos).out
    (photos / "cut.png").write_bytes(b"\x89PNG")
    done = cli("label", tmp_path / "shipped", photos, "--out", tmp_path / "set", "--to", "yolo")
    assert done.code == 1 and "cut.png" in done.err
    written = read_labels(tmp_path / "set")
    names = [[written.brands[label] for label in sample.labels] for sample in written.samples]
    assert names == [["disc"], ["bar"], ["disc"], ["bar"], []]
    assert written.samples[1].boxes == pytest.approx(labelled.samples[1].boxes, abs=8)
    picture = ("visualize", trained, photos / "0.png", "--out", tmp_path / "seen.png")
    assert (cli(*picture).code, cli(*picture).code) == (0, 2) and Image.open(tmp_path / "seen.png").width == 1200


def test_photos_without_labels_are_not_taken_for_artwork(cli, labelled, tmp_path):
    refused = cli("train", labelled.samples[0].path.parent, "--out", tmp_path / "out")
    assert refused.code == 2 and "--backgrounds" in refused.err and not (tmp_path / "out").exists()


def test_two_processes_are_killed_and_go_on(labelled, tmp_path):
    write_labels(labelled, "coco", tmp_path / "data")
    save_first_stage(FirstStage(TINY.config), tmp_path / "start.safetensors")
    out = tmp_path / "out"
    options = ["--backbone", "test_resnet", "--start", tmp_path / "start.safetensors", "--size", 64, "--batch-size", 1]

    def launch(*budget):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [sys.executable, "-m", "logoscope", "train", tmp_path / "data", "--out", out, "--cpu", *options]
        shared = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "WORLD_SIZE": "2", "OMP_NUM_THREADS": "1"}
        shared["GLOO_SOCKET_IFNAME"] = socket.if_nameindex()[0][1]  # loopback
        return [
            subprocess.Popen(
                [*map(str, command), *budget],
                env=os.environ | shared | {"RANK": rank, "LOCAL_RANK": rank},
                stdout=subprocess.PIPE,
                text=True,
            )
            for rank in "01"
        ]

    processes = launch("--minutes", "0.5")
    try:
        while not (out / "log.jsonl").exists() and all(process.poll() is None for process in processes):
            time.sleep(0.05)
        for process in processes:
            process.kill()
            process.communicate()
        step = load_tensors(out / "checkpoint.safetensors")[1]["step"]
        processes = launch("--steps", str(step + 3))
        printed = [process.communicate(timeout=300)[0] for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0, 0]
    assert f"Trained for {step + 3} steps" in printed[0] and not printed[1]
    assert json.loads((out / "log.jsonl").read_text().splitlines()[-1])["step"] == step + 3
    assert TrainedSpotter(out).brands == labelled.brands
