"""`report`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logoscope.cli import console
from logoscope.core.errors import LogoscopeError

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
        str | None, typer.Option("--price-30s", "--price", metavar="AMOUNT", help="The price of a 30-second advert.")
    ] = None,
    audience: Annotated[
        str | None, typer.Option(metavar="COUNT", help="The number of viewers. With --cpm it stands in for a price.")
    ] = None,
    cpm: Annotated[
        str | None, typer.Option(metavar="AMOUNT", help="The cost of a 30-second advert for a thousand viewers.")
    ] = None,
    currency: Annotated[str, typer.Option(help="Shown beside values, such as EUR.")] = "",
    weight: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=NUMBER",
            help="Sets size, position, duration or clutter (0 to 1), full_size or full_seconds. May be repeated.",
        ),
    ] = None,
    brand: Annotated[list[str] | None, typer.Option(help="Show only this brand. May be repeated.")] = None,
    period: Annotated[float, typer.Option(help="The step of the split over time, in seconds.")] = 60.0,
    reel: Annotated[
        list[str] | None, typer.Option(metavar="BRAND", help="Write a video of its appearances. May be repeated.")
    ] = None,
    workbook: Annotated[bool, typer.Option(help="Write report.xlsx.")] = True,
    title: Annotated[str | None, typer.Option(help="The page's heading.")] = None,
    photos_in: Annotated[
        Path | None, typer.Option(exists=True, file_okay=False, help="Where the photos and videos are now, if moved.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The folder to write to.", show_default="DIR")] = None,
) -> None:
    """Write exposure figures or photo evidence from a search, without detecting again."""
    from logoscope.exposure.report import write_report

    written = write_report(
        folder,
        min_score,
        price_30s,
        min_seconds,
        out=out,
        currency=currency,
        title=title,
        photos_in=photos_in,
        brands=brand or (),
        audience=audience,
        cpm=cpm,
        weights=dict(map(_named_weight, weight or ())),
        period_seconds=period,
        reel=reel or (),
        workbook=workbook,
    )
    _print_figures(written)
    for caveat in written.caveats:
        console.err.print(f"note: {caveat}")
    sheets = ", ".join(path.name for path in written.files if path != written.page)
    console.out.print(f"Wrote {written.page} with {sheets}{', replacing the earlier report' * written.replaced}.")


def _named_weight(text: str) -> tuple[str, str]:
    name, equals, number = text.partition("=")
    if not equals:
        raise LogoscopeError(f"a weight is given as NAME=NUMBER, such as size=0.5, not as '{text}'")
    return name.strip().replace("-", "_"), number


def _print_figures(written: "Report") -> None:
    brands = written.brands
    columns = {"brand": [one.brand for one in brands]}
    if written.videos:
        columns["seconds"] = [f"{one.seconds:,.1f}" for one in brands]
        columns["appearances"] = [f"{one.appearances:,}" for one in brands]
        columns["share of\nvoice"] = [f"{one.share_of_voice:.1%}" for one in brands]
    if any(one.weighted_value is not None for one in brands):
        columns["weighted\nvalue"] = [f"{one.weighted_value:,.2f}" for one in brands]
        columns["undiscounted\nmedia value"] = [f"{one.media_value:,.2f}" for one in brands]
    if written.photos:
        columns["photos"] = [f"{one.photos:,}" for one in brands]
    console.print_table(list(columns), zip(*columns.values(), strict=True))
