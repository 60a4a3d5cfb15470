"""Turns trained networks into the files that ship: python recipes/package.py DATA OUT

OUT holds `finder.safetensors` and `embedder.safetensors`. It gets `finder.onnx`, `embedder.onnx` and
`calibration.safetensors`, and the 32-bit models in `float/`.
"""

import sys
from dataclasses import replace
from pathlib import Path

import corpus
import held_out

from logoscope.recognition.embedder import Embedder
from logoscope.recognition.finder import Finder
from logoscope.training.open_set.embedder import load_embedder
from logoscope.training.open_set.finder import load_finder
from logoscope.training.open_set.mining import gather_crowd, mine_decoys
from logoscope.training.open_set.packaging import export_embedder, export_finder

data, out = map(Path, sys.argv[1:])
training, unseen = corpus.load(data)
network = load_embedder(out / "embedder.safetensors")
export_embedder(network, training, out / "float/embedder.onnx", out / "embedder.onnx")
export_finder(load_finder(out / "finder.safetensors"), training, out / "float/finder.onnx", out / "finder.onnx")

finder, embedder = Finder(out / "finder.onnx"), Embedder(out / "embedder.onnx")
some = replace(training, backgrounds=training.backgrounds[::3], photos=training.photos[::3])
decoys = mine_decoys(finder, some, (network.config.crop_width, network.config.crop_height), scenes=100)
crowd = gather_crowd(embedder, training, decoys)
held_out.calibrate(data, unseen, finder, embedder, crowd).save(out / "calibration.safetensors")
