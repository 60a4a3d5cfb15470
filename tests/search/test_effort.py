import numpy as np
import pytest

from logoscope import LogoscopeError, find
from logoscope.evaluation.evaluate import evaluate
from logoscope.media.artwork import read_artwork
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import fit
from logoscope.search.folder import Run
from logoscope.search.logos import open_spotter


def test_another_effort_never_mixes_with_old_results(example_gallery, examples, tmp_path):
    find(example_gallery, examples / "photos/wall.jpg", tmp_path, effort="fast")
    assert Run.open(tmp_path).manifest.fingerprint == open_spotter(example_gallery, "fast").fingerprint
    with pytest.raises(LogoscopeError, match="other settings"):
        find(example_gallery, examples / "photos/wall.jpg", tmp_path)
    with pytest.raises(LogoscopeError, match="scored as they are"):
        evaluate(tmp_path, examples / "labels.json", effort="thorough")


def test_a_wrong_name_lists_the_efforts(examples):
    with pytest.raises(LogoscopeError, match="no effort 'quick'; choose from fast, balanced, thorough"):
        find(examples / "logos", examples / "photos", effort="quick")


@pytest.mark.parametrize(("command", "data"), [("find", "photos"), ("label", "photos"), ("eval", "labels.json")])
def test_a_trained_model_has_one_speed(cli, examples, tmp_path, command, data):
    (tmp_path / "model.onnx").touch()
    outcome = cli(command, tmp_path, examples / data, "--out", tmp_path / "out", "--effort", "fast")
    assert (outcome.code, "a trained model has one speed" in outcome.err) == (2, True)


@pytest.mark.parametrize(("effort", "least"), [("fast", 0.4), ("balanced", 0.8), ("thorough", 0.8)])
def test_every_effort_finds_the_examples(example_gallery, examples, effort, least):
    assert evaluate(example_gallery, examples / "labels.json", effort=effort).scores.map50 >= least


@pytest.mark.parametrize("effort", ["fast", "balanced"])
def test_a_wall_of_logos_is_longer_than_the_shortlist(examples, effort):
    logo = examples / "logos/zumbrik.svg"
    picture = fit(Mark.from_rgba(read_artwork(logo)).on_paper(), 70)
    tile = np.pad(picture, ((18, 18), (18, 18), (0, 0)), constant_values=picture[0, 0, 0])
    (result,) = find(logo, np.tile(tile, (4, 6, 1)), effort=effort)
    cells = {(int(hit.box[0] // tile.shape[1]), int(hit.box[1] // tile.shape[0])) for hit in result.detections}
    assert len(cells) == len(result.detections) == 24
