"""Adds a RoI head to the first stage that `lite` detectors start from: python recipes/detector_head.py DATA OUT"""

import corpus
import torch
from stage import read_arguments, train

from logoscope.detector.framing import Framing
from logoscope.detector.network import Detector
from logoscope.recognition.networks import shipped_networks
from logoscope.training.detector.presets import LITE
from logoscope.training.detector.weights import TrainedDetector, start_from
from logoscope.training.open_set.second_stage import second_stage_task

arguments = read_arguments(__doc__, steps=1300)
torch.manual_seed(0)
start_from(network := Detector(LITE.config, ["any logo"]), arguments.start or LITE.start)
task = second_stage_task(network, corpus.load(arguments.data)[0], shipped_networks().embedder)
train("both-stages", network, task, arguments)
TrainedDetector(network, Framing(long_side=512)).save(arguments.out / "detector-start.safetensors", half=True)
