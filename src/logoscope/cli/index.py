"""`index`."""

from typing import Annotated

import typer

from logoscope.cli import console
from logoscope.cli.find import DeviceOption, print_passed_over
from logoscope.cli.ray_option import RayCommand, RayOption
from logoscope.runtime.device import Device
from logoscope.search.summary import Summary

app = typer.Typer()


@app.command(cls=RayCommand)
def index(
    out: Annotated[str, typer.Option(help="The folder or URL of the index. One that exists is brought up to date.")],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(help="Photos, videos and folders, by path or URL. By default, the index's own."),
    ] = None,
    fps: Annotated[float | None, typer.Option(help="Video frames a second: 2, or the index's own.")] = None,
    device: DeviceOption = Device.CPU,
    ray: RayOption = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Drop what it holds of other inputs.")] = False,
) -> None:
    """Describe photos and videos once, so that `find` answers for any logo in seconds."""
    from logoscope.index.build import Indexing, fill
    from logoscope.index.store import Index
    from logoscope.search.progress import with_progress

    job, new = Indexing(inputs or None, out, fps, device, ray), Summary(())
    with job.open(overwrite) as writer, console.progress_bar() as bar:
        if writer.damaged:
            console.err.print(f"note: {writer.damaged:,} of its shards were damaged; their inputs are described again")
        task = bar.add_task("Describing", total=1)
        for result, share in with_progress(fill(writer, job.listing, job.options), writer.remaining, job.options.fps):
            new.add(result)
            bar.update(task, completed=share)
            if result.error is not None:
                console.err.print(f"error: {result.source}: {result.error}")
    print_passed_over(job.listing.passed_over)
    made = Index(out)
    console.out.print(
        f"Photos described: {new.photos:,}; frames: {new.frames:,}; gone or changed: {writer.dropped:,}; unreadable:"
        f" {new.errors:,}. {made} holds {made.photos:,} photos and {made.frames:,} frames."
    )
    if new.errors:
        raise typer.Exit(1)
