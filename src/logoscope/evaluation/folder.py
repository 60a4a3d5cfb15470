"""The files that `eval` writes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import write_text
from logoscope.core.json_text import parse_json
from logoscope.core.tables import write_csv
from logoscope.core.written import Written
from logoscope.datasets.zipped import as_named
from logoscope.evaluation.outcome import Evaluation
from logoscope.metrics.detection_errors import NOTHING

SCORES = "scores.json"
CURVES = "precision-recall.png"
CONFUSIONS = "confusions.csv"
CONFUSIONS_PLOT = "confusions.png"
ERRORS = "errors.csv"
WORST_ERRORS = "worst-errors.jpg"
_FILES = (SCORES, CURVES, CONFUSIONS, CONFUSIONS_PLOT, ERRORS, WORST_ERRORS)


def _earlier(out: Path) -> Written:
    """The files of an earlier `eval`. 0.2.0 kept no list, so its files are known by their `scores.json`."""
    written = Written(out, "eval")
    with suppress(OSError, ValueError, TypeError):
        if not written and {"version", "map50_95", "not_sought"} <= set(parse_json((out / SCORES).read_bytes())):
            written.record(_FILES)
    return written


def check_folder(out: Path, overwrite: bool) -> None:
    """Raises unless the scores can be saved there. `overwrite` gives up earlier scores, and no other file."""
    if out.exists() and not out.is_dir():
        raise LogoscopeError(f"{out} is not a folder")
    _earlier(out).refuse_foreign(_FILES)
    if not overwrite and (taken := [name for name in _FILES if (out / name).exists()]):
        raise LogoscopeError(f"{out / taken[0]} is already there; choose another folder, or pass --overwrite")


def _error_rows(evaluation: Evaluation) -> Iterator[list[object]]:
    for mistake in evaluation.scores.at_threshold.mistakes:
        found, path = mistake.found, evaluation.labelled.samples[mistake.sample].path
        said = (found.brand, found.score) if found else ("", "")
        yield [as_named(path), mistake.kind, mistake.brand or "", *said, *(round(edge, 1) for edge in mistake.box)]


def write_evaluation(evaluation: Evaluation, out: Path) -> None:
    from logoscope.evaluation import plots  # matplotlib takes a second to import

    written = _earlier(out)
    written.remove()
    scores = evaluation.scores
    pairs = scores.at_threshold.confusions.most_common()
    rows = ((truth or NOTHING, said or NOTHING, count) for (truth, said), count in pairs)
    write_csv(written.claim(CONFUSIONS), ["labelled", "detected", "boxes"], rows)
    header = ["source", "error", "labelled", "detected", "score", "x0", "y0", "x1", "y1"]
    write_csv(written.claim(ERRORS), header, _error_rows(evaluation))
    plots.save(plots.precision_recall(scores), written.claim(CURVES))
    plots.save(plots.confusions(scores), written.claim(CONFUSIONS_PLOT))
    plots.save(plots.worst_errors(evaluation.labelled, scores.at_threshold), written.claim(WORST_ERRORS))
    write_text(written.claim(SCORES), json.dumps(evaluation.to_record(), indent=2) + "\n")
