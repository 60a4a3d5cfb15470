"""The generators after 10 and 30 minutes, scored at 128 px: python benchmarks/gan_table.py DATA OUT

Each row is printed when it is done and kept in OUT, so a run that is cut off goes on where it stopped. Every row
starts from random weights, apart from the frozen ImageNet features of `lite`. As in the paper, the LL-GAN rows go on
from a DCGAN+, which gets half of their minutes. docs/benchmarks/generator.md has the method.
"""

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from logoscope.core.files import write_text
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.read import read_labels
from logoscope.evaluation.confidence import confidences_of
from logoscope.evaluation.generation import PAPER_COUNT, Judge
from logoscope.generator.config import PRESETS, STYLE_VARIANTS
from logoscope.generator.logos import Logo, read_logos
from logoscope.generator.sampling import LogoGenerator
from logoscope.metrics.generation import detection_scores
from logoscope.metrics.generation_features import FeatureNetworks
from logoscope.training.generator import train_generator
from logoscope.training.generator.labels import DETECTOR, LABELS, label_logos, plain_ground_labels
from logoscope.training.loop import Budget, make_accelerator

SIZE = 128
LONG = 3  # times the minutes of the other rows
REAL = "real"  # the row of the logos themselves, which has the detection scores only
BALANCED_WEIGHT = 0.01  # At the paper's weight of 1, the style loss starts about a hundred times the adversarial one.
COLUMNS = {
    "steps": "steps",
    "fid": "FID",
    "kid": "KID",
    "inception_score_1": "IS(1)",
    "inception_score_10": "IS(10)",
    "dino_distance": "DINOv2 distance",
    "precision": "precision",
    "recall": "recall",
    "detection_rate": "detection rate",
    "mean_confidence": "mean confidence",
    "best_confidence": "best confidence",
    "near_copies": "near copies",
}


class Row(NamedTuple):
    preset: str
    style: str | None = None
    truncation: float = 1
    style_weight: float = BALANCED_WEIGHT
    length: int = 1


ROWS = {
    "dcgan-long": Row("dcgan", length=LONG),
    "ll-gan-long": Row("dcgan", "style", length=LONG),
    "stylegan2-long": Row("stylegan2", length=LONG),
    "stylegan2-long-truncated": Row("stylegan2", truncation=0.6, length=LONG),
    "lite": Row("lite"),
    "dcgan": Row("dcgan"),
    "sagan": Row("sagan"),
    "stylegan2-attention": Row("stylegan2-attention"),
    "ll-gan-paper-weight": Row("dcgan", "style", style_weight=1),
    **{f"ll-gan-{variant}": Row("dcgan", variant) for variant in STYLE_VARIANTS},
}


def halves(data: Path) -> list[LabelledSet]:
    """The logos on plain grounds: every other one for the loss's detector, and the rest for the judge."""
    labelled = plain_ground_labels(data / "bands")
    return [labelled.with_samples(labelled.samples[first::2]) for first in (0, 1)]


def detector(half: int, options: argparse.Namespace) -> Path:
    """Made by the paper's labelling route, with a seed and logos of its own."""
    out, budget = options.out / ("loss", "judge")[half], Budget(options.steps, options.minutes / 4)
    if not (out / LABELS).exists():
        text, examples = read_labels(options.data / "scene-text/train.json"), halves(options.data)[half]
        label_logos(options.data / "bands/metal", text, out, budget, examples, min_score=0, seed=half)
    return out / DETECTOR


def real_scores(logos: list[Logo], options: argparse.Namespace) -> dict[str, float]:
    """Of logos that the judge did not learn from, shown to it as samples are."""
    seen, confidences = (
        {sample.path for sample in halves(options.data)[1].samples},
        confidences_of(detector(1, options)),
    )
    unseen = [logo for logo in logos if options.data / "bands" / logo.name not in seen][-options.count :]
    found = detection_scores([confidences(logo.square(SIZE)) for logo in unseen])
    return dict(zip(("detection_rate", "mean_confidence", "best_confidence"), found, strict=True))


def train(row: Row, logos: list[Logo], options: argparse.Namespace) -> tuple[Path, int]:
    """The row's generator, and the steps of its last stage."""
    config, minutes = PRESETS[row.preset], options.minutes * row.length
    runs = options.out / f"runs-{minutes:g}"
    if row.style is None:
        status = train_generator(logos, runs / row.preset, Budget(options.steps, minutes), config, from_scratch=True)
        return runs / row.preset, status.step
    half = Budget(options.steps, minutes / 2)
    train_generator(logos, runs / "first-half", half, config, from_scratch=True)
    style = STYLE_VARIANTS[row.style].model_copy(update={"weight": row.style_weight})
    run, styled = runs / f"{row.style}-{row.style_weight:g}", config.model_copy(update={"style": style})
    return run, train_generator(logos, run, half, styled, runs / "first-half", detector(0, options)).step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=10, help=f"for a row; a long one gets {LONG} times as many")
    parser.add_argument("--steps", type=int, help="stop each training early, to try the script out")
    parser.add_argument("--count", type=int, default=PAPER_COUNT, help="samples to score")
    parser.add_argument("--rows", nargs="+", choices=[REAL, *ROWS], default=[REAL, *ROWS])
    options = parser.parse_args()
    settings, stored = json.dumps([options.minutes, options.steps, options.count]), options.out / "settings.json"
    if stored.exists() and stored.read_text() != settings:
        parser.error(f"{options.out} holds rows with other minutes, steps or count")
    write_text(stored, settings)

    logos = read_logos(options.data / "bands")
    judge = Judge(logos, FeatureNetworks(make_accelerator()), detector(1, options))
    print(f"| generator | {' | '.join(COLUMNS.values())} |\n|{'---|' * (len(COLUMNS) + 1)}")
    for name in options.rows:
        path = options.out / f"{name}.json"
        if name == REAL and not path.exists():
            write_text(path, json.dumps(real_scores(logos, options)))
        if not path.exists():
            run, steps = train(ROWS[name], logos, options)
            report = judge.score(LogoGenerator(run, SIZE, ROWS[name].truncation), options.count)
            write_text(path, json.dumps({"steps": steps, **asdict(report.scores)}))
        scores = json.loads(path.read_text())
        cells = (f"{round(scores[key], 3):g}" if key in scores else "" for key in COLUMNS)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
