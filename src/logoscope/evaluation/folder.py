"""The files that `eval` writes."""

import json
from collections.abc import Iterator
from pathlib import Path

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import write_text
from logoscope.core.tables import write_csv
from logoscope.datasets.zipped import as_named
from logoscope.evaluation.outcome import Evaluation
from logoscope.metrics.detection_errors import NOTHING

SCORES = "scores.json"
CURVES = "precision-recall.png"
CONFUSIONS = "confusions.csv"
CONFUSIONS_PLOT = "confusions.png"
ERRORS = "errors.csv"
WORST_ERRORS = "worst-errors.jpg"


def refuse_earlier_scores(out: Path) -> None:
    if out.exists() and not out.is_dir():
        raise LogoscopeError(f"{out} is not a folder")
    for name in (SCORES, CURVES, CONFUSIONS, CONFUSIONS_PLOT, ERRORS, WORST_ERRORS):
        if (out / name).exists():
            raise LogoscopeError(f"{out / name} is already there; choose another folder, or pass --overwrite")


def _error_rows(evaluation: Evaluation) -> Iterator[list[object]]:
    for mistake in evaluation.scores.at_threshold.mistakes:
        found, path = mistake.found, evaluation.labelled.samples[mistake.sample].path
        said = (found.brand, found.score) if found else ("", "")
        yield [as_named(path), mistake.kind, mistake.brand or "", *said, *(round(edge, 1) for edge in mistake.box)]


def write_evaluation(evaluation: Evaluation, out: Path) -> None:
    from logoscope.evaluation import plots  # matplotlib takes a second to import

    scores = evaluation.scores
    pairs = scores.at_threshold.confusions.most_common()
    rows = ((truth or NOTHING, said or NOTHING, count) for (truth, said), count in pairs)
    write_csv(out / CONFUSIONS, ["labelled", "detected", "boxes"], rows)
    header = ["source", "error", "labelled", "detected", "score", "x0", "y0", "x1", "y1"]
    write_csv(out / ERRORS, header, _error_rows(evaluation))
    plots.save(plots.precision_recall(scores), out / CURVES)
    plots.save(plots.confusions(scores), out / CONFUSIONS_PLOT)
    plots.save(plots.worst_errors(evaluation.labelled, scores.at_threshold), out / WORST_ERRORS)
    write_text(out / SCORES, json.dumps(evaluation.to_record(), indent=2) + "\n")
