"""`data stats`, `data check` and `data convert`."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from logoscope.cli.console import err, out, print_table, progress

if TYPE_CHECKING:
    from logoscope.datasets.stats import Counts, Stats

app = typer.Typer(no_args_is_help=True, help="Describe, check and convert labelled data sets.")

Data = Annotated[
    Path,
    typer.Argument(metavar="DATA", help="Labels: a file, folder or zip as COCO, VOC, YOLO or a labelling tool has it."),
]
SkipBroken = Annotated[
    bool, typer.Option("--skip-broken", help="Leave out, and name, each broken picture or label instead of stopping.")
]


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        err.print(f"note: {note}")


def _row(name: str, counts: "Counts") -> list[str]:
    parts = [*counts.sizes.values(), *counts.aspects.values()]
    shares = [f"{part / counts.boxes:.1%}" if counts.boxes else "–" for part in parts]
    return [name, f"{counts.pictures:,}", f"{counts.boxes:,}", *shares]


def _print_stats(found: "Stats", top: int) -> None:
    whole = found.whole
    out.print(f"{whole.pictures:,} pictures, {whole.boxes:,} boxes, {len(found.by_brand):,} brands")
    others = {
        **{f"pictures in {split}": count for split, count in found.splits.items()},
        "pictures without boxes": found.empty_pictures,
        "crowd or difficult boxes, not counted here": found.crowds,
    }
    for name, count in others.items():
        if count:
            out.print(f"{name}: {count:,}")
    out.print()
    brands = sorted(found.by_brand.items(), key=lambda item: -item[1].boxes)
    shown = brands[: top or None]
    print_table(
        ["brand", "pictures", "boxes", *whole.sizes, *whole.aspects],
        [_row("(all)", whole), *(_row(*item) for item in shown)],
        "Boxes by size and by aspect ratio",
    )
    if len(shown) < len(brands):
        out.print(f"and {len(brands) - len(shown):,} brands with fewer boxes; --top 0 lists all")


@app.command()
def stats(
    data: Data,
    top: Annotated[int, typer.Option(min=0, help="The number of brands to list; 0 lists all.")] = 40,
    as_json: Annotated[bool, typer.Option("--json", help="Print every count as JSON.")] = False,
    skip_broken: SkipBroken = False,
) -> None:
    """Count pictures and boxes, by size, aspect ratio and brand."""
    from logoscope.datasets.read import read_labels
    from logoscope.datasets.stats import describe

    labelled = read_labels(data, skip_broken=skip_broken, open_pictures=False)
    print_notes(labelled.notes)
    found = describe(labelled)
    if as_json:
        out.print(json.dumps(asdict(found), indent=2))
    else:
        _print_stats(found, top)


@app.command()
def check(
    data: Data, strict: Annotated[bool, typer.Option("--strict", help="Exit with 1 for notes too.")] = False
) -> None:
    """List every broken label and picture. Exits with 1 if there is one."""
    from logoscope.datasets.check import check_labels

    with progress("Checking") as advance:
        labelled, problems = check_labels(data, advance)
    for kind, listed in (("note", problems.notes), ("error", problems.errors)):
        if listed:
            out.print("\n".join(f"{kind}: {problem}" for problem in listed))
    out.print(
        f"pictures with sound labels: {len(labelled.samples):,}; "
        f"errors: {len(problems.errors):,}; notes: {len(problems.notes):,}"
    )
    if problems.errors or (strict and problems.notes):
        raise typer.Exit(1)


@app.command()
def convert(
    data: Data,
    to: Annotated[Literal["coco", "voc", "yolo"], typer.Option(help="The layout to write.")],
    folder: Annotated[Path, typer.Option("--out", metavar="DIR", help="A new or empty folder.")],
    skip_broken: SkipBroken = False,
) -> None:
    """Copy a set, with its pictures and its splits, into another layout."""
    from logoscope.datasets.convert import convert_labels

    labelled = convert_labels(data, to, folder, skip_broken=skip_broken)
    print_notes(labelled.notes)
    boxes = sum(len(sample.boxes) for sample in labelled.samples)
    out.print(f"Wrote {len(labelled.samples):,} pictures and {boxes:,} boxes to {folder}")
