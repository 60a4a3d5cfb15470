"""Networks to ONNX, and ONNX to INT8."""

import logging
import os
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

from logoscope.core.arrays import Floats
from logoscope.core.files import atomic_path


def export_onnx(
    network: nn.Module,
    inputs: Mapping[str, Tensor],
    outputs: Sequence[str],
    free_axes: Mapping[str, Mapping[int, str]],
    path: Path,
) -> None:
    """Write `network`, traced on the example `inputs`. `free_axes` names the input axes that may have any length."""
    with atomic_path(path) as partial, warnings.catch_warnings(action="ignore"), torch.no_grad():
        # The tracing exporter is ten times faster here, and writes no source paths into the file.
        torch.onnx.export(
            network.cpu().eval(),
            tuple(inputs.values()),
            partial,
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=free_axes,
            opset_version=17,
            dynamo=False,
        )


class _Examples:
    """What ONNX Runtime's calibration reads from."""

    def __init__(self, examples: Iterable[Mapping[str, Floats]]) -> None:
        self._examples = iter(examples)

    def get_next(self) -> Mapping[str, Floats] | None:
        return next(self._examples, None)


def quantize(
    source: Path,
    target: Path,
    examples: Iterable[Mapping[str, Floats]],
    keep_float: Callable[[str], bool] = lambda name: False,
) -> None:
    """Store convolutions and linear layers in 8 bits, apart from the nodes that `keep_float` picks by name.

    Only a layer's inputs are quantised, which leaves the runtime free to fuse what follows it. Weights use 7 bits of
    the 8: processors without VNNI add pairs of products in 16 bits, which full-range weights overflow.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it on import.
    from onnxruntime import quantization

    layers = ["Conv", "Gemm"]
    options: dict[str, Any] = {"OpTypesToExcludeOutputQuantization": layers, "QuantizeBias": False}
    with atomic_path(target) as partial, tempfile.TemporaryDirectory() as scratch:
        model = onnx.load(source)
        onnx.save(model, copy := Path(scratch, "float.onnx"))
        logging.disable(logging.WARNING)
        try:
            quantization.quantize_static(
                copy,
                partial,
                _Examples(examples),
                op_types_to_quantize=layers,
                per_channel=True,
                reduce_range=True,
                activation_type=quantization.QuantType.QUInt8,
                nodes_to_exclude=[node.name for node in model.graph.node if keep_float(node.name)],
                extra_options=options,
            )
        finally:
            logging.disable(logging.NOTSET)
