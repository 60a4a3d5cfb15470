"""`discover`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from logoscope.cli import console
from logoscope.cli.ray_option import RayCommand, RayOption
from logoscope.core.detections import DEFAULT_FPS
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.runtime.device import Device

app = typer.Typer()

_PRINTED = 30


@app.command(cls=RayCommand)
def discover(
    inputs: Annotated[list[str], typer.Argument(help="Photos, videos and folders, by path or URL; or one index.")],
    out: Annotated[str, typer.Option(help="The folder for the results, the page and the gallery.")],
    known: Annotated[str | None, typer.Option(help="Logos that you have, as `find` takes them.")] = None,
    min_reach: Annotated[
        int | None, typer.Option(help="The least photos and frames of a group. By default it grows with the pile.")
    ] = None,
    effort: Annotated[Effort, typer.Option(help="Speed or accuracy.")] = DEFAULT_EFFORT,
    fps: Annotated[float, typer.Option(help="Video frames to look at a second.")] = DEFAULT_FPS,
    device: Annotated[Device, typer.Option(help="Where the networks run.")] = Device.CPU,
    ray: RayOption = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier discovery.")] = False,
) -> None:
    """Group the logos that recur in photos and videos, with no gallery."""
    from logoscope.index.discover import Kind
    from logoscope.index.discover import discover as discover_logos
    from logoscope.index.discover.output import PAGE

    with console.progress("Discovering") as progress:
        found = discover_logos(
            inputs,
            out,
            known=known,
            min_reach=min_reach,
            fps=fps,
            effort=effort,
            device=device,
            ray=ray,
            overwrite=overwrite,
            progress=lambda share: progress(round(1000 * share), 1000),
        )
    for result in (faults := [result for result in found.results if result.error is not None]):
        console.err.print(f"error: {result.source}: {result.error}")
    if logos := [group for group in found.groups if group.kind == Kind.LOGO]:
        rows = ((group.name, group.photos, group.frames, group.hits) for group in logos[:_PRINTED])
        console.print_table(("group", "photos", "frames", "hits"), rows)
    for note in found.notes:
        console.out.print(note)
    kinds = Counter(group.kind for group in found.groups)
    console.out.print(
        f"Logos that recur: {len(logos):,}{f'; known: {kinds[Kind.KNOWN]:,}' * bool(known)}; overlays and plain text"
        f" set apart: {kinds[Kind.OVERLAY] + kinds[Kind.TEXT]:,}. See {Path(out, PAGE)}"
    )
    if faults:
        raise typer.Exit(1)
