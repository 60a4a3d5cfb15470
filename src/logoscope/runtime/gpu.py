"""Running ONNX files in batches on a GPU, with ONNX Runtime."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

from logoscope.core.arrays import Floats
from logoscope.core.errors import LogoscopeError
from logoscope.runtime.batching import Batcher
from logoscope.runtime.session import model_digest
from logoscope.runtime.shapes import SessionsByShape, in_fixed_batches

# An exhaustive search for kernels would run again for each size of picture. TF32 would round the products.
PROVIDER = "CUDAExecutionProvider", {"cudnn_conv_algo_search": "HEURISTIC", "use_tf32": "0"}
_BATCH_BYTES = 16 * 2**20  # 28 pictures of 512 × 384
_MOST_COPIES, _COPIES_BYTES = 16, 256 * 2**20  # of one model, each for a shape of input


def _onnx_runtime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # ONNX Runtime reads it on import.
    try:
        import onnxruntime
    except ModuleNotFoundError:
        raise LogoscopeError("a GPU needs the 'cuda' extra: pip install '.[cuda]'") from None
    if PROVIDER[0] not in onnxruntime.get_available_providers():
        raise LogoscopeError(
            "the installed ONNX Runtime has no CUDA provider: pip uninstall onnxruntime onnxruntime-gpu, "
            "then pip install '.[cuda]'"
        )
    if onnxruntime.get_device() == "GPU":
        onnxruntime.preload_dlls()  # the CUDA libraries that pip installed
    return onnxruntime


def _open(model: bytes) -> Any:
    runtime = _onnx_runtime()
    options = runtime.SessionOptions()
    # CUDA has no 8-bit convolutions here. This expands the weights to floats once, and not again in every run.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    try:
        session = runtime.InferenceSession(model, options, [PROVIDER], enable_fallback=False)
    except Exception as error:  # Its own types have no other base.
        raise LogoscopeError(f"the GPU can't be used: {error}") from error
    if PROVIDER[0] not in session.get_providers():  # It only warns where the provider's libraries fail to load.
        raise LogoscopeError("the GPU can't be used: ONNX Runtime could not load CUDA and cuDNN")
    return session


def _run(session: Any, rows: Floats) -> Sequence[Floats]:
    try:
        return session.run(None, {session.get_inputs()[0].name: rows})
    except Exception as error:
        raise LogoscopeError(f"the GPU failed: {error}") from error


class GpuSession:
    """Stands in for a `Session` of one input. A model that takes a fixed number of pictures gets no batches."""

    def __init__(self, model: bytes) -> None:
        self.digest = model_digest(model)
        first = _open(model)
        (self._input,) = first.get_inputs()
        most = min(max(_COPIES_BYTES // len(model), 2), _MOST_COPIES)
        run = SessionsByShape(partial(_run, first), lambda: partial(_run, _open(model)), most).run
        self.run = run if self.input_shape()[0] else Batcher(partial(in_fixed_batches, run), _BATCH_BYTES).run

    def input_shape(self) -> tuple[int | None, ...]:
        return tuple(side if isinstance(side, int) else None for side in self._input.shape)
