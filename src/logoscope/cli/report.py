"""`report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logoscope.cli import console

if TYPE_CHECKING:
    from logoscope.exposure.report import Report

app = typer.Typer()


@app.command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `find` wrote.")],
    min_score: Annotated[
        float | None, typer.Option(help="Count detections from this score.", show_default="that of the search")
    ] = None,
    min_seconds: Annotated[float, typer.Option(help="Count appearances from this length.")] = 1.0,
    price_30s: Annotated[
        float | None, typer.Option("--price-30s", "--price", help="The price of a 30-second advert, for media value.")
    ] = None,
    currency: Annotated[str, typer.Option(help="Shown beside media values, such as EUR.")] = "",
    title: Annotated[str | None, typer.Option(help="The page's heading.")] = None,
    photos_in: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Where the photos are now, if they have moved.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write to.", show_default="DIR")] = None,
) -> None:
    """Write exposure figures or photo evidence from a search, without detecting again."""
    from logoscope.exposure.report import write_report

    written = write_report(
        folder, min_score, price_30s, min_seconds, out=out, currency=currency, title=title, photos_in=photos_in
    )
    _print_figures(written, priced=price_30s is not None)
    for caveat in written.caveats:
        console.err.print(f"note: {caveat}")
    sheets = ", ".join(path.name for path in written.files if path != written.page)
    console.out.print(f"Wrote {written.page} with {sheets}{', replacing the earlier report' * written.replaced}.")


def _print_figures(written: "Report", priced: bool) -> None:
    brands = written.brands
    columns = {"brand": [one.brand for one in brands]}
    if written.videos:
        columns["seconds"] = [f"{one.seconds:,.1f}" for one in brands]
        columns["appearances"] = [f"{one.appearances:,}" for one in brands]
        columns["share of voice"] = [f"{one.share_of_voice:.1%}" for one in brands]
    if written.videos and priced:
        columns["media value"] = [f"{one.media_value:,.2f}" for one in brands]
    if written.photos:
        columns["photos"] = [f"{one.photos:,}" for one in brands]
    console.print_table(list(columns), zip(*columns.values(), strict=True))
