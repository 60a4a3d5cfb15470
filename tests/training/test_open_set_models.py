"""The finder's and embedder's training, from the corpus to 8-bit files and a calibration."""

import numpy as np
import pytest
import torch

from logoscope.detector.config import FINDER
from logoscope.detector.first_stage import FirstStage
from logoscope.media.photos import read_photo
from logoscope.recognition.embedder import Embedder, shipped_embedder
from logoscope.recognition.finder import shipped_finder
from logoscope.recognition.network import EmbedderConfig, EmbedderNetwork
from logoscope.runtime.session import SHIPPED, Session
from logoscope.training.loop import Budget, fit
from logoscope.training.open_set.calibration import fit_logistic
from logoscope.training.open_set.corpus import Corpus, LabelledPhoto, MarkLibrary, invented_marks
from logoscope.training.open_set.embedder import embedder_task, load_embedder, pair_loss, save_embedder
from logoscope.training.open_set.embedder_data import PairSampler
from logoscope.training.open_set.finder import finder_task, load_finder
from logoscope.training.open_set.finder_data import SceneSampler
from logoscope.training.open_set.mining import gather_crowd, mine_decoys
from logoscope.training.open_set.packaging import export_embedder, export_finder


@pytest.fixture(scope="module")
def corpus(examples):
    cat, wall = (read_photo(examples / f"photos/{name}.jpg").pixels for name in ("cat", "wall"))
    photo = LabelledPhoto(wall, np.float32([[50, 60, 200, 140]]), ("real",))
    return Corpus(MarkLibrary(invented_marks(24, [None], seed=5)), [cat], [None], [photo])


def test_scene_boxes_lie_in_the_picture(corpus):
    batch = next(SceneSampler(corpus).batches(np.random.default_rng(0), 30))
    boxes = torch.cat(batch.gt_xyxy)
    assert len(boxes) > 60
    assert ((boxes >= 0) & (boxes <= 256)).all()
    assert (boxes[:, 2:] > boxes[:, :2]).all()


def test_a_batch_pairs_each_view_with_its_partner(corpus):
    batch = next(PairSampler(corpus, (96, 64), 12).batches(np.random.default_rng(0), torch.zeros(24, 1)))
    assert len(set(batch.marks.tolist())) == 12
    embeddings, _ = shipped_embedder().embed(batch.crops.numpy())
    assert ((embeddings[:12] @ embeddings[12:24].T).argmax(axis=1) == np.arange(12)).sum() >= 9


def test_pair_loss_is_small_only_when_partners_agree():
    views = torch.eye(8)[:4]
    assert pair_loss(torch.cat([views, views]), 4) < 1e-3
    assert pair_loss(torch.cat([views, views.roll(1, 0)]), 4) > 10


def test_both_tasks_train(corpus, tmp_path):
    torch.manual_seed(0)
    finder, embedder = FirstStage(FINDER), EmbedderNetwork(EmbedderConfig())
    for network, task in (
        (finder, finder_task(finder, corpus, batch_size=1)),
        (embedder, embedder_task(embedder, corpus, pairs=4)),
    ):
        before = [parameter.clone() for parameter in network.parameters() if parameter.requires_grad]
        fit(task, Budget(steps=2), tmp_path / type(network).__name__)
        after = [parameter for parameter in network.parameters() if parameter.requires_grad]
        assert not any(torch.equal(*pair) for pair in zip(before, after, strict=True) if pair[0].ndim > 1)
    save_embedder(embedder, tmp_path / "embedder.safetensors")
    assert torch.allclose(
        load_embedder(tmp_path / "embedder.safetensors").head[1].weight, embedder.head[1].weight, atol=1e-3
    )


def test_the_trainable_finder_exports_to_the_shipped_one(corpus, tmp_path):
    network = load_finder(SHIPPED / "finder.safetensors")
    export_finder(network, corpus, tmp_path / "float.onnx", tmp_path / "int8.onnx")
    picture = SceneSampler(corpus).scene(np.random.default_rng(1))[0][None, :192]
    with torch.no_grad():
        boxes, scores = (output.numpy() for output in network(torch.from_numpy(picture)))
    sure = scores > 0.4
    assert sure.any()
    for path, pixels, score in (
        (tmp_path / "float.onnx", 0.01, 1e-3),
        (tmp_path / "int8.onnx", 6, 0.15),
        (SHIPPED / "finder.onnx", 6, 0.15),
    ):
        exported_boxes, exported_scores = Session(path).run(picture)
        np.testing.assert_allclose(exported_boxes[sure], boxes[sure], atol=pixels)
        np.testing.assert_allclose(exported_scores[sure], scores[sure], atol=score)


def test_the_trainable_embedder_exports_to_the_shipped_one(corpus, examples, tmp_path):
    network = load_embedder(examples.parent / "weights/embedder.safetensors")
    export_embedder(network, corpus, tmp_path / "float.onnx", tmp_path / "int8.onnx")
    crops = next(PairSampler(corpus, (96, 64), 6).batches(np.random.default_rng(1), torch.zeros(24, 1))).crops[:12]
    with torch.no_grad():
        expected = network(crops)[0].numpy()
    for embedder in (Embedder(tmp_path / "int8.onnx"), shipped_embedder()):
        assert (embedder.embed(crops.numpy())[0] * expected).sum(axis=1).min() > 0.97


def test_the_crowd_is_decoys_and_other_logos(corpus):
    decoys = mine_decoys(shipped_finder(), corpus, (96, 64), scenes=6)
    crowd = gather_crowd(shipped_embedder(), corpus, decoys, size=4)
    np.testing.assert_allclose(np.linalg.norm(crowd, axis=1), np.ones(4), atol=1e-4)


def test_logistic_regression_recovers_known_odds():
    rng = np.random.default_rng(0)
    features = rng.normal(size=(20_000, 2))
    right = rng.random(20_000) < 1 / (1 + np.exp(-(features @ [2, -1] + 0.5)))
    np.testing.assert_allclose(np.concatenate(fit_logistic(features, right)), [2, -1, 0.5], atol=0.08)
