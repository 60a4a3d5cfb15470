"""Turns trained networks into the files that ship: python recipes/package.py DATA OUT [NAME...]

Each OUT/NAME.safetensors gives OUT/NAME.onnx in 8 bits, and OUT/float/NAME.onnx in 32.
"""

import sys
from pathlib import Path

import corpus

from logoscope.training.open_set import networks, packaging
from logoscope.training.open_set.verifier import VerifierNetwork

NETWORKS = {
    "finder": (networks.FinderNetwork, packaging.export_finder),
    "embedder": (networks.EmbedderNetwork, packaging.export_embedder),
    "scout": (networks.ScoutNetwork, packaging.export_scout),
    "reader": (networks.ReaderNetwork, packaging.export_reader),
    "verifier": (VerifierNetwork, packaging.export_verifier),
}

data, out = map(Path, sys.argv[1:3])
training = corpus.load(data)[0]
for name in sys.argv[3:] or NETWORKS:
    build, export = NETWORKS[name]
    export(networks.load_network(build(), out / f"{name}.safetensors"), training, out / f"{name}.onnx")
