"""What an evaluation found."""

import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from logoscope.datasets.labelled import LabelledSet
from logoscope.metrics.detection import Average, DetectionScores

FORMAT_VERSION = 1


def _rounded(record: Mapping[str, Any]) -> dict[str, Any]:
    """JSON has no NaN."""
    return {
        key: (None if math.isnan(value) else round(value, 6)) if isinstance(value, float) else value
        for key, value in record.items()
    }


def _table(averages: Mapping[str, Average]) -> dict[str, Any]:
    return {name: _rounded(asdict(average)) for name, average in averages.items()}


@dataclass(frozen=True)
class Evaluation:
    scores: DetectionScores
    labelled: LabelledSet  # the pictures and brands that were scored
    split: str
    model_version: str | None
    not_sought: tuple[str, ...]  # brands left out: labelled, but not looked for
    not_labelled: tuple[str, ...]  # brands left out: looked for, but unknown to the set
    notes: tuple[str, ...]

    def to_record(self) -> dict[str, Any]:
        """The content of `scores.json`."""
        scores, at = self.scores, self.scores.at_threshold
        shares = ("min_score", "precision", "recall", "false_alarm_share", "absent_brand_share")
        return {
            "version": FORMAT_VERSION,
            "model_version": self.model_version,
            "split": self.split,
            **_rounded({key: getattr(scores, key) for key in ("photos", "boxes", "map50", "map50_95")}),
            "at_threshold": _rounded({key: getattr(at, key) for key in shares}),
            "by_size": _table(scores.by_size),
            "by_aspect": _table(scores.by_aspect),
            "by_brand": _table(scores.by_brand),
            "not_sought": self.not_sought,
            "not_labelled": self.not_labelled,
            "notes": self.notes,
        }
