"""The GPU's path, with ONNX Runtime's CPU provider in place of CUDA."""

import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st

from logoscope import LogoscopeError, find
from logoscope.core.boxes import as_boxes, iou
from logoscope.media.crops import resize
from logoscope.media.photos import read_photo
from logoscope.runtime import gpu, shapes
from logoscope.runtime.batching import Batcher
from logoscope.runtime.session import SHIPPED
from logoscope.search import logos


@pytest.fixture
def stand_in(monkeypatch):
    monkeypatch.setattr(gpu, "PROVIDER", ("CPUExecutionProvider", {}))
    monkeypatch.setattr(shapes, "_MOST_ROWS", 3)  # Blank rows are dear on a processor.
    yield
    logos._spotter_of.cache_clear()  # It would keep the stand-in for later tests.


def test_waiting_requests_of_one_shape_run_together():
    requests = [np.full((1 + number % 3, 2 + number % 2), number, np.uint8) for number in range(24)]
    batches, arrived = [], threading.Semaphore(0)

    def network(rows):
        if not batches:
            for _ in requests:
                arrived.acquire()
            time.sleep(0.2)
        batches.append(rows)
        return rows * 2, rows[:, 0]

    batcher = Batcher(network, most_bytes=30)
    with ThreadPoolExecutor(len(requests)) as pool:
        answers = list(pool.map(lambda rows: arrived.release() or batcher.run(rows), requests))
    for rows, (doubled, first) in zip(requests, answers, strict=True):
        assert np.array_equal(doubled, rows * 2) and np.array_equal(first, rows[:, 0])
    assert len(batches) < len(requests) / 2
    assert max(rows.nbytes for rows in batches) <= 30
    assert sum(map(len, batches)) == sum(map(len, requests))


def test_a_failed_batch_fails_its_requests_and_no_others():
    batcher = Batcher(lambda rows: [rows.reshape(-1, 2)], 100)
    with pytest.raises(ValueError, match="reshape"):
        batcher.run(np.zeros((1, 3)))
    assert batcher.run(np.ones((1, 2)))[0].tolist() == [[1, 1]]


@given(st.integers(1, 100), st.sampled_from([1, 300, 100_000, 3_000_000]))
def test_fixed_batches_have_one_length_and_give_each_row_its_own(count, width):
    lengths = set()

    def network(batch):
        lengths.add(len(batch))
        return batch[:, 0], batch[:, :1] * 2

    for rows in (np.arange(1, 1 + own, dtype=np.uint8) for own in (1, min(count, 10**7 // width))):
        first, doubled = shapes.in_fixed_batches(network, rows[:, None].repeat(width, axis=1))
        assert np.array_equal(first, rows) and np.array_equal(doubled, rows[:, None] * 2)
    assert len(lengths) == 1


@given(st.lists(st.integers(1, 6), min_size=1, max_size=40), st.integers(1, 6))
def test_a_session_changes_its_shape_only_when_there_are_too_many(widths, most):
    seen = []

    def opened():
        seen.append(own := [])
        return lambda rows: own.append(rows.shape) or [rows]

    sessions = shapes.SessionsByShape(opened(), opened, most)
    for width in widths:
        assert sessions.run(np.ones((1, width)))[0].shape == (1, width)
    assert len(seen) == min(most, len(set(widths)))
    assert all(len(set(own)) == 1 for own in seen) == (len(set(widths)) <= most)


def test_a_network_sees_one_shape_in_each_session_and_gives_what_it_does_unpadded(stand_in, examples, monkeypatch):
    model, run, seen = (SHIPPED / "finder.onnx").read_bytes(), gpu._run, {}
    monkeypatch.setattr(gpu, "_run", lambda own, rows: seen.setdefault(own, set()).add(rows.shape) or run(own, rows))
    session, plain, photo = gpu.GpuSession(model), gpu._open(model), read_photo(examples / "photos/launch.jpg")
    for count, size in ((1, (128, 96)), (2, (64, 96)), (4, (128, 96)), (1, (64, 96))):
        pictures = np.stack([np.roll(resize(photo.pixels, *size), 9 * shift, axis=1) for shift in range(count)])
        for output, expected in zip(session.run(pictures), run(plain, pictures), strict=True):
            np.testing.assert_allclose(output, expected, atol=1e-3)
    assert list(seen.values()) == [{(3, 96, 128, 3)}, {(3, 96, 64, 3)}]


def test_a_search_finds_what_it_does_on_the_processor(stand_in, example_gallery, examples, tmp_path):
    photos = [examples / "photos/launch.jpg", examples / "photos/coffee.jpg"]
    expected = find(example_gallery, photos)
    assert any(result.detections for result in expected)
    for result, wanted in zip(find(example_gallery, photos, tmp_path, device="cuda"), expected, strict=True):
        for hit in (hit for hit in wanted.detections if hit.score > 0.7):
            assert any(
                own.brand == hit.brand and iou(as_boxes(own.box), as_boxes(hit.box)) > 0.8 for own in result.detections
            )
    with pytest.raises(LogoscopeError, match="other settings"):
        find(example_gallery, photos, tmp_path)


def test_the_finder_sees_a_picture_alike_in_a_batch(stand_in, examples):
    model = onnx.load(SHIPPED / "finder.onnx")
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = "count"
    session = gpu.GpuSession(model.SerializeToString())
    pictures = np.stack(
        [resize(read_photo(examples / f"photos/{name}.jpg").pixels, 128, 96) for name in ("cat", "suit")]
    )
    np.testing.assert_allclose(session.run(pictures)[0][1:], session.run(pictures[1:])[0], atol=0.02)


@pytest.mark.parametrize(
    ("providers", "message"),
    [(None, "needs the 'cuda' extra"), ([], "has no CUDA provider"), (["CUDAExecutionProvider"], "can't be used")],
)
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_no_gpu_is_an_error(example_gallery, examples, tmp_path, monkeypatch, providers, message):
    if "CUDAExecutionProvider" in onnxruntime.get_available_providers():
        pytest.skip("this ONNX Runtime has CUDA")
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: providers)
    if providers is None:
        monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(LogoscopeError, match=message):
        find(example_gallery, examples / "photos", tmp_path / "out", device="cuda")
    assert not (tmp_path / "out").exists()
