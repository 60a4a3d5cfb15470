"""`gan sample`, `gan train`, `gan eval` and `gan label`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from logoscope.cli import console
from logoscope.cli.training_progress import training_progress
from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.core.errors import LogoscopeError, UnreadableFileError

if TYPE_CHECKING:
    from logoscope.generator.logos import Logo

app = typer.Typer(no_args_is_help=True, help="Generate new logos in a style.")

_DEFAULT_MINUTES = 15

_Logos = Annotated[Path, Argument(help="A folder of logos, one a file; or a labelled set, whose boxes are cut out.")]
_Model = Annotated[Path | None, Option(help="A folder that `gan train` wrote.", show_default="the shipped generator")]
_Judge = Annotated[Path | None, Option(help="A trained detector to judge samples.", show_default="the shipped finder")]
_Size = Annotated[int | None, Option(help="A sample's side in pixels.", show_default="the generator's own")]
_Truncation = Annotated[float, Option(help="Under 1, samples are tidier and less varied.")]
_Seed = Annotated[int, Option(min=0, max=2**63, help="The same seed gives the same result.")]
_Cpu = Annotated[bool, Option("--cpu", help="Don't use a GPU.")]
_Preset = Literal["lite", "paper", "dcgan", "sagan", "stylegan2", "stylegan2-attention"]


def _style(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel="LL-GAN's style loss")


def _refuse_inside(folder: Path, out: Path) -> None:
    if out.resolve().is_relative_to(folder.resolve()):
        raise LogoscopeError(f"{out} lies inside {folder}, where its pictures would be taken for logos")


def _read_logos(folder: Path) -> tuple[list["Logo"], int]:
    """The logos, and the exit status that the unreadable files call for."""
    from logoscope.generator.logos import read_logos

    unreadable: list[UnreadableFileError] = []
    try:
        return read_logos(folder, unreadable.append), int(bool(unreadable))
    finally:
        for error in unreadable:
            console.err.print(f"left out {error}")


@app.command()
def sample(
    out: Annotated[Path, Option(help="The folder for the pictures. Each is named by its number.")],
    count: Annotated[int, Option(min=1, help="How many to write.")] = 16,
    seed: _Seed = 0,
    model: _Model = None,
    size: _Size = None,
    truncation: _Truncation = 1,
    transparent: Annotated[bool, Option("--transparent", help="Leave the ground out.")] = False,
    svg: Annotated[bool, Option("--svg", help="Also write each one traced, as SVG.")] = False,
    number: Annotated[list[int] | None, Option(help="Write just this sample. May be repeated.")] = None,
    like: Annotated[int | None, Option(help="Write variations of the sample with this number.")] = None,
    strength: Annotated[float, Option(help="How far variations stray, from 0 to 1.")] = 0.3,
    between: Annotated[tuple[int, int] | None, Option(help="Write the steps from one sample to another.")] = None,
    best_of: Annotated[int | None, Option(help="Draw this many, and keep those that look most like a logo.")] = None,
    detector: _Judge = None,
) -> None:
    """Draw new logos."""
    if sum(choice is not None for choice in (number, like, between)) > 1:
        raise LogoscopeError("--number, --like and --between exclude each other")
    if best_of is not None and (best_of < count or number or between):
        raise LogoscopeError("--best-of must be at least --count, and does not go with --number or --between")
    if detector and best_of is None:
        raise LogoscopeError("--detector only chooses among the samples of --best-of")
    from logoscope.evaluation.confidence import confidences_of
    from logoscope.generator import sampling

    generator, drawn = sampling.LogoGenerator(model, size, truncation), best_of or count
    if number:
        samples, drawn = iter([generator.sample(own) for own in dict.fromkeys(number)]), len(number)
    elif between:
        samples = generator.interpolation(*between, count)
    else:
        samples = generator.samples(drawn, seed) if like is None else generator.variations(like, drawn, strength, seed)
    with console.progress_bar() as bar:
        tracked = bar.track(samples, drawn, description="drawing")
        chosen = sampling.best_of(tracked, count, confidences_of(detector)) if best_of else tracked
        files = sampling.save_samples(chosen, out, transparent, svg)
    console.out.print(f"Wrote {len(files):,} {'file' if len(files) == 1 else 'files'} to {out}")


@app.command()
def train(
    folder: _Logos,
    out: Annotated[Path, Option(help="The folder for the generator. A run that is there already goes on.")],
    minutes: Annotated[float | None, Option(help="The time to train, in all.", show_default="15")] = None,
    steps: Annotated[int | None, Option(help="The number of updates, in all.")] = None,
    preset: Annotated[_Preset, Option(help="`lite` learns on a CPU; `paper` is DCGAN+ at 282 px.")] = "lite",
    start: Annotated[Path | None, Option(help="A run to start from. `lite` starts from the shipped weights.")] = None,
    from_scratch: Annotated[bool, Option("--from-scratch", help="Don't start from the shipped weights.")] = False,
    size: Annotated[int | None, Option(help="The width that the networks work at.")] = None,
    batch_size: Annotated[int | None, Option(help="Pictures in a step, for each process.")] = None,
    rate_factor: Annotated[float, Option(help="Multiplies the preset's learning rates.")] = 1,
    seed: _Seed = 0,
    cpu: _Cpu = False,
    detector: Annotated[Path | None, _style("Add the style loss, on this trained detector's features.")] = None,
    style_weight: Annotated[float, _style("Its weight against the adversarial loss.")] = 1,
    detection_loss: Annotated[bool, _style("Add the detector's box losses.", "--detection-loss")] = False,
    enlarge_boxes: Annotated[bool, _style("Grow the real boxes by 20 px in 282.", "--enlarge-boxes")] = False,
    backbone_loss: Annotated[bool, _style("Add a loss on the whole pyramid.", "--backbone-loss")] = False,
) -> None:
    """Learn the style of a set of logos."""
    if start and from_scratch:
        raise LogoscopeError("--start and --from-scratch exclude each other")
    if not detector and (detection_loss or enlarge_boxes or backbone_loss or style_weight != 1):
        raise LogoscopeError("the style loss and its additions need a --detector")
    _refuse_inside(folder, out)
    from logoscope.generator.config import PAPER_BOX_MARGIN, PRESETS, customised
    from logoscope.training.generator import SHEETS, train_generator
    from logoscope.training.loop import Budget, make_accelerator

    style = {
        "weight": style_weight,
        "detection_loss": detection_loss,
        "box_margin": PAPER_BOX_MARGIN * enlarge_boxes,
        "backbone_loss": backbone_loss,
    }
    config = customised(PRESETS[preset], size, batch_size, rate_factor, style if detector else None)
    budget = Budget(steps, _DEFAULT_MINUTES if steps is None and minutes is None else minutes)
    logos, code = _read_logos(folder)
    console.err.print(f"Learning from {len(logos):,} logos. Sheets of samples appear in {out / SHEETS}")

    def warn(message: str) -> None:
        console.err.print(f"warning: {message}")

    with training_progress() as report:
        status = train_generator(
            logos, out, budget, config, start, detector, seed, report, warn, make_accelerator(cpu), from_scratch
        )
    console.out.print(f"Trained for {status.step:,} steps in {status.seconds / 60:.1f} minutes.")
    if not status.figures:
        console.out.print("That had used the budget already; give more --minutes or --steps to go on.")
    console.out.print(f"`logoscope gan sample --model {out} --out SAMPLES` draws from it.")
    raise typer.Exit(code)


@app.command("eval")
def evaluate(
    folder: _Logos,
    model: _Model = None,
    out: Annotated[Path | None, Option(help="A folder for the scores and each sample's nearest logo.")] = None,
    count: Annotated[int, Option(min=10, max=10_000, help="How many samples to score.")] = 512,
    seed: _Seed = 0,
    size: _Size = None,
    truncation: _Truncation = 1,
    detector: _Judge = None,
    inception_weights: Annotated[Path | None, Option(help="The standard FID network, as safetensors.")] = None,
    cpu: _Cpu = False,
) -> None:
    """Score a generator against real logos, and look for copies of them."""
    from dataclasses import asdict

    from logoscope.evaluation.generation import Judge, refuse_earlier_scores
    from logoscope.generator.sampling import LogoGenerator
    from logoscope.metrics.generation_features import FeatureNetworks
    from logoscope.training.loop import make_accelerator

    if out:
        _refuse_inside(folder, out)
        refuse_earlier_scores(out)
    generator = LogoGenerator(model, size, truncation)
    logos, code = _read_logos(folder)
    judge = Judge(logos, FeatureNetworks(make_accelerator(cpu), inception_weights), detector)
    with console.progress("scoring") as progress:
        report = judge.score(generator, count, seed, progress)
    rows = [
        (name.replace("_", " "), f"{value:.3f}" if isinstance(value, float) else value)
        for name, value in asdict(report.scores).items()
    ]
    console.print_table(("score", "value"), rows)
    if out:
        report.save(out)
        console.out.print(f"Wrote the scores and each sample's nearest logo to {out}")
    raise typer.Exit(code)


@app.command()
def label(
    folder: Annotated[Path, Argument(help="Pictures with one logo each.")],
    text: Annotated[Path, Option(help="A labelled set of words in photos, such as ICDAR's.")],
    out: Annotated[Path, Option(help="The folder for the detector and the labelled set.")],
    examples: Annotated[
        Path | None, Option(help="A labelled set of logos.", show_default="the pictures on a plain ground")
    ] = None,
    minutes: Annotated[float, Option(help="The time for each of the two trainings.")] = 5,
    steps: Annotated[int | None, Option(help="The most updates in each of them.")] = None,
    min_score: Annotated[float, Option(min=0, max=1, help="The least probability of a box.")] = DEFAULT_MIN_SCORE,
    seed: _Seed = 0,
    cpu: _Cpu = False,
) -> None:
    """Box unlabelled logos as the LL-GAN paper does, with a detector tuned on scene text and then on logos."""
    _refuse_inside(folder, out)
    from logoscope.datasets.read import read_labels
    from logoscope.training.generator.labels import DETECTOR, LABELS, label_logos
    from logoscope.training.loop import Budget, make_accelerator

    words, budget = read_labels(text, decode_pictures=True), Budget(steps, minutes)
    known = read_labels(examples, decode_pictures=True) if examples else None
    with training_progress() as report:
        boxed = label_logos(
            folder, words, out, budget, known, min_score, seed=seed, report=report, accelerator=make_accelerator(cpu)
        )
    if boxed:
        for error in boxed.left_out:
            console.err.print(f"left out {error}")
        console.out.print(f"Wrote {boxed.count:,} model-labelled boxes to {out / LABELS}")
        console.out.print(f"`logoscope gan train {out / LABELS} --detector {out / DETECTOR} --out RUN` uses both.")
        raise typer.Exit(int(bool(boxed.left_out)))
