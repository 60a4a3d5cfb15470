"""Trains the first stage that `lite` detectors start from: python recipes/detector_start.py DATA OUT"""

import corpus
import torch
from stage import read_arguments, train

from logoscope.detector.config import LITE
from logoscope.detector.first_stage import FirstStage
from logoscope.training.detector.weights import save_first_stage
from logoscope.training.open_set.finder import finder_task
from logoscope.training.open_set.networks import load_network

arguments = read_arguments(__doc__, steps=6000)
torch.manual_seed(0)
network = load_network(FirstStage(LITE), arguments.start) if arguments.start else FirstStage(LITE, pretrained=True)
train("first-stage", network, finder_task(network, corpus.load(arguments.data)[0], rate=9e-4), arguments)
save_first_stage(network, arguments.out / "detector-start.safetensors")
