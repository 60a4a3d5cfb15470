"""What goes right and wrong at one threshold, box by box."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.boxes import area, as_boxes, intersection, iou
from logoscope.core.detections import Detection
from logoscope.datasets.labelled import LabelledSet, Sample

NOTHING = "(nothing)"  # in tables, the other side of a miss or a false alarm
_MATCH = 0.5
_NEAR = 0.1

Kind: TypeAlias = Literal["right", "wrong brand", "loose box", "false alarm", "missed"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """A detection, a labelled box, or one of each."""

    kind: Kind
    sample: int  # its position in the set
    box: tuple[float, ...]  # the detection's or, for a miss, the label's
    found: Detection | None
    brand: str | None  # of the labelled box, if one was matched or missed


@dataclass(frozen=True)
class AtThreshold:
    """Matches need an IoU of 0.5. A share of nothing is NaN."""

    min_score: float
    precision: float
    recall: float
    false_alarm_share: float  # of photos, with any wrong detection
    absent_brand_share: float  # of photos, with a detection of a brand that is labelled nowhere in them
    confusions: Counter[tuple[str | None, str | None]]  # (labelled brand, detected brand); None is "nothing"
    mistakes: tuple[Outcome, ...]


def _outcomes(index: int, sample: Sample, names: Sequence[str], found: list[Detection]) -> Iterator[Outcome]:
    """COCO's matching first: best detection first, each takes its closest free box. What is left is then explained."""
    boxes = as_boxes([detection.box for detection in found])
    overlaps = iou(boxes, sample.boxes)
    in_crowd = (intersection(boxes, sample.boxes) >= _MATCH * area(boxes)[:, None]) & (overlaps > 0) & sample.crowd
    free = ~sample.crowd
    brands = np.array(names, object)

    def take(candidates: Floats) -> int | None:
        matching = np.flatnonzero(free & (candidates >= _MATCH))[::-1]  # of equals, COCO takes the last
        if not len(matching):
            return None
        closest = int(matching[candidates[matching].argmax()])
        free[closest] = False
        return closest

    wrong = []
    for detection, overlap, crowded in zip(found, overlaps, in_crowd, strict=True):
        same = brands == detection.brand
        if (truth := take(overlap * same)) is not None:
            yield Outcome("right", index, detection.box, detection, names[truth])
        elif not (crowded & same).any():
            wrong.append((detection, overlap, same))
    for detection, overlap, same in wrong:
        if (truth := take(overlap)) is not None:
            yield Outcome("wrong brand", index, detection.box, detection, names[truth])
        else:
            kind: Kind = "loose box" if (overlap[same] >= _NEAR).any() else "false alarm"
            yield Outcome(kind, index, detection.box, detection, None)
    for left in np.flatnonzero(free).tolist():
        yield Outcome("missed", index, tuple(sample.boxes[left].tolist()), None, names[left])


def _share(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


def judge(labelled: LabelledSet, detections: Sequence[Sequence[Detection]], min_score: float) -> AtThreshold:
    known = set(labelled.brands)
    confusions: Counter[tuple[str | None, str | None]] = Counter()
    mistakes = []
    absent = 0
    for index, (sample, seen) in enumerate(zip(labelled.samples, detections, strict=True)):
        names = [labelled.brands[label] for label in sample.labels.tolist()]
        found = sorted((one for one in seen if one.score >= min_score and one.brand in known), key=lambda d: -d.score)
        absent += any(one.brand not in names for one in found)
        for outcome in _outcomes(index, sample, names, found):
            confusions[outcome.brand, outcome.found.brand if outcome.found else None] += 1
            if outcome.kind != "right":
                mistakes.append(outcome)
    right = sum(count for (truth, said), count in confusions.items() if truth == said)
    return AtThreshold(
        min_score=min_score,
        precision=_share(right, sum(count for (_, said), count in confusions.items() if said is not None)),
        recall=_share(right, sum(count for (truth, _), count in confusions.items() if truth is not None)),
        false_alarm_share=_share(len({one.sample for one in mistakes if one.found}), len(labelled.samples)),
        absent_brand_share=_share(absent, len(labelled.samples)),
        confusions=confusions,
        mistakes=tuple(mistakes),
    )
