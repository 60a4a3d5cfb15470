"""`similar`."""

from pathlib import Path
from typing import Annotated

import typer

from logoscope.cli import console
from logoscope.core.likeness import DEFAULT_TOP, NO_LEGAL_OPINION, Measure

app = typer.Typer()

_PRINTED = 10


@app.command()
def similar(
    logo: Annotated[Path, typer.Argument(help="One logo file.")],
    register: Annotated[Path, typer.Argument(help="The marks: a folder of logo files, a saved gallery or an index.")],
    out: Annotated[Path, typer.Option(help="The folder for similar.csv and similar.html.")],
    names: Annotated[list[str] | None, typer.Option("--name", help="What the logo is called. Repeatable.")] = None,
    top: Annotated[int, typer.Option(min=1, help="How many brands to list.")] = DEFAULT_TOP,
    by: Annotated[Measure, typer.Option(help="What to rank by.")] = Measure.LIKENESS,
) -> None:
    """Rank marks by their likeness to a logo: as a whole, by symbol and by name."""
    from logoscope.index.similar import similar as rank
    from logoscope.index.similar.output import PAGE

    with console.progress("Reading the register") as progress:
        found = rank(logo, register, out, names=names or (), top=top, by=by, progress=progress)
    for fault in found.faults:
        console.err.print(f"error: {fault}")
    rows = (
        (mark.brand, *("" if (score := getattr(mark, one)) is None else f"{score:.2f}" for one in Measure))
        for mark in found[:_PRINTED]
    )
    console.print_table(("brand", *Measure), rows)
    for line in (*found.notes, NO_LEGAL_OPINION, f"Marks compared: {found.compared:,}. See {out / PAGE}"):
        console.out.print(line)
    if found.faults:
        raise typer.Exit(1)
