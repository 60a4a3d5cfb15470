"""`synth`."""

from typing import Annotated, Literal

import typer

from logoscope.cli import console
from logoscope.cli.ray_option import RayCommand, RayOption
from logoscope.core.parallel import core_count
from logoscope.synthesis.settings import PresetName, SceneSettings

app = typer.Typer()

_REAL, _PAPER = "Preset real", "Preset paper"


@app.command(cls=RayCommand)
def synth(
    logos: Annotated[str, typer.Argument(help="A logo file, or a folder: a file's stem or a sub-folder is a brand.")],
    out: Annotated[str, typer.Option(help="A new or empty folder, by path or URL.")],
    backgrounds: Annotated[
        str | None, typer.Option(help="Photos that don't show these logos. Without them, grounds are drawn.")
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
    ray: RayOption = None,
    distractors: Annotated[
        int, typer.Option(help="Unlabelled made-up logos in a scene, at most.", rich_help_panel=_REAL)
    ] = SceneSettings.distractors,
    own_colours: Annotated[
        float, typer.Option(help="The share of logos that keep their colours.", rich_help_panel=_REAL)
    ] = SceneSettings.own_colours,
    mirrored: Annotated[
        float, typer.Option(help="The share of symbols without lettering that are mirrored.", rich_help_panel=_REAL)
    ] = SceneSettings.mirrored,
    examples: Annotated[
        str | None, typer.Option(help="Unlabelled photos, in a sub-folder for each brand.", rich_help_panel=_PAPER)
    ] = None,
    places: Annotated[
        str | None,
        typer.Option(
            help="Photos in a sub-folder for each kind of place; by default the backgrounds.", rich_help_panel=_PAPER
        ),
    ] = None,
) -> None:
    """Make a labelled data set from logo files."""
    from logoscope.core.urls import output_folder
    from logoscope.media.remote import LocalCopies
    from logoscope.media.staging import require_empty
    from logoscope.synthesis.compose import open_preset
    from logoscope.synthesis.dataset import CONTACT_SHEET, write_scenes
    from logoscope.synthesis.paper import Paper

    require_empty(folder := output_folder(out), "synth")
    with console.progress_bar() as bar, LocalCopies() as copies:
        task = bar.add_task("reading", total=None)
        photos, example_photos, place_photos = (
            copies.path(one) if one else None for one in (backgrounds, examples, places)
        )
        settings = SceneSettings(
            preset,
            size,
            per_scene=per_scene,
            distractors=distractors,
            own_colours=own_colours,
            mirrored=mirrored,
            keep_ground=keep_ground,
            examples=example_photos,
            places=place_photos,
        )
        scenes = open_preset(copies.path(logos), photos, settings)

        def report(done: int) -> None:
            bar.update(task, description="drawing", completed=done, total=count)

        summary = write_scenes(scenes, count, out, seed, layout, masks, workers or core_count(), report, ray)
    if isinstance(scenes, Paper):
        for brand, context in scenes.contexts.items():
            console.out.print(f"{brand}: {len(context.backgrounds):,} backgrounds of {', '.join(context.places)}")
    shown = sum(map(bool, summary.logos.values()))
    console.out.print(
        f"Scenes: {count:,}. Logos: {sum(summary.logos.values()):,}. Brands: {shown} of {len(summary.logos)}."
    )
    console.out.print(f"Look at {folder / CONTACT_SHEET}")
    for path, cause in summary.unreadable.items():
        console.err.print(f"note: passed over {copies.restate(str(path))}: {cause}")
