"""Trains the shipped scout: python recipes/scout.py DATA OUT

OUT holds `embedder.onnx`, its teacher, and `finder.onnx`, whose boxes are among the lessons.
"""

import corpus
import torch
from stage import read_arguments, remembered, train

from logoscope.recognition.describe.embedder import Embedder
from logoscope.recognition.describe.finder import Finder
from logoscope.runtime.networks import open_network
from logoscope.training.open_set.networks import ScoutNetwork
from logoscope.training.open_set.scout import Lessons, gather_lessons, scout_task

arguments = read_arguments(__doc__, steps=4000)
torch.manual_seed(0)
finder = Finder(open_network(arguments.out / "finder.onnx"))
embedder = Embedder(open_network(arguments.out / "embedder.onnx"))
lessons = remembered(
    arguments.out / "scout-lessons.safetensors",
    lambda: gather_lessons(corpus.load(arguments.data, badges=1000)[0], finder, embedder, 80_000),
)
network = ScoutNetwork()
train("scout", network, scout_task(network, Lessons(*lessons)), arguments)
