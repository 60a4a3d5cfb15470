"""`find` and `enroll`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from logoscope.cli import console
from logoscope.cli.ray_option import RayCommand, RayOption
from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Result
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.runtime.device import Device
from logoscope.search.summary import Summary

if TYPE_CHECKING:
    from logoscope.index.job import Search
    from logoscope.recognition.gallery import Gallery

app = typer.Typer()

EffortOption = Annotated[Effort, typer.Option(help="Speed or accuracy, for logo files and galleries.")]
DeviceOption = Annotated[Device, typer.Option(help="Where the networks run.")]

NameOption = Annotated[
    list[str] | None,
    typer.Option("--name", help="A name to look for by reading, or BRAND=NAME for how a brand is spelt. Repeatable."),
]

_NO_LOGOS = "-"
_ABSENT_ROWS = 30  # With more brands than this, those that were not found are only counted.


@app.command(cls=RayCommand)
def find(
    logos: Annotated[str, typer.Argument(help="A logo file, a folder of them, a saved gallery or a trained model.")],
    out: Annotated[str, typer.Option(help="The folder or URL for the results. The same search there is resumed.")],
    inputs: Annotated[
        list[str] | None, typer.Argument(help="Photos, videos and folders of them, or one index, by path or URL.")
    ] = None,
    names: NameOption = None,
    min_score: Annotated[
        float, typer.Option(help="The lowest probability that counts; 0 keeps all.")
    ] = DEFAULT_MIN_SCORE,
    effort: EffortOption = DEFAULT_EFFORT,
    fps: Annotated[float, typer.Option(help="Video frames to sample a second.")] = DEFAULT_FPS,
    every_sample: Annotated[
        bool, typer.Option("--every-sample", help="Search each sampled frame in full; carry no hits over.")
    ] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show the nearest candidates of each miss.")] = False,
    pictures: Annotated[bool, typer.Option(help="Save the photos that have hits, with boxes drawn.")] = True,
    annotate_video: Annotated[bool, typer.Option("--annotate-video", help="Save videos with boxes drawn.")] = False,
    expand: Annotated[bool, typer.Option("--expand", help="Let sure hits in an index act as references.")] = False,
    device: DeviceOption = Device.CPU,
    ray: RayOption = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier search in the folder.")] = False,
) -> None:
    """Find logos in photos and videos. To look for names alone, give one input, or - for LOGOS."""
    from logoscope.index.job import Search
    from logoscope.search.logos import open_gallery
    from logoscope.search.options import Options

    if not inputs:
        if not names:
            raise typer.BadParameter("give the photos or videos to search, after LOGOS")
        logos, inputs = _NO_LOGOS, [logos]
    options = Options(min_score, fps, explain, pictures, annotate_video, effort, device, ray, expand, every_sample)
    sought = open_gallery([] if logos == _NO_LOGOS else logos, _parsed(names)) if names else logos
    search = Search(sought, inputs, out, options)
    if gallery := getattr(search.spotter, "gallery", None):
        _print_notes(gallery)
    if search.index and not search.index.catalogue.finished:
        console.err.print(f"note: the index {search.index} is not finished; `logoscope index` goes on with it")
    summary = _run(search, overwrite)
    print_passed_over(search.passed_over)
    _print_summary(summary, str(search.out))
    if summary.errors:
        raise typer.Exit(1)


def print_passed_over(others: Counter[str]) -> None:
    if others:
        kinds = ", ".join(f"{count:,} {suffix or 'with no extension'}" for suffix, count in others.most_common(8))
        console.out.print(f"Files passed over, as neither photos nor videos: {others.total():,} ({kinds}).")


def _parsed(names: list[str] | None) -> list[str | tuple[str, str]]:
    return [(brand, name) if sign else name for brand, sign, name in (text.rpartition("=") for text in names or ())]


def _print_notes(gallery: "Gallery") -> None:
    for brand, note in gallery.notes[:_ABSENT_ROWS]:
        console.err.print(f"note: {brand}: {note}")
    if len(gallery.notes) > _ABSENT_ROWS:
        console.err.print(f"note: and {len(gallery.notes) - _ABSENT_ROWS:,} more, which `Gallery.notes` lists")


def _run(search: "Search", overwrite: bool) -> Summary:
    from logoscope.search.progress import with_progress

    summary = Summary(search.spotter.brands)
    with console.progress_bar() as bar:
        task = bar.add_task("Searching", total=1)
        for result, share in with_progress(search.run(overwrite), search.sources, search.options.fps):
            summary.add(result)
            bar.update(task, completed=share)
            if result.error is not None:
                console.err.print(f"error: {result.source}: {result.error}")
            elif search.options.explain and not result.detections:
                _explain(result)
    return summary


def _explain(miss: Result) -> None:
    place = miss.source if miss.time is None else f"{miss.source} at {miss.time:.1f} s"
    console.out.print(f"{place}: no hit; {'the nearest:' if miss.candidates else 'nothing here comes close'}")
    for near in miss.candidates[:3]:
        console.out.print(f"  {near.brand}  {near.score:.3g}  at {[round(edge) for edge in near.box]}")


def _print_summary(summary: Summary, out: str) -> None:
    ranked = sorted(summary.brands.items(), key=lambda item: -item[1].boxes)
    shown = [item for item in ranked if item[1].boxes or len(ranked) <= _ABSENT_ROWS]
    kinds = [kind for kind in ("photos", "frames") if getattr(summary, kind)]
    if shown and kinds:
        rows = (
            (
                brand,
                *(getattr(count, kind) for kind in kinds),
                count.boxes,
                f"{count.best_score:.2f}" if count.boxes else "",
            )
            for brand, count in shown
        )
        console.print_table(("brand", *kinds, "boxes", "best score"), rows)
    if len(shown) < len(ranked):
        console.out.print(f"Brands not found: {len(ranked) - len(shown):,}.")
    if mentioned := [f"{brand} {count.mentions:,}" for brand, count in ranked if count.mentions]:
        console.out.print(f"Mentions in plain text, not counted as logos: {', '.join(mentioned)}.")
    if summary.unchecked:
        console.out.print(
            f"Judged from the index alone, as their originals are not at hand: {summary.unchecked:,} of the best"
            " candidates. Their scores are less sure; with the originals back, --overwrite checks them."
        )
    counts = [f"{kind} searched: {getattr(summary, kind):,}" for kind in kinds] + [f"unreadable: {summary.errors:,}"]
    console.out.print(f"{'; '.join(counts).capitalize()}. Results are in {out}")


@app.command()
def enroll(
    out: Annotated[Path, typer.Option(help="The gallery file. One that exists is extended.")],
    logos: Annotated[
        Path | None, typer.Argument(help="A logo file, or a folder: file stem or sub-folder name = brand.")
    ] = None,
    names: NameOption = None,
) -> None:
    """Save logos as a gallery, which `find` opens at once however large it is."""
    from logoscope.search.enroll import enroll as enroll_logos

    if not (logos or names):
        raise typer.BadParameter("give LOGOS, or a --name")
    gallery = enroll_logos(logos or [], out, names=_parsed(names))
    _print_notes(gallery)
    console.out.print(f"{out}: {len(gallery.brands):,} brands, {len(gallery.entries):,} references")
