"""The training of the search's networks, from the corpus to 8-bit files and a calibration."""

import numpy as np
import pytest
import torch

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Detection
from logoscope.detector.config import LITE
from logoscope.detector.network import Detector
from logoscope.media.photos import read_photo
from logoscope.recognition.describe.cells import likely_boxes
from logoscope.recognition.describe.embedder import Embedder
from logoscope.recognition.describe.reader import Reading
from logoscope.recognition.describe.scout import Scout
from logoscope.recognition.networks import shipped_networks
from logoscope.runtime.session import SHIPPED, Session
from logoscope.training.logistic import fit_logistic
from logoscope.training.loop import Budget, fit
from logoscope.training.open_set import packaging, verifier
from logoscope.training.open_set.calibration import Trial
from logoscope.training.open_set.corpus import Corpus, LabelledPhoto, MarkLibrary, invented_marks
from logoscope.training.open_set.embedder import embedder_task, imitation_loss, pair_loss, taught_by
from logoscope.training.open_set.embedder_data import PairSampler
from logoscope.training.open_set.finder import finder_task, scene_batches
from logoscope.training.open_set.finder_data import SceneSampler
from logoscope.training.open_set.mining import gather_cohorts, mine_decoys
from logoscope.training.open_set.networks import (
    EmbedderNetwork,
    FinderNetwork,
    ReaderNetwork,
    ScoutNetwork,
    load_network,
    save_network,
)
from logoscope.training.open_set.reader import LineSampler, reader_task
from logoscope.training.open_set.scout import gather_lessons, scout_task
from logoscope.training.open_set.second_stage import second_stage_task
from logoscope.training.open_set.siglip import Siglip


@pytest.fixture(scope="module")
def corpus(examples):
    cat, wall = (read_photo(examples / f"photos/{name}.jpg").pixels for name in ("cat", "wall"))
    photo = LabelledPhoto(wall, np.float32([[50, 60, 200, 140], [220, 60, 300, 140]]), ("real", "real"))
    return Corpus(MarkLibrary(invented_marks(24, [None], seed=5)), [cat], [None], [photo])


@pytest.fixture(scope="module")
def trainable(examples):
    return lambda network, name: load_network(network, examples.parent / f"weights/{name}.safetensors")


def test_scene_boxes_lie_in_the_picture_and_lettering_is_marked(corpus):
    batch = next(scene_batches(SceneSampler(corpus), np.random.default_rng(0), 30))
    boxes = torch.cat(batch.gt_xyxy)
    assert len(boxes) > 60
    assert ((boxes >= 0) & (boxes <= 256)).all()
    assert (boxes[:, 2:] > boxes[:, :2]).all()
    assert batch.lettering.isfinite().all() and 0.002 < batch.lettering[:, 0].mean() < 0.1


def test_a_batch_pairs_each_view_with_its_partner(corpus):
    batch = next(PairSampler(corpus, 12).batches(np.random.default_rng(0), torch.zeros(24, 1)))
    assert len(set(batch.marks.tolist())) == 12
    embeddings, _ = shipped_networks().embedder.embed(batch.crops.numpy())
    assert ((embeddings[:12] @ embeddings[12:24].T).argmax(axis=1) == np.arange(12)).sum() >= 9


def test_losses_are_small_only_where_they_should_be():
    views = torch.eye(8)[:4]
    assert pair_loss(torch.cat([views, views]), 4) < 1e-3
    assert pair_loss(torch.cat([views, views.roll(1, 0)]), 4) > 10
    assert (
        imitation_loss(views[[0, 0, 1, 1]], views[[2, 2, 3, 3]])
        < 1e-3
        < imitation_loss(views[[0, 1, 0, 1]], views[[2, 2, 3, 3]])
    )


def test_every_task_trains(corpus, tmp_path):
    torch.manual_seed(0)
    finder, embedder, reader, tower = FinderNetwork(), EmbedderNetwork(), ReaderNetwork(), Siglip(2, layers=1)
    decoys = mine_decoys(shipped_networks().finder, corpus, scenes=2)
    taught, crops = taught_by(shipped_networks().verifier, corpus, decoys), verifier.lessons(corpus, 4)
    scout, detector = ScoutNetwork(), Detector(LITE, ["any logo"])
    lessons = gather_lessons(corpus, shipped_networks().finder, shipped_networks().embedder, logos=2)
    for network, task in (
        (scout, scout_task(scout, lessons, batch_size=4)),
        (finder, finder_task(finder, corpus, batch_size=2)),
        (embedder, embedder_task(embedder, corpus, pairs=4, decoys=decoys, taught=taught)),
        (detector, second_stage_task(detector, corpus, shipped_networks().embedder, batch_size=2)),
        (reader, reader_task(reader, LineSampler(corpus), rows=1)),
        (tower, verifier.imitation_task(tower, crops, torch.randn(4, 768))),
    ):
        before = [parameter.clone() for parameter in network.parameters() if parameter.requires_grad]
        fit(task, Budget(steps=2), tmp_path / type(network).__name__)
        after = [parameter for parameter in network.parameters() if parameter.requires_grad]
        assert not any(torch.equal(*pair) for pair in zip(before, after, strict=True) if pair[0].ndim > 1)
    save_network(reader, tmp_path / "reader.safetensors")
    again = load_network(ReaderNetwork(), tmp_path / "reader.safetensors")
    assert torch.allclose(again.classify.weight, reader.classify.weight, atol=1e-3)


