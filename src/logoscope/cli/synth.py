"""`synth`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from logoscope.cli import console
from logoscope.core.parallel import core_count
from logoscope.synthesis.settings import PresetName, SceneSettings

app = typer.Typer()

_REAL, _PAPER = "Preset real", "Preset paper"


@app.command()
def synth(
    logos: Annotated[Path, typer.Argument(help="A logo file, or a folder: a file's stem or a sub-folder is a brand.")],
    out: Annotated[Path, typer.Option(help="A new or empty folder.")],
    backgrounds: Annotated[
        Path | None, typer.Option(help="Photos that don't show these logos. Without them, grounds are drawn.")
    ] = None,
    count: Annotated[int, typer.Option(min=1, help="How many scenes.")] = 1000,
    preset: Annotated[
        PresetName,
        typer.Option(help="real: logos on surfaces. paper: flat pastes in context. random: flat pastes anywhere."),
    ] = "real",
    layout: Annotated[
        Literal["coco", "voc", "yolo"], typer.Option("--to", "--format", help="The labels' layout.")
    ] = "coco",
    masks: Annotated[bool, typer.Option("--masks", help="Also write which pixels show each logo.")] = False,
    size: Annotated[int, typer.Option(help="A scene's longer side, at most.")] = SceneSettings.size,
    per_scene: Annotated[int, typer.Option(help="Logos in a scene, at most.")] = SceneSettings.per_scene,
    keep_ground: Annotated[
        bool, typer.Option("--keep-ground", help="Use opaque artwork as it is, without cutting it out.")
    ] = False,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same files.")] = 0,
    workers: Annotated[int | None, typer.Option(min=1, help="Processes; by default one a core.")] = None,
    own_colours: Annotated[
        float, typer.Option(help="The share of logos that keep their colours.", rich_help_panel=_REAL)
    ] = SceneSettings.own_colours,
    mirrored: Annotated[
        float, typer.Option(help="The share of symbols without lettering that are mirrored.", rich_help_panel=_REAL)
    ] = SceneSettings.mirrored,
    examples: Annotated[
        Path | None, typer.Option(help="Unlabelled photos, in a sub-folder for each brand.", rich_help_panel=_PAPER)
    ] = None,
    places: Annotated[
        Path | None,
        typer.Option(
            help="Photos in a sub-folder for each kind of place; by default the backgrounds.", rich_help_panel=_PAPER
        ),
    ] = None,
) -> None:
    """Make a labelled data set from logo files."""
    from logoscope.synthesis.compose import open_preset
    from logoscope.synthesis.dataset import CONTACT_SHEET, require_empty, write_scenes
    from logoscope.synthesis.paper import Paper

    settings = SceneSettings(preset, size, per_scene, own_colours, mirrored, keep_ground, examples, places)
    require_empty(out)
    with console.progress_bar() as bar:
        task = bar.add_task("reading", total=None)
        scenes = open_preset(logos, backgrounds, settings)

        def report(done: int) -> None:
            bar.update(task, description="drawing", completed=done, total=count)

        summary = write_scenes(scenes, count, out, seed, layout, masks, workers or core_count(), report)
    if isinstance(scenes, Paper):
        for brand, context in scenes.contexts.items():
            console.out.print(f"{brand}: {len(context.backgrounds):,} backgrounds of {', '.join(context.places)}")
    shown = sum(map(bool, summary.logos.values()))
    console.out.print(
        f"Scenes: {count:,}. Logos: {sum(summary.logos.values()):,}. Brands: {shown} of {len(summary.logos)}."
    )
    console.out.print(f"Look at {out / CONTACT_SHEET}")
    for path, cause in summary.unreadable.items():
        console.err.print(f"note: passed over {path}: {cause}")
