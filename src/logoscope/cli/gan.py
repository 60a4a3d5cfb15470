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
    from logoscope.training.loop import Status

app = typer.Typer(no_args_is_help=True, help="Generate new logos in a style.")

_DEFAULT_MINUTES = 15
_NAMED_SHARE = 1 / 3  # of the minutes, where both kinds are learnt

_Logos = Annotated[Path, Argument(help="A folder of logos, one a file; or a labelled set, whose boxes are cut out.")]
_Model = Annotated[Path | None, Option(help="A folder that `gan train` wrote.", show_default="the shipped generator")]
_Judge = Annotated[Path | None, Option(help="A trained detector to judge samples.", show_default="the shipped finder")]
_Size = Annotated[int | None, Option(help="A sample's side in pixels.", show_default="the generator's own")]
_Truncation = Annotated[float, Option(help="Under 1, samples are tidier and less varied.")]
_Seed = Annotated[int, Option(min=0, max=2**63, help="The same seed gives the same result.")]
_Cpu = Annotated[bool, Option("--cpu", help="Don't use a GPU.")]
_Kinds = Literal["named", "unnamed", "both"]
_Preset = Literal["lite", "paper", "dcgan", "sagan", "stylegan2", "stylegan2-attention"]


def _style(text: str, *names: str) -> Any:
    return Option(*names, help=text, rich_help_panel="LL-GAN's style loss")


def _named(text: str, *names: str, shown: str | bool = False) -> Any:
    return Option(*names, help=text, show_default=shown, rich_help_panel="Logos that spell a name")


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
    svg: Annotated[bool | None, Option(help="Also write each one as SVG.", show_default="with --text")] = None,
    number: Annotated[list[int] | None, Option(help="Write just this sample. May be repeated.")] = None,
    like: Annotated[int | None, Option(help="Write variations of the sample with this number.")] = None,
    strength: Annotated[float, Option(help="How far variations stray, from 0 to 1.")] = 0.3,
    between: Annotated[tuple[int, int] | None, Option(help="Write the steps from one sample to another.")] = None,
    best_of: Annotated[int | None, Option(help="Draw this many, and keep those that look most like a logo.")] = None,
    detector: _Judge = None,
    text: Annotated[str | None, _named("The name, in Latin letters and digits. A slash starts a second line.")] = None,
    wildness: Annotated[float | None, _named("From 0, plainly legible, to 1, all thorns.", shown="0.5")] = None,
    symmetry: Annotated[bool | None, _named("Mirror the outline, not the letters.", shown="in some samples")] = None,
    ornament: Annotated[bool | None, _named("Add an emblem, wings or a frame.", shown="in some samples")] = None,
    style: Annotated[Path | None, _named("A logo file to lean towards.")] = None,
) -> None:
    """Draw new logos: of a name with --text, and otherwise letter-like shapes."""
    if text is None and (wildness, symmetry, ornament, style) != (None,) * 4:
        raise LogoscopeError("--wildness, --symmetry, --ornament and --style need a name: give --text")
    if text is not None and truncation != 1:
        raise LogoscopeError("--truncation does not go with --text; a lower --wildness gives tidier logos")
    if sum(choice is not None for choice in (number, like, between)) > 1:
        raise LogoscopeError("--number, --like and --between exclude each other")
    if best_of is not None and (best_of < count or number or between):
        raise LogoscopeError("--best-of must be at least --count, and does not go with --number or --between")
    if detector and best_of is None:
        raise LogoscopeError("--detector only chooses among the samples of --best-of")
    from logoscope.generator import sampling

    generator: sampling.Sampler[Any]
    if text is None:
        generator = sampling.LogoGenerator(model, size, truncation)
    else:
        from logoscope.generator.named.design import DEFAULT_WILDNESS
        from logoscope.generator.named.sampling import NamedGenerator

        generator = NamedGenerator(
            text, model, size, DEFAULT_WILDNESS if wildness is None else wildness, symmetry, style, ornament
        )
    drawn = best_of or count
    if number:
        samples, drawn = iter([generator.sample(own) for own in dict.fromkeys(number)]), len(number)
    elif between:
        samples = generator.interpolation(*between, count)
    else:
        samples = generator.samples(drawn, seed) if like is None else generator.variations(like, drawn, strength, seed)
    with console.progress_bar() as bar:
        chosen = bar.track(samples, drawn, description="drawing")
        if best_of:
            from logoscope.evaluation.confidence import confidences_of

            chosen = sampling.best_of(chosen, count, confidences_of(detector))
        files = sampling.save_samples(chosen, out, transparent, text is not None if svg is None else svg)
    console.out.print(f"Wrote {len(files):,} {'file' if len(files) == 1 else 'files'} to {out}")


