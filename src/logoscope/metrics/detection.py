"""Scoring detections against labels. Every figure is a fraction, and NaN where there is nothing to score."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.detections import DEFAULT_MIN_SCORE, Detection
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.stats import describe
from logoscope.metrics.detection_ap import precision_tables
from logoscope.metrics.detection_errors import AtThreshold, judge


@dataclass(frozen=True, slots=True)
class Average:
    """Average precision over some of the boxes: a mean over the brands that have such boxes."""

    boxes: int
    ap50: float
    ap50_95: float


@dataclass(frozen=True)
class DetectionScores:
    photos: int
    boxes: int
    map50: float
    map50_95: float
    by_size: Mapping[str, Average]
    by_aspect: Mapping[str, Average]
    by_brand: Mapping[str, Average]  # the brands that have boxes
    curves: Mapping[str, Floats]  # each brand's precision at IoU 0.5, at recall 0, 0.01 … 1
    at_threshold: AtThreshold


def _average(boxes: int, brands: Sequence[Floats]) -> Average:
    """`brands` holds each brand's AP at the ten IoUs."""
    if not brands:
        return Average(boxes, math.nan, math.nan)
    mean = np.mean(brands, axis=0)
    return Average(boxes, float(mean[0]), float(mean.mean()))


def score_detections(
    labelled: LabelledSet, detections: Sequence[Sequence[Detection]], min_score: float = DEFAULT_MIN_SCORE
) -> DetectionScores:
    """`detections` holds a list for each sample. Those of a brand that the set doesn't name can't be judged.

    Average precision uses every detection, whatever its score; `min_score` applies to `at_threshold` alone.
    """
    counts = describe(labelled)
    averages = defaultdict(list)
    by_brand, curves = {}, {}
    for brand, tables in precision_tables(labelled, detections):
        by_brand[brand] = _average(counts.by_brand[brand].boxes, [tables["all"].mean(axis=1)])
        curves[brand] = tables["all"][0].copy()
        for name, table in tables.items():
            if not np.isnan(table[0, 0]):
                averages[name].append(table.mean(axis=1))
    whole = _average(counts.whole.boxes, averages["all"])
    return DetectionScores(
        photos=len(labelled.samples),
        boxes=whole.boxes,
        map50=whole.ap50,
        map50_95=whole.ap50_95,
        by_size={name: _average(count, averages[name]) for name, count in counts.whole.sizes.items()},
        by_aspect={name: _average(count, averages[name]) for name, count in counts.whole.aspects.items()},
        by_brand=by_brand,
        curves=curves,
        at_threshold=judge(labelled, detections, min_score),
    )
