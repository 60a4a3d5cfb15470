"""Trains the shipped style for named logos: python recipes/named.py DATA OUT

It learns from all the band logos, so that `--style` has seen many textures, and is then tuned on the metal ones. A run
that is cut off goes on where it stopped. OUT/metal/named then holds style.json and the two wear.* files of
src/logoscope/weights/named. The eye, from recipes/lettering_eye.py, must be there first.
"""

import argparse
from pathlib import Path

from logoscope.cli.training_progress import training_progress
from logoscope.generator.logos import read_logos
from logoscope.training.generator.named import train_named
from logoscope.training.loop import Budget

STEPS = 40_000, 24_000  # about two hours of one core


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, nargs=2, default=STEPS, help="for all the logos, and for the metal ones")
    options = parser.parse_args()
    start = None
    for folder, steps in zip((options.data / "bands", options.data / "bands/metal"), options.steps, strict=True):
        run = options.out / folder.name
        with training_progress(folder.name) as report:
            train_named(read_logos(folder), run, Budget(steps), start, report=report)
        start = run


if __name__ == "__main__":
    main()