def _default_kinds(out: Path, start: Path | None, plain_lite: bool) -> _Kinds:
    """A run goes on with the kinds that it began with."""
    from logoscope.generator.card import CARD, NAMED
    from logoscope.training.loop import CHECKPOINT

    if not plain_lite or ((out / CHECKPOINT).exists() and not (out / NAMED).is_dir()):
        return "unnamed"
    began_named = (out / NAMED / CHECKPOINT).exists() and not (out / CHECKPOINT).exists()
    return "named" if began_named or (start and (start / NAMED).is_dir() and not (start / CARD).exists()) else "both"


@app.command()
def train(
    folder: _Logos,
    out: Annotated[Path, Option(help="The folder for the generator. A run that is there already goes on.")],
    minutes: Annotated[float | None, Option(help="The time to train, in all.", show_default="15")] = None,
    steps: Annotated[int | None, Option(help="The number of updates, in all.")] = None,
    learn: Annotated[
        _Kinds | None,
        Option(help="Logos that spell a name, shapes that spell none, or both.", show_default="both, for `lite`"),
    ] = None,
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
    plain_lite = preset == "lite" and not detector and size is None
    if learn == "named" and not plain_lite:
        raise LogoscopeError("--preset, --size and --detector are for unnamed logos, not for --learn named")
    _refuse_inside(folder, out)
    from logoscope.generator.card import NAMED
    from logoscope.generator.config import PAPER_BOX_MARGIN, PRESETS, customised
    from logoscope.generator.named.card import CARD
    from logoscope.runtime.session import SHIPPED
    from logoscope.training.generator import SHEETS, train_generator
    from logoscope.training.generator.named import BATCH_SIZE, train_named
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
    kinds, accelerator = learn or _default_kinds(out, start, plain_lite), make_accelerator(cpu)

    def part(share: float) -> Budget:
        return Budget(steps, budget.minutes * share) if budget.minutes and kinds == "both" else budget

    def warn(message: str) -> None:
        console.err.print(f"warning: {message}")

    def announce(kind: str, run: Path) -> None:
        console.err.print(f"Learning {kind} from {len(logos):,} logos. Sheets of samples appear in {run / SHEETS}")

    def conclude(status: "Status", option: str) -> None:
        console.out.print(f"Trained for {status.step:,} steps in {status.seconds / 60:.1f} minutes.")
        if not status.figures:
            console.out.print("That had used the budget already; give more --minutes or --steps to go on.")
        console.out.print(f"`logoscope gan sample --model {out}{option} --out SAMPLES` draws from it.")

    if kinds == "both":
        (out / NAMED).mkdir(parents=True, exist_ok=True)  # A run that is stopped early then knows of its second part.
    if kinds != "named":
        announce("shapes without a name", out)
        with training_progress() as report:
            status = train_generator(
                logos,
                out,
                part(1 - _NAMED_SHARE),
                config,
                start,
                detector,
                seed,
                report,
                warn,
                accelerator,
                from_scratch,
            )
        conclude(status, "")
    if kinds != "unnamed":
        announce("a style for names", out / NAMED)
        # A start from before there were named styles serves the other part alone.
        own = start if start and (kinds == "named" or (start / NAMED / CARD).exists()) else SHIPPED
        with training_progress() as report:
            status = train_named(
                logos,
                out,
                part(_NAMED_SHARE),
                None if from_scratch else own,
                batch_size or BATCH_SIZE,
                rate_factor,
                seed,
                report,
                accelerator,
            )
        conclude(status, " --text NAME")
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
