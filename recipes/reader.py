"""Trains the shipped reader: python recipes/reader.py DATA OUT"""

import corpus
import torch
from stage import read_arguments, train

from logoscope.training.open_set.networks import ReaderNetwork, load_network
from logoscope.training.open_set.reader import LineSampler, reader_task

arguments = read_arguments(__doc__, steps=14_000)
torch.manual_seed(0)
network = load_network(ReaderNetwork(), arguments.start) if arguments.start else ReaderNetwork()
training = corpus.with_display_fonts(corpus.load(arguments.data)[0], arguments.out)
sampler = LineSampler(training, corpus.wordmarks(arguments.data))
train("reader", network, reader_task(network, sampler), arguments)
