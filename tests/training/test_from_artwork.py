import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.learnt import read_learnt
from logoscope.detector.framing import Framing
from logoscope.synthesis import invent
from logoscope.synthesis.compose import open_preset
from logoscope.training.detector.presets import LITE
from logoscope.training.from_artwork import (
    SceneSource,
    plan_stages,
    sort_found,
    train_on_artwork,
    with_artwork_names,
)
from logoscope.training.loop import Budget, make_accelerator

FRAMING = Framing(long_side=96)


@pytest.fixture
def logos(tmp_path):
    (folder := tmp_path / "logos").mkdir()
    for seed, name in enumerate(("acme", "new_balance")):
        Image.fromarray(invent.any_logo(np.random.default_rng(seed), [None]).rgba).save(folder / f"{name}.png")
    return folder


def labelled(brands, labels, path=Path("a.png")):
    boxes, labels = as_boxes([[10, 10, 50, 40]] * len(labels)), np.array(labels)
    return LabelledSet(brands, (Sample(path, 96, 96, boxes, labels, labels < 0),))


@pytest.fixture
def photos(tmp_path):
    Image.new("RGB", (96, 96), (1, 2, 3)).save(tmp_path / "a.png")
    return labelled(("New Balance",), [0], tmp_path / "a.png")


def test_labels_take_the_artworks_names_and_order():
    renamed = with_artwork_names(labelled(("unused", "Zed", "New Balance", "ACME"), [1, 2, 3]), ("acme", "new_balance"))
    assert renamed.brands == ("acme", "new_balance", "Zed")
    assert renamed.samples[0].labels.tolist() == [2, 1, 0]


def test_names_that_may_be_one_brand_are_refused():
    with pytest.raises(LogoscopeError, match=r"label NB, .* not new_balance"):
        with_artwork_names(labelled(("acme", "NB"), [0, 1]), ("acme", "new_balance"))


def test_scenes_with_the_photos_logos_come_first_and_then_mostly_photos(logos, photos):
    scenes, rng = open_preset(logos, None), np.random.default_rng(0)
    first, second = plan_stages(scenes, [with_artwork_names(photos, scenes.brands)], Framing(long_side=256), False)

    def real(stage):
        examples = [stage.source.draw(rng) for _ in range(40)]
        return [example.labels.tolist() for example in examples if (example.pixels == (1, 2, 3)).all()]

    def pasted(example):
        boxes = example.boxes[example.labels == 1].astype(int)
        return any(
            (example.pixels[top + 2 : low - 2, left + 2 : end - 2] == (1, 2, 3)).all() for left, top, end, low in boxes
        )

    assert not real(first) and any(pasted(first.source.draw(rng)) for _ in range(40))
    assert 20 < len(drawn := real(second)) < 35 and drawn[0] == [1]


def test_a_detector_from_artwork_alone_also_takes_a_coarse_look(logos, tmp_path):
    preset = replace(LITE, start="random", framing=FRAMING, mosaics=False, batch_size=1)
    assert train_on_artwork(logos, None, tmp_path / "model", Budget(1), preset, export=False).model.framing.coarse_look


def test_found_photos_teach_their_hits_and_few_are_taken_for_empty(photos, tmp_path):
    (hit,) = photos.samples
    doubtful, empty = replace(hit, crowd=np.array([True])), labelled(("a",), []).samples[0]
    taught, grounds = sort_found(photos.with_samples([doubtful, *[hit] * 4, *[empty] * 9]), ())
    assert [len(sample.boxes) for sample in taught.samples] == [1] * 4 + [0] * 2 and len(grounds) == 9
    with pytest.raises(LogoscopeError, match="sure of no logo"):
        sort_found(photos, photos.samples)


def test_unlabelled_photos_need_artwork_for_every_labelled_brand(logos, photos, tmp_path):
    three = labelled(("acme", "new_balance", "Zed"), [0, 1, 2], logos / "acme.png")
    with pytest.raises(LogoscopeError, match="none for Zed"):
        train_on_artwork(logos, None, tmp_path / "model", photos=three, found=photos)


def test_the_command_learns_from_unlabelled_photos_and_goes_on(cli, logos, tmp_path, monkeypatch):
    class Spotter:
        brands, decode_side, fingerprint = ("acme", "new_balance"), 512, "fixed"

        def spot(self, photo):
            return [Detection("new_balance", 0.9, (10, 10, 50, 40))] if photo.pixels[0, 0, 0] < 3 else []

    monkeypatch.setattr("logoscope.search.model_labels.open_spotter", lambda *_: Spotter())
    monkeypatch.setattr("logoscope.training.detector.export_detector", lambda _: None)
    (pile := tmp_path / "pile").mkdir()
    for red in range(24):
        Image.new("RGB", (96, 96), (red, 90, 90)).save(pile / f"{red}.png")
    command = ("train", logos, "--unlabelled", pile, "--out", pile / "model", "--size", 96, "--batch-size", 1)
    first = cli(*command, "--steps", 2)
    assert first.code == 0 and re.search(r"24 photos\s+acme +0\s+new_balance +3", first.out)
    assert len(read_learnt(pile / "model").sha256) == 24  # Those without a hit were the scenes' grounds.
    assert "Trained for 3 steps" in cli(*command, "--steps", 3).out


def test_a_scene_serves_several_cuts(logos):
    scenes, rng = open_preset(logos, None), np.random.default_rng(0)
    source = SceneSource(scenes, scenes.brands, (64, 64), uses=3)
    examples = [source.draw(rng) for _ in range(400)]
    assert 160 < len(set(map(id, examples))) < 230


def test_training_runs_notes_broken_backgrounds_and_resumes_only_with_the_same_artwork(logos, photos, tmp_path):
    (backgrounds := tmp_path / "backgrounds").mkdir()
    Image.new("RGB", (200, 150), "tan").save(backgrounds / "good.jpg")
    (backgrounds / "broken.jpg").write_bytes(b"no photo")
    preset, notes = replace(LITE, start="random", framing=FRAMING, mosaics=False, batch_size=2), []

    def train(steps):
        options = {"export": False, "accelerator": make_accelerator(cpu=True), "note": notes.append}
        return train_on_artwork(logos, backgrounds, tmp_path / "model", Budget(steps), preset, photos, **options)

    outcome = train(3)
    assert outcome.status.step == 3 and outcome.model.network.brands == ("acme", "new_balance")
    assert not outcome.model.framing.coarse_look
    assert len(notes) == 1 and "broken.jpg" in notes[0]
    (logos / "acme.png").write_bytes((logos / "new_balance.png").read_bytes())
    with pytest.raises(LogoscopeError, match="another training set"):
        train(5)
