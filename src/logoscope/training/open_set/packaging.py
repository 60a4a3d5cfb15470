"""The finder and the embedder as the ONNX files that searching runs."""

from pathlib import Path

import numpy as np
import torch

from logoscope.detector.first_stage import FirstStage
from logoscope.recognition.network import EmbedderNetwork
from logoscope.training.export import export_onnx, quantize
from logoscope.training.open_set.corpus import Corpus
from logoscope.training.open_set.embedder_data import PairSampler
from logoscope.training.open_set.finder_data import SceneSampler


def export_finder(network: FirstStage, corpus: Corpus, float_path: Path, int8_path: Path) -> None:
    """The last 1×1 layers stay in floating point: they are cheap, and boxes are sensitive to them."""
    example = {"pictures": torch.zeros(1, 96, 128, 3, dtype=torch.uint8)}
    export_onnx(network, example, ["boxes", "scores"], {"pictures": {0: "count", 1: "height", 2: "width"}}, float_path)
    sampler, rng = SceneSampler(corpus), np.random.default_rng(0)
    scenes = ({"pictures": sampler.scene(rng)[0][None]} for _ in range(48))
    quantize(float_path, int8_path, scenes, lambda name: "guide" in name or "refine" in name)


def export_embedder(network: EmbedderNetwork, corpus: Corpus, float_path: Path, int8_path: Path) -> None:
    width, height = network.config.crop_width, network.config.crop_height
    example = {"crops": torch.zeros(2, height, width, 3, dtype=torch.uint8)}
    export_onnx(network, example, ["embeddings", "wholeness"], {"crops": {0: "count"}}, float_path)
    memory = torch.zeros(len(corpus.marks), 1)
    crops = next(PairSampler(corpus, (width, height), 96).batches(np.random.default_rng(0), memory)).crops
    quantize(float_path, int8_path, ({"crops": part.numpy()} for part in crops.split(32)))
