import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Detection
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.metrics.detection import score_detections

BRANDS = ("a", "b", "c")


def sample(*rows):
    """Rows of (label, box, crowd)."""
    labels, boxes, crowd = zip(*rows, strict=True) if rows else ((), (), ())
    return Sample(Path("x"), 999, 999, as_boxes(boxes), np.array(labels, int), np.array(crowd, bool))


def scene(rng):
    """Boxes on a coarse grid, so that scores and overlaps tie and areas fall on the classes' edges."""

    def box():
        corner = rng.integers(0, 6, 2) * 8
        return np.concatenate([corner, corner + rng.choice([16, 32, 48, 96, 160], 2)])

    truth = [(rng.integers(3), box(), rng.random() < 0.2) for _ in range(rng.integers(5))]
    near = [(label, at + rng.integers(-1, 2, 4) * 4) for label, at, _ in truth for _ in range(rng.integers(3))]
    stray = [(rng.integers(3), box()) for _ in range(rng.choice([0, 3, 3, 3, 3, 3, 3, 330]))]
    found = [Detection(BRANDS[label], rng.integers(11) / 10, tuple(at.tolist())) for label, at in near + stray]
    return sample(*truth), found


def pycocotools_scores(samples, detections):
    def entry(picture, label, box, **rest):
        size = [float(box[2] - box[0]), float(box[3] - box[1])]
        bbox = [float(box[0]), float(box[1]), *size]
        return {"image_id": picture, "category_id": int(label), "bbox": bbox, "area": math.prod(size), **rest}

    truth = COCO()
    rows = [(at, *row) for at, one in enumerate(samples) for row in zip(one.labels, one.boxes, one.crowd, strict=True)]
    truth.dataset = {
        "info": {},
        "images": [{"id": at} for at in range(len(samples))],
        "categories": [{"id": label} for label in range(3)],
        "annotations": [entry(*row[:3], id=key, iscrowd=int(row[3])) for key, row in enumerate(rows, 1)],
    }
    truth.createIndex()
    found = [entry(at, BRANDS.index(d.brand), d.box, score=d.score) for at, seen in enumerate(detections) for d in seen]
    scorer = COCOeval(truth, truth.loadRes(found), "bbox")
    scorer.evaluate(), scorer.accumulate(), scorer.summarize()
    return scorer


@settings(max_examples=25)
@given(st.integers(0, 2**32))
def test_agrees_with_pycocotools(seed):
    rng = np.random.default_rng(seed)
    samples, detections = zip(
        *(scene(rng) for _ in range(5)), (sample(), [Detection("a", 0, (0, 0, 9, 9))]), strict=True
    )
    ours = score_detections(LabelledSet(BRANDS, samples), detections, min_score=0.5)
    theirs = pycocotools_scores(samples, detections)
    figures = [ours.map50_95, ours.map50, *(average.ap50_95 for average in ours.by_size.values())]
    np.testing.assert_allclose(np.nan_to_num(figures, nan=-1), theirs.stats[[0, 1, 3, 4, 5]], atol=1e-9)
    for label, brand in enumerate(BRANDS):
        np.testing.assert_allclose(ours.curves.get(brand, -1), theirs.eval["precision"][0, :, label, 0, -1], atol=1e-9)

    right = wrong = 0
    for image in (image for image in theirs.evalImgs if image and image["aRng"] == theirs.params.areaRng[0]):
        counted = (np.array(image["dtScores"]) >= 0.5) & ~image["dtIgnore"][0].astype(bool)
        right += (counted & (image["dtMatches"][0] > 0)).sum()
        wrong += (counted & (image["dtMatches"][0] == 0)).sum()
    counts = ours.at_threshold.confusions
    assert sum(counts[brand, brand] for brand in BRANDS) == right
    assert sum(mistake.found is not None for mistake in ours.at_threshold.mistakes) == wrong


def test_aspect_ratio_classes():
    square, tall, wide = (0, 0, 40, 40), (100, 0, 120, 60), (0, 100, 200, 120)
    labelled = LabelledSet(BRANDS, (sample((0, square, False), (0, tall, False), (0, wide, False)),))
    found = [Detection("a", 0.9, (500, 500, 700, 520)), Detection("a", 0.8, wide), Detection("a", 0.7, tall)]
    by_aspect = score_detections(labelled, [found]).by_aspect.values()
    assert [(one.boxes, round(one.ap50, 6)) for one in by_aspect] == [(1, 0), (1, 1), (1, 0.5)]


def test_errors_at_a_threshold():
    here, there, far = (0, 0, 40, 40), (100, 0, 140, 40), (300, 300, 400, 400)
    samples = sample((0, here, False), (1, there, False)), sample((0, here, False), (0, far, True)), sample(), sample()
    found = [
        [Detection("a", 0.9, here), Detection("a", 0.8, there)],
        [Detection("a", 0.9, (0, 0, 40, 15)), Detection("a", 0.9, (310, 310, 320, 320)), Detection("a", 0.4, here)],
        [Detection("c", 0.5, here)],
        [Detection("unknown", 1, here)],
    ]
    judged = score_detections(LabelledSet(BRANDS, samples), found).at_threshold
    assert [mistake.kind for mistake in judged.mistakes] == ["wrong brand", "loose box", "missed", "false alarm"]
    assert judged.confusions == {("a", "a"): 1, ("b", "a"): 1, (None, "a"): 1, ("a", None): 1, (None, "c"): 1}
    assert (judged.precision, judged.recall) == pytest.approx((1 / 4, 1 / 3))
    assert (judged.false_alarm_share, judged.absent_brand_share) == (0.75, 0.25)


def test_nothing_detected_scores_zero_and_nothing_labelled_is_undefined():
    assert score_detections(LabelledSet(BRANDS, (sample((0, (0, 0, 9, 9), False)),)), [[]]).map50 == 0
    assert math.isnan(score_detections(LabelledSet(BRANDS, (sample(),)), [[]]).map50)
