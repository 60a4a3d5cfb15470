"""The generators at equal minutes, scored at 128 px: python benchmarks/gan_table.py DATA OUT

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
from logoscope.datasets.read import read_labels
from logoscope.evaluation.generation import PAPER_COUNT, Judge
from logoscope.generator.config import PRESETS, STYLE_VARIANTS
from logoscope.generator.logos import Logo, read_logos
from logoscope.generator.sampling import LogoGenerator
from logoscope.metrics.generation_features import FeatureNetworks
from logoscope.training.generator import train_generator
from logoscope.training.generator.labels import DETECTOR, LABELS, label_logos
from logoscope.training.loop import Budget, make_accelerator

SIZE = 128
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


ROWS = {
    "lite": Row("lite"),
    "dcgan": Row("dcgan"),
    "sagan": Row("sagan"),
    "stylegan2": Row("stylegan2"),
    "stylegan2-truncated": Row("stylegan2", truncation=0.6),
    "stylegan2-attention": Row("stylegan2-attention"),
    "ll-gan-paper-weight": Row("dcgan", "style", style_weight=1),
    **{f"ll-gan-{variant}": Row("dcgan", variant) for variant in STYLE_VARIANTS},
}


def loss_detector(data: Path, out: Path, budget: Budget) -> Path:
    """Made by the paper's labelling route. The shipped finder, not this one, gives the detection scores."""
    if not (out / LABELS).exists():
        label_logos(data / "bands", read_labels(data / "scene-text/train.json"), out, budget, min_score=0)
    return out / DETECTOR


def train(row: Row, logos: list[Logo], options: argparse.Namespace) -> tuple[Path, int]:
    """The row's generator, and the steps of its last stage."""
    config, runs = PRESETS[row.preset], options.out / "runs"
    if row.style is None:
        status = train_generator(
            logos, runs / row.preset, Budget(options.steps, options.minutes), config, from_scratch=True
        )
        return runs / row.preset, status.step
    half = Budget(options.steps, options.minutes / 2)
    detector = loss_detector(options.data, options.out / "labelling", half)
    train_generator(logos, runs / "first-half", half, config, from_scratch=True)
    style = STYLE_VARIANTS[row.style].model_copy(update={"weight": row.style_weight})
    run, styled = runs / f"{row.style}-{row.style_weight:g}", config.model_copy(update={"style": style})
    return run, train_generator(logos, run, half, styled, runs / "first-half", detector).step


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--minutes", type=float, default=20, help="of training, for each row")
    parser.add_argument("--steps", type=int, help="stop each training early, to try the script out")
    parser.add_argument("--count", type=int, default=PAPER_COUNT, help="samples to score")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    options = parser.parse_args()
    settings, stored = json.dumps([options.minutes, options.steps, options.count]), options.out / "settings.json"
    if stored.exists() and stored.read_text() != settings:
        parser.error(f"{options.out} holds rows with other minutes, steps or count")
    write_text(stored, settings)

    logos = read_logos(options.data / "bands")
    judge = Judge(logos, FeatureNetworks(make_accelerator()))
    print(f"| generator | {' | '.join(COLUMNS.values())} |\n|{'---|' * (len(COLUMNS) + 1)}")
    for name in options.rows:
        path = options.out / f"{name}.json"
        if not path.exists():
            run, steps = train(ROWS[name], logos, options)
            report = judge.score(LogoGenerator(run, SIZE, ROWS[name].truncation), options.count)
            write_text(path, json.dumps({"steps": steps, **asdict(report.scores)}))
        scores = json.loads(path.read_text())
        print(f"| {name} | {' | '.join(f'{round(scores[key], 3):g}' for key in COLUMNS)} |", flush=True)


if __name__ == "__main__":
    main()
