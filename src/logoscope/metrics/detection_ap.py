"""COCO's average precision, from faster-coco-eval.

It is run on one brand at a time, over the pictures where that brand is labelled or detected: on a whole set its time
and memory grow with pictures × brands, which is too much for thousands of brands.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from logoscope.core.arrays import Floats
from logoscope.core.detections import Detection
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.shapes import ASPECTS, SIZES, aspect

RECALLS = np.linspace(0, 1, 101)
_MOST_DETECTIONS = 100  # a brand and picture

_Entries = list[dict[str, Any]]


def _entry(picture: int, box: Sequence[float], **rest: float) -> dict[str, Any]:
    left, top, right, bottom = map(float, box)
    return {"image_id": picture, "category_id": 1, "bbox": [left, top, right - left, bottom - top], **rest}


def _precision(truth: _Entries, found: _Entries, measure: Floats, ranges: Sequence[tuple[float, float]]) -> Floats:
    """(IoU, recall, range). COCO's ranges apply to `area`, so `measure`, whatever it is, goes under that name."""
    for key, (entry, value) in enumerate(zip(truth + found, measure.tolist(), strict=True), 1):
        entry.update(id=key, area=value)
    frame = {"images": [{"id": key} for key in {entry["image_id"] for entry in truth + found}]}
    frame["categories"] = [{"id": 1}]
    scorer = COCOeval_faster(COCO({**frame, "annotations": truth}), COCO({**frame, "annotations": found}), "bbox")
    scorer.params.areaRng = [[float(low), min(high, 1e18)] for low, high in ranges]
    scorer.params.maxDets = [_MOST_DETECTIONS]
    scorer.evaluate()
    scorer.accumulate()
    precision = np.asarray(scorer.eval["precision"])[:, :, 0, :, 0]
    return np.where(precision < 0, np.nan, precision)


def _brand_precision(truth: _Entries, found: _Entries) -> Mapping[str, Floats]:
    sides = np.array([[0, 0, *entry["bbox"][2:]] for entry in truth + found])
    by_size = _precision(truth, found, sides[:, 2] * sides[:, 3], [(0, np.inf), *SIZES.values()])
    # COCO's ranges include both ends; a box of exactly 3:1 belongs to the upper class alone.
    by_aspect = _precision(truth, found, aspect(sides), [(low, high - 1e-9) for low, high in ASPECTS.values()])
    tables = np.concatenate([by_size, by_aspect], axis=2).transpose(2, 0, 1)
    return dict(zip(("all", *SIZES, *ASPECTS), tables, strict=True))


def precision_tables(
    labelled: LabelledSet, detections: Sequence[Sequence[Detection]]
) -> Iterator[tuple[str, Mapping[str, Floats]]]:
    """For each brand that has boxes, and for "all" and each class of size and shape: precision at 10 IoUs × `RECALLS`.

    A class without boxes is NaN.
    """
    truth: defaultdict[str, _Entries] = defaultdict(list)
    found: defaultdict[str, _Entries] = defaultdict(list)
    for picture, (sample, seen) in enumerate(zip(labelled.samples, detections, strict=True), 1):
        for box, label, crowd in zip(sample.boxes.tolist(), sample.labels.tolist(), sample.crowd.tolist(), strict=True):
            truth[labelled.brands[label]].append(_entry(picture, box, iscrowd=int(crowd)))
        for detection in seen:
            found[detection.brand].append(_entry(picture, detection.box, score=float(detection.score), iscrowd=0))
    for brand in labelled.brands:
        if not all(entry["iscrowd"] for entry in truth[brand]):
            yield brand, _brand_precision(truth[brand], found[brand])
