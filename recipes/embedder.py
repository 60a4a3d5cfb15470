"""Trains the shipped embedder: python recipes/embedder.py DATA OUT [--start WEIGHTS]

OUT holds `finder.onnx`, whose mistakes it learns to reject, and `verifier.onnx`, its teacher on real crops.
"""

from dataclasses import replace

import corpus
import torch
from retrieval import retrieval
from stage import read_arguments, train

from logoscope.recognition.describe.finder import Finder
from logoscope.recognition.name.verifier import Verifier
from logoscope.runtime.networks import open_network
from logoscope.training.open_set.embedder import embedder_task, taught_by
from logoscope.training.open_set.mining import mine_decoys
from logoscope.training.open_set.networks import EmbedderNetwork, load_network

arguments = read_arguments(__doc__, steps=1500)
torch.manual_seed(0)
training, held_out = corpus.load(arguments.data, badges=2500)
training = replace(training, crops=[*training.crops, *corpus.car_artwork(arguments.data, training)])
network = load_network(EmbedderNetwork(), arguments.start) if arguments.start else EmbedderNetwork(pretrained=True)
some = replace(training, backgrounds=training.backgrounds[::2], photos=training.photos[::2])
decoys = mine_decoys(Finder(open_network(arguments.out / "finder.onnx")), some)
taught = taught_by(Verifier(open_network(arguments.out / "verifier.onnx")), training, decoys)
task = embedder_task(network, training, decoys=decoys, taught=taught, validate=retrieval(held_out))
train("embedder", network, task, arguments)
