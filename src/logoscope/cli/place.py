"""`place`."""

import math
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from logoscope.cli import console
from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.core.errors import LogoscopeError

app = typer.Typer()


@app.command()
def place(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `find` wrote.")],
    name: Annotated[str | None, typer.Argument(help="Such as board or shirt. Without it, tracks are listed.")] = None,
    track: Annotated[list[int] | None, typer.Option(help="A track's number. May be repeated.")] = None,
    brand: Annotated[list[str] | None, typer.Option(help="Only this brand's tracks. May be repeated.")] = None,
    video: Annotated[str | None, typer.Option(help="Only this video's tracks.")] = None,
    between: Annotated[
        tuple[float, float] | None, typer.Option(metavar="START END", help="Only those around these seconds.")
    ] = None,
    region: Annotated[
        tuple[float, float, float, float] | None,
        typer.Option(metavar="X0 Y0 X1 Y1", help="Only those in this part of the screen, from 0 to 1."),
    ] = None,
    rest: Annotated[bool, typer.Option("--rest", help="Only those that have no placement yet.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="Take the chosen tracks' placements away.")] = False,
    min_score: Annotated[float, typer.Option(min=0, max=1, help="List tracks from this score.")] = DEFAULT_MIN_SCORE,
) -> None:
    """Name groups of tracks, such as board or shirt, by which the report splits exposure."""
    from logoscope.exposure.placements import Placements
    from logoscope.exposure.screen import area, zone_of
    from logoscope.exposure.tracks import select_tracks
    from logoscope.media.video.decoding import clock
    from logoscope.search.folder import Run

    if name is not None and clear:
        raise LogoscopeError("give a placement's name or --clear, not both")
    changing = clear or name is not None
    if changing and not (track or brand or video or between or region or rest):
        raise LogoscopeError("say which tracks are meant: --track, --brand, --video, --between, --region or --rest")
    placements = Placements(run := Run.open_detections(folder))
    between, region = between or (0, math.inf), region or (0, 0, 1, 1)
    tracks = select_tracks(run, video=video, numbers=track or (), brands=brand or (), between=between, region=region)
    tracks = [one for one in tracks if not (rest and placements.on(one.frame, one.found))]
    if changing:
        if not tracks:
            raise LogoscopeError("no track meets these conditions")
        placements.place(((one.frame, one.found) for one in tracks), name)
    listed = [one for one in tracks if track or one.score >= min_score]
    header = "track", "brand", "start", "seconds", "position", "size", "placement"
    for source, own in groupby(listed, lambda one: one.frame.source):
        rows = (
            (
                *(one.found.track or "", one.brand, clock(one.start), f"{one.end - one.start:.1f}"),
                *(zone_of(one.box), f"{area(one.box):.2%}", placements.on(one.frame, one.found) or ""),
            )
            for one in own
        )
        console.print_table(header, rows, source)
    if unlisted := len(tracks) - len(listed):
        console.out.print(f"And {unlisted:,} more with a score under {min_score:g}.")
