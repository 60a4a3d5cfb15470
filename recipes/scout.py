"""Trains the shipped scout: python recipes/scout.py DATA OUT

OUT holds `embedder.onnx`, its teacher, and `finder.onnx`, whose boxes are among the lessons.
"""

import corpus
import torch
from stage import read_arguments, remembered, train

from logoscope.recognition.networks import Networks
from logoscope.training.open_set.networks import ScoutNetwork
from logoscope.training.open_set.scout import Lessons, gather_lessons, scout_task

arguments = read_arguments(__doc__, steps=4000)
torch.manual_seed(0)
networks = Networks(arguments.out)
lessons = remembered(
    arguments.out / "scout-lessons.safetensors",
    lambda: gather_lessons(corpus.load(arguments.data, badges=1000)[0], networks.finder, networks.embedder, 80_000),
)
network = ScoutNetwork()
train("scout", network, scout_task(network, Lessons(*lessons)), arguments)
