"""`train`, `export`, `visualize` and `label`."""

from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from logoscope.cli import console
from logoscope.cli.data import SkipBroken, print_notes
from logoscope.cli.find import EffortOption
from logoscope.cli.training_progress import training_progress
from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.errors import LogoscopeError
from logoscope.synthesis.settings import PresetName

if TYPE_CHECKING:
    from logoscope.datasets.labelled import LabelledSet
    from logoscope.training.detector import Outcome
    from logoscope.training.detector.export import Export

app = typer.Typer()

_Model = Annotated[Path, Argument(help="A folder that `train` wrote, or its model.safetensors.")]


def _switch(text: str, **limits: Any) -> Any:
    return Option(help=text, rich_help_panel="Changes to the preset", show_default=False, **limits)


def _artwork(text: str) -> Any:
    return Option(help=text, rich_help_panel="When DATA is logo files", show_default=False)


def _given(**values: Any) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _read(labels: Path, skip_broken: bool) -> "LabelledSet":
    from logoscope.datasets.read import read_labels

    labelled = read_labels(labels, skip_broken=skip_broken, decode_pictures=True)
    print_notes(labelled.notes)
    return labelled


def _find_labels(logos: Path, photos: Path, out: Path) -> "LabelledSet":
    from logoscope.search.model_labels import model_labels
    from logoscope.synthesis.brands import read_brands

    read_brands(logos)  # Artwork that no scene can use is refused before the search, which is long.
    with console.progress("Labelling") as advance:
        found = model_labels(logos, photos, out, progress=advance)
    print_notes(found.notes)
    sure = Counter(found.brands[label] for sample in found.samples for label in sample.labels[~sample.crowd])
    header = ("brand", f"sure hits in {len(found.samples):,} photos")
    console.print_table(header, [(brand, f"{sure[brand]:,}") for brand in found.brands])
    return found


def _is_artwork(data: Path, asked: bool) -> bool:
    """Only where an option says so: photos whose labels are missing must not be taken for a logo each."""
    from logoscope.datasets.read import has_labels, no_labels

    if asked and has_labels(data):
        raise LogoscopeError(
            f"{data} holds labels; --backgrounds, --real, --unlabelled and --synthesis are for logo files"
        )
    if not asked and not has_labels(data):
        raise LogoscopeError(
            f"{no_labels(data)}. If it is logo artwork, add --backgrounds DIR or --unlabelled DIR, "
            "or --synthesis real for drawn grounds"
        )
    return asked


def _print_export(export: "Export") -> None:
    rows = [
        (name, f"{agreement.score_gap:.4f}", f"{agreement.box_iou:.3f}")
        for name, agreement in (("model.onnx", export.float32), ("model.int8.onnx", export.int8))
    ]
    console.print_table(("against PyTorch", "mean score gap", "mean box IoU"), rows)
    console.out.print(f"`logoscope find {export.folder} PHOTOS --out RESULTS` runs the {export.card.precision} file.")


def _print_outcome(outcome: "Outcome") -> None:
    console.out.print(f"Trained for {outcome.status.step:,} steps in {outcome.status.seconds / 60:.1f} minutes.")
    if not outcome.status.figures:
        console.out.print("That had used the budget already; give more --minutes or --steps to go on.")
    scores = ", ".join(f"{name} {100 * value:.1f}" for name, value in outcome.model.scores.items())
    console.out.print(f"Kept the best model on the validation photos: {scores}." if scores else "Kept the last model.")
    if outcome.export:
        _print_export(outcome.export)


