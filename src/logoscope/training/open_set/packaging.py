"""The search's networks as the ONNX files that it runs. Each is written in 32 bits, and from that in 8."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from logoscope.recognition.describe.scout import Scout
from logoscope.recognition.name.verifier import square_crop
from logoscope.training.export import export_onnx, quantize
from logoscope.training.open_set.corpus import Corpus
from logoscope.training.open_set.embedder_data import PairSampler
from logoscope.training.open_set.finder_data import SceneSampler
from logoscope.training.open_set.networks import EmbedderNetwork, FinderNetwork, ReaderNetwork, ScoutNetwork
from logoscope.training.open_set.reader import LineSampler
from logoscope.training.open_set.scout import logo_views
from logoscope.training.open_set.verifier import VerifierNetwork, even_out_ranges, lessons


def _export(
    network: nn.Module,
    batches: Sequence[Tensor],
    outputs: Sequence[str],
    free_axes: Mapping[int, str],
    path: Path,
    keep_float: Callable[[str], bool] = lambda name: False,
) -> None:
    """The 32-bit file goes in `float/` beside `path`."""
    floats = path.parent / "float" / path.name
    axes = {name: {0: "count"} for name in outputs} | {"pictures": {0: "count", **free_axes}}
    export_onnx(network, {"pictures": batches[0][:2]}, outputs, axes, floats)
    quantize(floats, path, ({"pictures": batch.numpy()} for batch in batches), keep_float)


def export_finder(network: FinderNetwork, corpus: Corpus, path: Path, examples: int = 48) -> None:
    """The last 1×1 layers stay in floating point: they are cheap, and boxes are sensitive to them."""
    sampler, rng = SceneSampler(corpus), np.random.default_rng(0)
    scenes = [torch.from_numpy(sampler.scene(rng)[0][None]) for _ in range(examples)]
    last = "guide", "refine", "lettering.1"
    outputs, axes = ["cells", "lettering"], {1: "height", 2: "width"}
    _export(network, scenes, outputs, axes, path, lambda name: any(layer in name for layer in last))


def export_embedder(network: EmbedderNetwork, corpus: Corpus, path: Path, examples: int = 96) -> None:
    batches = PairSampler(corpus, examples).batches(np.random.default_rng(0), torch.zeros(len(corpus.marks), 1))
    _export(network, next(batches).crops.split(32), ["embeddings", "wholeness"], {}, path)


def export_scout(network: ScoutNetwork, corpus: Corpus, path: Path, examples: int = 128) -> None:
    crops = np.concatenate([Scout.cut(*crop) for crop in logo_views(corpus, np.random.default_rng(0), examples)])
    _export(network, torch.from_numpy(crops).split(32), ["embeddings", "wholeness"], {}, path)


def export_reader(network: ReaderNetwork, corpus: Corpus, path: Path, examples: int = 24) -> None:
    rows = next(LineSampler(corpus).batches(np.random.default_rng(0), examples)).rows
    _export(network, rows.split(4), ["frames"], {2: "width"}, path, lambda name: "classify" in name)


def export_verifier(network: VerifierNetwork, corpus: Corpus, path: Path, examples: int = 64) -> None:
    batches = torch.from_numpy(np.stack([square_crop(*crop) for crop in lessons(corpus, examples)])).split(8)
    even_out_ranges(network.tower, lambda: [network(batch) for batch in batches])
    _export(network, batches, ["vectors"], {}, path)