def test_the_trainable_finder_exports_to_the_shipped_one(corpus, trainable, tmp_path):
    network = trainable(FinderNetwork(), "finder")
    packaging.export_finder(network, corpus, tmp_path / "finder.onnx", examples=16)
    pictures = next(scene_batches(SceneSampler(corpus), np.random.default_rng(1), 8)).pictures[:, :192]
    with torch.no_grad():
        proposals, lettering = network.predict(pictures)
    boxes, scores, lettering = proposals.boxes_xyxy().numpy(), proposals.scores().numpy(), lettering.numpy()
    sure, lettered = scores > 0.4, lettering[:, 0] > 1
    assert sure.sum() > 50 and lettered.any()
    for path, pixels, score in (
        (tmp_path / "float/finder.onnx", 0.01, 1e-3),
        (tmp_path / "finder.onnx", 1.5, 0.05),
        (SHIPPED / "finder.onnx", 1.5, 0.05),
    ):
        cells, exported_lettering = Session(path).run(pictures.numpy())
        cells[~sure], cells[sure, 0] = -99, 0  # The same cells are read, whatever their exported scores.
        found = (likely_boxes(own, 256, 192, 1e-3) for own in cells)
        exported_boxes, exported_scores = map(np.concatenate, zip(*found, strict=True))
        assert np.abs(exported_boxes - boxes[sure]).mean() < pixels
        assert np.abs(exported_scores - scores[sure]).mean() < score
        assert (exported_lettering[:, 0][lettered] > 0).mean() > 0.97


def test_the_trainable_scout_and_its_export_give_nearly_the_embedders_vectors(corpus, trainable, tmp_path):
    packaging.export_scout(trainable(ScoutNetwork(), "scout"), corpus, tmp_path / "scout.onnx", examples=12)
    crops, answers = gather_lessons(corpus, shipped_networks().finder, shipped_networks().embedder, logos=10)
    for scout in (Scout(Session(tmp_path / "scout.onnx")), shipped_networks().scout):
        assert (scout.embed(crops.numpy())[0] * answers[:, 1:].numpy()).sum(axis=1).mean() > 0.87


def test_the_trainable_embedder_exports_to_the_shipped_one(corpus, trainable, tmp_path):
    network = trainable(EmbedderNetwork(), "embedder")
    packaging.export_embedder(network, corpus, tmp_path / "embedder.onnx", examples=24)
    crops = next(PairSampler(corpus, 6).batches(np.random.default_rng(1), torch.zeros(24, 1))).crops[:12]
    with torch.no_grad():
        expected = network(crops)[0].numpy()
    for embedder in (Embedder(Session(tmp_path / "embedder.onnx")), shipped_networks().embedder):
        assert (embedder.embed(crops.numpy())[0] * expected).sum(axis=1).min() > 0.97


def test_the_trainable_reader_and_its_export_read_their_lessons(corpus, trainable, tmp_path):
    packaging.export_reader(trainable(ReaderNetwork(), "reader"), corpus, tmp_path / "reader.onnx", examples=4)
    sampler, rng = LineSampler(corpus), np.random.default_rng(3)
    lines = [sampler.line(rng) for _ in range(40)]
    for session in map(Session, (tmp_path / "reader.onnx", SHIPPED / "reader.onnx")):
        assert sum(Reading.of(None, session.run(strip[None])[0][0]).text == text for strip, text in lines) >= 16


def test_evening_out_ranges_changes_no_result():
    torch.manual_seed(0)
    tower, crops = Siglip(2, layers=1).eval(), torch.randint(255, (3, 32, 32, 3))
    before = tower(crops)
    verifier.even_out_ranges(tower, lambda: tower(crops))
    assert tower.layers[0].mlp.scale.std() > 0
    torch.testing.assert_close(tower(crops), before, atol=1e-4, rtol=1e-3)


def test_the_projection_keeps_what_tells_logos_apart():
    torch.manual_seed(0)
    logos, nuisance = (
        torch.randn(400, 1, 6) * torch.eye(6)[0],
        torch.randn(400, 3, 6) * torch.tensor([0.1, 5, 1, 1, 1, 1]),
    )
    verifier.fit_projection(projection := torch.nn.Linear(6, 1), logos * 3 + nuisance, shrinkage=0.1)
    assert projection.weight[0].abs().argmax() == 0


def test_the_cohorts_are_unit_vectors(corpus):
    decoys = mine_decoys(shipped_networks().finder, corpus, scenes=2)
    for cohort in gather_cohorts(shipped_networks(), corpus, decoys, size=5):
        np.testing.assert_allclose(np.linalg.norm(cohort, axis=1), np.ones(5), atol=1e-4)


def test_a_trial_judges_only_what_its_labels_can_tell():
    boxes = as_boxes([[0, 0, 100, 50], [0, 0, 30, 50], [200, 0, 300, 50], [0, 0, 100, 50]])
    trial, brands = Trial(None, None, ("acme",), boxes[:1]), ["acme", "acme", "acme", "other"]
    assert trial.judge(boxes, brands).tolist() == [1, 0, -1, 0]
    unboxed = trial._replace(boxes=None).boxed([Detection("acme", 0.9, (200, 0, 300, 50))])
    assert unboxed.judge(boxes, brands).tolist() == [-1, -1, 1, 0]


def test_logistic_regression_recovers_known_odds_and_keeps_a_held_weight():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(20_000, 2))
    right = rng.random(20_000) < 1 / (1 + np.exp(-(features @ [2, -1] + 0.5)))
    np.testing.assert_allclose(fit_logistic(features, right, np.zeros(3), 0.1), [2, -1, 0.5], atol=0.08)
    assert fit_logistic(features, right, np.array([0, -3, 0]), [0.1, 1e8, 0.1])[1] == pytest.approx(-3, abs=1e-3)
