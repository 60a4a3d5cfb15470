from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from logoscope.core.boxes import as_boxes, mask_box
from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.detector.framing import GREY, Framing
from logoscope.training.detector import batches as detector_batches
from logoscope.training.detector import hold_out, paper_rate
from logoscope.training.detector.batches import mosaic_batch, whole_batch
from logoscope.training.detector.data import Example, PhotoSource, framing_for
from logoscope.training.detector.export import agreement
from logoscope.training.detector.pasting import PastedSource
from logoscope.training.detector.presets import LITE, PAPER, customised
from logoscope.training.detector.validation import platt_scaling


class Ellipse:
    """A white ellipse on black, which fills its box."""

    brands = ("a", "b")

    def __init__(self, width, height):
        rows, columns = np.ogrid[: height + 200, : width + 200]
        inside = ((2 * (columns - 69.5) / width - 1) ** 2 + (2 * (rows - 39.5) / height - 1) ** 2) <= 1
        pixels = np.repeat(inside[..., None], 3, 2).astype(np.uint8) * 255
        self.example = Example(pixels, as_boxes([70, 40, 70 + width, 40 + height]), np.array([1]))

    def draw(self, rng):
        return self.example


def sample(path, boxes=((10, 10, 30, 30),), crowd=(False,), size=(100, 50), split=None):
    return Sample(path, *size, as_boxes(boxes), np.zeros(len(crowd), np.intp), np.array(crowd, bool), split)


@given(
    st.integers(20, 400),
    st.integers(20, 400),
    st.integers(0, 99),
    st.sampled_from([mosaic_batch, whole_batch]),
)
def test_boxes_follow_their_logos(width, height, seed, make):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(detector_batches, "_recoloured", lambda pixels, rng: pixels)
        patch.setattr(detector_batches, "_ANYWHERE_SHARE", 0)
        batch = make(Ellipse(width, height), np.random.default_rng(seed), 4, 0.5)
    for picture, boxes, labels in zip(*batch, strict=True):
        white = picture[..., 0].numpy() > 127
        assert set(labels.tolist()) == {1}
        for left, top, right, bottom in boxes.round().int().tolist():
            shown = mask_box(white[top:bottom, left:right])
            assert shown == pytest.approx((0, 0, right - left, bottom - top), abs=2)
        for left, top, right, bottom in boxes.round().int().tolist():
            white[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = False
        assert not white.any()


@given(st.integers(20, 400), st.integers(20, 400), st.integers(0, 99))
def test_pasted_logos_are_labelled_and_cover_no_other(width, height, seed):
    grounds, rng = Ellipse(60, 40), np.random.default_rng(seed)
    before = grounds.example.pixels.copy()
    source = PastedSource(grounds, Ellipse(width, height))
    examples = [source.draw(rng) for _ in range(12)]
    assert np.array_equal(grounds.example.pixels, before)
    assert max(width, height) > 80 or max(len(example.boxes) for example in examples) > 1
    for pixels, boxes, labels in examples:
        assert np.array_equal(pixels[40:80, 70:130], before[40:80, 70:130]) and len(labels) == len(boxes)
        white = pixels[..., 0] > 127
        for left, top, right, bottom in boxes.round().astype(int).tolist():
            assert mask_box(white[top:bottom, left:right]) == pytest.approx((0, 0, right - left, bottom - top), abs=2)
        for left, top, right, bottom in boxes.round().astype(int).tolist():
            white[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = False
        assert not white.any()


def test_large_logos_get_room_at_their_own_size():
    batch = mosaic_batch(Ellipse(600, 600), np.random.default_rng(1), 6, 0)
    assert (batch.gt_xyxy[0][0, 2:] - batch.gt_xyxy[0][0, :2]).min() > 300 and len(batch.pictures) < 6


def test_photos_are_resized_crowds_hidden_and_the_cache_bounded(tmp_path):
    Image.new("RGB", (100, 50)).save(tmp_path / "a.png")
    one = sample(tmp_path / "a.png", [(10, 10, 30, 30), (0, 0, 50, 50)], (False, True))
    source = PhotoSource(LabelledSet(("a",), (one,) * 3), Framing(long_side=200), cache_bytes=200 * 100 * 3)
    rng = np.random.default_rng(0)
    examples = [source.draw(rng) for _ in range(6)]
    assert examples[0].boxes.tolist() == [[20, 20, 60, 60]]
    assert examples[0].pixels[40, [5, 40, 150], 0].tolist() == [GREY, 0, 0]
    assert len(set(map(id, examples))) == 5


@pytest.mark.parametrize(("side", "expected"), [(5, 1536), (44, 1024), (900, 384)])
def test_smaller_logos_get_a_larger_picture(tmp_path, side, expected):
    labelled = LabelledSet(("a",), (sample(tmp_path, [(0, 0, side, side)], size=(2048, 1000)),))
    assert framing_for(labelled).long_side == expected


@pytest.mark.parametrize(("count", "held"), [(30, 0), (200, 20), (9000, 300)])
def test_validation_is_big_enough_to_mean_something_and_never_the_test_set(tmp_path, count, held):
    samples = [sample(tmp_path / str(at)) for at in range(count)] + [sample(tmp_path, split="test")]
    train, validation = hold_out(LabelledSet(("a",), tuple(samples)))
    assert (len(train.samples), len(validation.samples) if validation else 0) == (count - held, held)


def test_a_set_without_boxes_is_refused(tmp_path):
    with pytest.raises(LogoscopeError, match="no labelled logo"):
        hold_out(LabelledSet(("a",), (sample(tmp_path, [], []),)))


def test_the_papers_schedule():
    assert [paper_rate(epoch / 20, 0.01) for epoch in (0.1, 7.9, 8.1, 11.1)] == pytest.approx([0.5, 1, 0.1, 0.01])
    assert PAPER.epochs == 20 * 3


def test_switches_bring_what_they_need():
    assert customised(PAPER, anchors="fixed").config.feature_adaption is False
    assert customised(LITE, backbone="resnet34.tv_in1k").start == "imagenet"
    with pytest.raises(LogoscopeError, match=r"^fixed anchors need"):
        customised(LITE, anchors="fixed", matching="dense")


def test_calibration_finds_the_true_odds(tmp_path):
    right, wrong = (10, 10, 30, 30), (60, 10, 90, 30)
    rows = [(0.5, right)] * 80 + [(0.5, wrong)] * 20 + [(0.1, right)] * 20 + [(0.1, wrong)] * 80
    labelled = LabelledSet(("a",), (sample(tmp_path),) * len(rows))
    slope, shift = platt_scaling(labelled, [[Detection("a", score, box)] for score, box in rows])
    assert (shift, shift + slope * np.log(1 / 9)) == pytest.approx((np.log(4), -np.log(4)), abs=0.01)
    assert platt_scaling(labelled, [[Detection("a", 0.5, right)] for _ in rows]) == (1, 0)


def test_agreement_notices_a_lost_or_moved_detection():
    found = Detection("a", 0.8, (0, 0, 10, 10))
    assert agreement([[found], []], [[found], []]).within(0, 1)
    assert agreement([[found]], [[]]).score_gap == 0.8
    assert agreement([[found]], [[replace(found, box=(0, 0, 10, 8))]]).box_iou == pytest.approx(0.8)
