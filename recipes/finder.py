"""Trains the shipped finder: python recipes/finder.py DATA OUT"""

import corpus
import torch
from stage import read_arguments, train

from logoscope.training.open_set.finder import finder_task
from logoscope.training.open_set.networks import FinderNetwork, load_network

arguments = read_arguments(__doc__, steps=9000)
torch.manual_seed(0)
network = load_network(FinderNetwork(), arguments.start) if arguments.start else FinderNetwork(pretrained=True)
train("finder", network, finder_task(network, corpus.load(arguments.data)[0]), arguments)
