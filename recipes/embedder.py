"""Trains the shipped embedder: python recipes/embedder.py DATA OUT [--start WEIGHTS]. Run it again to resume.

It first learns at a steady rate. Then the rate falls while it also learns to reject what the shipped finder mistakes
for logos. `--start` skips the first stage.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import corpus
import torch
from retrieval import retrieval

from logoscope.cli.training_progress import training_progress
from logoscope.recognition.finder import shipped_finder
from logoscope.recognition.network import EmbedderConfig, EmbedderNetwork
from logoscope.training.loop import Budget, fit, warm_hold_decay
from logoscope.training.open_set.embedder import embedder_task, load_embedder, save_embedder
from logoscope.training.open_set.mining import mine_decoys

STEADY_STEPS = 1800

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", type=Path)
parser.add_argument("out", type=Path)
parser.add_argument("--steps", type=int, default=2800, help="of the second stage")
parser.add_argument("--start", type=Path, help="an embedder.safetensors to go on from")
arguments = parser.parse_args()

torch.manual_seed(0)
training, held_out = corpus.load(arguments.data)
network = load_embedder(arguments.start) if arguments.start else EmbedderNetwork(EmbedderConfig(), pretrained=True)
size = network.config.crop_width, network.config.crop_height
validate = retrieval(held_out, *size)
with training_progress() as report:
    if not arguments.start:
        task = embedder_task(network, training, validate=validate)
        steady = replace(task, rate=lambda share: warm_hold_decay(min(share, 0.1)))
        fit(steady, Budget(STEADY_STEPS), arguments.out / "embedder-steady", report=report)
    task = embedder_task(network, training, decoys=mine_decoys(shipped_finder(), training, size), validate=validate)
    fit(task, Budget(arguments.steps), arguments.out / "embedder", seed=1, report=report)
save_embedder(network, arguments.out / "embedder.safetensors")
