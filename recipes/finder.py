"""Trains the shipped finder: python recipes/finder.py DATA OUT [--start WEIGHTS]. Run it again to resume."""

import argparse
from pathlib import Path

import corpus
import torch

from logoscope.cli.training_progress import training_progress
from logoscope.detector.config import FINDER
from logoscope.detector.first_stage import FirstStage
from logoscope.training.loop import Budget, fit
from logoscope.training.open_set.finder import finder_task, load_finder, save_finder

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--steps", type=int, default=6000)
parser.add_argument("--start", type=Path, help="a finder.safetensors to go on from, in place of ImageNet weights")
arguments = parser.parse_args()

torch.manual_seed(0)
network = load_finder(arguments.start) if arguments.start else FirstStage(FINDER, pretrained=True)
task = finder_task(network, corpus.load(arguments.data)[0])
with training_progress() as report:
    fit(task, Budget(arguments.steps), arguments.out / "finder", report=report)
save_finder(network, arguments.out / "finder.safetensors")