@app.command()
def train(
    data: Annotated[Path, Argument(help="Labels, as a file, folder or zip; or logo files alone.")],
    out: Annotated[Path, Option(help="The folder for the model. A run that is there already goes on.")],
    minutes: Annotated[float | None, Option(help="The time to train, in all. `lite` takes 15 by default.")] = None,
    steps: Annotated[int | None, Option(help="The number of updates, in all.")] = None,
    preset: Annotated[Literal["lite", "paper"], Option(help="`paper` is for GPUs.")] = "lite",
    validation: Annotated[float, Option(help="The share of photos to hold out, if the set has no own.")] = 0.1,
    seed: Annotated[int, Option(min=0)] = 0,
    skip_broken: SkipBroken = False,
    cpu: Annotated[bool, Option("--cpu", help="Don't use a GPU.")] = False,
    backgrounds: Annotated[Path | None, _artwork("Photos to put the logos on.")] = None,
    real: Annotated[Path | None, _artwork("Labelled photos, for the last part of the training.")] = None,
    unlabelled: Annotated[Path | None, _artwork("Photos for `find` to label, which are then learnt from.")] = None,
    synthesis: Annotated[PresetName | None, _artwork("The preset of `synth`; `real` by default.")] = None,
    examples: Annotated[Path | None, _artwork("For `--synthesis paper`: a sub-folder of photos a brand.")] = None,
    start: Annotated[Path | None, _switch("A trained model to start from.")] = None,
    size: Annotated[int | None, _switch("The longer side of photos as the model sees them.", min=32, max=8192)] = None,
    batch_size: Annotated[int | None, _switch("Pictures in a step, for each process.", min=1)] = None,
    rate: Annotated[float | None, _switch("The learning rate.", min=0)] = None,
    mirror: Annotated[float | None, _switch("The share of pictures to mirror.", min=0, max=1)] = None,
    backbone: Annotated[str | None, _switch("One of timm's ResNets.")] = None,
    pyramid: Annotated[Literal["fpn", "dsfp"] | None, _switch("The feature pyramid.")] = None,
    anchors: Annotated[Literal["fixed", "guided"] | None, _switch("The anchors.")] = None,
    feature_adaption: Annotated[bool | None, _switch("Deform features by the guided anchors' shapes.")] = None,
    matching: Annotated[Literal["dense", "sampled"] | None, _switch("How the first stage learns.")] = None,
    box_loss: Annotated[Literal["smooth_l1", "ciou"] | None, _switch("The RoI head's box loss.")] = None,
) -> None:
    """Train a detector, and export it so that `find` can use it."""
    from logoscope.detector.framing import Framing
    from logoscope.training.detector import train_on_labels
    from logoscope.training.detector.presets import PRESETS, customised
    from logoscope.training.loop import Budget, make_accelerator

    switches = _given(backbone=backbone, pyramid=pyramid, anchors=anchors, matching=matching, box_loss=box_loss)
    chosen = customised(PRESETS[preset], start, **switches, **_given(feature_adaption=feature_adaption))
    framing = size and Framing(long_side=size)
    chosen = replace(chosen, **_given(framing=framing, batch_size=batch_size, rate=rate, mirror=mirror))
    budget = None if steps is None and minutes is None else Budget(steps, minutes)
    notes: list[str] = []
    if _is_artwork(data, asked=bool(backgrounds or real or unlabelled or synthesis or examples)):
        from logoscope.training.from_artwork import TRAINING_SCENES, train_on_artwork

        scenes = replace(TRAINING_SCENES, **_given(preset=synthesis, examples=examples))
        photos = _read(real, skip_broken) if real else None
        with make_accelerator(cpu).main_process_first():  # The other processes then read its hits.
            found = _find_labels(data, unlabelled, out) if unlabelled else None
        run = partial(
            train_on_artwork, data, backgrounds, photos=photos, settings=scenes, note=notes.append, found=found
        )
    else:
        run = partial(train_on_labels, _read(data, skip_broken))
    with training_progress() as report:
        accelerator = make_accelerator(cpu)
        outcome = run(
            out, budget, chosen, validation_share=validation, seed=seed, report=report, accelerator=accelerator
        )
    print_notes(notes)
    if outcome:
        _print_outcome(outcome)


@app.command()
def export(
    model: _Model,
    out: Annotated[Path | None, Option(help="Another folder for the files, which `find` also takes.")] = None,
    photos: Annotated[Path | None, Option(help="Typical photos to calibrate on, in place of training's.")] = None,
) -> None:
    """Write a trained model as ONNX, in 32 and 8 bits, and check both against PyTorch."""
    from logoscope.training.detector.export import export_detector

    _print_export(export_detector(model, out, photos))


@app.command()
def visualize(
    model: _Model,
    photo: Annotated[Path, Argument(help="The photo to look at.")],
    out: Annotated[Path, Option(help="A new .png file.")],
) -> None:
    """Draw a trained model's pyramid heat maps and anchors on a photo."""
    if out.exists() or out.suffix.lower() != ".png":
        raise LogoscopeError(f"--out needs the name of a .png file that is not there yet, not {out}")
    from logoscope.core.files import atomic_path
    from logoscope.core.written import Written
    from logoscope.media.photos import read_photo
    from logoscope.training.detector.pictures import draw_workings
    from logoscope.training.detector.weights import TrainedDetector

    trained = TrainedDetector.load(model)
    figure = draw_workings(trained, read_photo(photo, trained.framing.long_side))
    with atomic_path(Written(out.parent, "visualize").claim(out.name)) as partial:
        figure.savefig(partial)
    console.out.print(f"Wrote {out}")


@app.command()
def label(
    logos: Annotated[Path, Argument(help="A trained model, a logo file, a folder of them, or a gallery.")],
    photos: Annotated[list[Path], Argument(help="Photos, or folders of them.")],
    out: Annotated[Path, Option(help="The folder for the labelled set, with copies of the photos.")],
    to: Annotated[Literal["coco", "voc", "yolo"], Option(help="The set's layout.")] = "coco",
    min_score: Annotated[float, Option(min=0, max=1, help="The least probability of a box.")] = DEFAULT_MIN_SCORE,
    effort: EffortOption = DEFAULT_EFFORT,
) -> None:
    """Pre-label photos, to be corrected in a labelling tool."""
    from logoscope.search.label import label_photos

    with console.progress("Labelling") as advance:
        done = label_photos(logos, photos, out, to, min_score, advance, effort)
    for result in done.unreadable:
        console.err.print(f"left out {result.source}: {result.error}")
    console.out.print(f"Wrote {done.boxes:,} model-labelled boxes in {done.photos:,} photos to {out}")
    if done.unreadable:
        raise typer.Exit(1)
