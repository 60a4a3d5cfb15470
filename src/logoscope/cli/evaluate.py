"""`eval`."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from logoscope.cli.console import out, print_table, progress
from logoscope.cli.data import Data, SkipBroken, print_notes
from logoscope.cli.find import EffortOption
from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.core.effort import DEFAULT_EFFORT

if TYPE_CHECKING:
    from logoscope.evaluation.outcome import Evaluation
    from logoscope.metrics.detection import Average
    from logoscope.metrics.detection_errors import AtThreshold

app = typer.Typer()

_BRANDS_SHOWN = 40
_CONFUSIONS_SHOWN = 5


def _points(fraction: float, unit: str = "") -> str:
    return "–" if math.isnan(fraction) else f"{100 * fraction:.1f}{unit}"


def _print_averages(name: str, averages: Mapping[str, "Average"]) -> None:
    out.print()
    rows = ([key, f"{one.boxes:,}", _points(one.ap50), _points(one.ap50_95)] for key, one in averages.items())
    print_table([name, "boxes", "AP50", "AP50:95"], rows)


def _print_threshold(judged: "AtThreshold") -> None:
    out.print(
        f"\nAt a score of {judged.min_score:g}: precision {_points(judged.precision, '%')}, "
        f"recall {_points(judged.recall, '%')}\n"
        f"Photos with a false alarm: {_points(judged.false_alarm_share, '%')}; "
        f"with a brand that isn't in them: {_points(judged.absent_brand_share, '%')}"
    )
    mixed = [(*pair, count) for pair, count in judged.confusions.most_common() if all(pair) and pair[0] != pair[1]]
    if mixed:
        out.print()
        print_table(["labelled", "taken for", "boxes"], mixed[:_CONFUSIONS_SHOWN])


def _print_scores(evaluation: "Evaluation") -> None:
    scores = evaluation.scores
    part = "" if evaluation.split == "all" else f" (the {evaluation.split} split)"
    out.print(f"{scores.photos:,} photos{part}, {scores.boxes:,} boxes, {len(scores.by_brand):,} brands")
    out.print(f"mAP50 {_points(scores.map50)}   mAP50:95 {_points(scores.map50_95)}")
    brands = sorted(scores.by_brand.items(), key=lambda item: -item[1].ap50)
    heading = "brand" if len(brands) <= _BRANDS_SHOWN else f"brand (the worst {_BRANDS_SHOWN})"
    _print_averages(heading, dict(brands[-_BRANDS_SHOWN:]))
    _print_averages("size", scores.by_size)
    _print_averages("aspect ratio", scores.by_aspect)
    _print_threshold(scores.at_threshold)


@app.command("eval")
def evaluate_command(
    logos: Annotated[
        Path,
        typer.Argument(
            metavar="LOGOS", help="Logos, a gallery or a trained model; or a folder or .jsonl file that `find` wrote."
        ),
    ],
    data: Data,
    folder: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Save the scores, plots and worst errors here.")
    ] = None,
    split: Annotated[
        Literal["train", "val", "test", "all"] | None,
        typer.Option(help="The pictures to score. By default test, or else val, or else all."),
    ] = None,
    min_score: Annotated[
        float, typer.Option(min=0, max=1, help="The threshold for precision, recall and errors. AP needs none.")
    ] = DEFAULT_MIN_SCORE,
    effort: EffortOption = DEFAULT_EFFORT,
    skip_broken: SkipBroken = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace earlier scores in DIR.")] = False,
) -> None:
    """Score logos, a trained model or stored detections on a labelled set."""
    from logoscope.evaluation.evaluate import evaluate

    with progress("Scoring") as advance:
        evaluation = evaluate(
            logos,
            data,
            folder,
            split=split,
            min_score=min_score,
            effort=effort,
            skip_broken=skip_broken,
            overwrite=overwrite,
            progress=advance,
        )
    print_notes(evaluation.notes)
    _print_scores(evaluation)
    if folder is not None:
        out.print(f"\nScores, plots and the worst errors are in {folder}")
