from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from logoscope.core.boxes import as_boxes
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.detector.framing import Framing
from logoscope.synthesis import invent
from logoscope.synthesis.compose import open_preset
from logoscope.training.detector.presets import LITE
from logoscope.training.from_artwork import SceneSource, plan_stages, train_on_artwork, with_artwork_names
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


def test_scenes_come_first_and_then_mostly_photos(logos, photos):
    scenes, rng = open_preset(logos, None), np.random.default_rng(0)
    first, second = plan_stages(scenes, with_artwork_names(photos, scenes.brands), FRAMING, mosaics=False)

    def real(stage):
        examples = [stage.source.draw(rng) for _ in range(40)]
        return [example.labels.tolist() for example in examples if (example.pixels == (1, 2, 3)).all()]

    assert not real(first)
    assert 20 < len(drawn := real(second)) < 35 and drawn[0] == [1]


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
    assert len(notes) == 1 and "broken.jpg" in notes[0]
    (logos / "acme.png").write_bytes((logos / "new_balance.png").read_bytes())
    with pytest.raises(LogoscopeError, match="another training set"):
        train(5)
