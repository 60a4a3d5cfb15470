"""Running an ONNX file on the CPU with OpenVINO."""

import hashlib
import importlib
import sys
import threading
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import file_digest
from logoscope.core.parallel import core_count

SHIPPED = Path(__file__).parent.parent / "weights"  # the folder of the packaged weights

_NO_MODEL = "it is missing, damaged or no ONNX model"
_CONVERTER = "openvino.tools.ovc"
_import_lock = threading.Lock()


@cache
def openvino_core() -> Any:
    """OpenVINO without its model converter, which reports each import to Intel. OpenVINO treats it as optional."""
    with _import_lock:
        if "openvino" not in sys.modules:
            sys.modules[_CONVERTER] = None  # type: ignore[assignment]
            try:
                importlib.import_module("openvino")
            finally:
                del sys.modules[_CONVERTER]
        openvino = importlib.import_module("openvino")
        # OpenVINO builds its table of NumPy types on first use, and two threads that get there together deadlock.
        openvino.Type.f32.to_dtype()
        openvino.Tensor(np.zeros(1, np.float32)).data.fill(0)
        return openvino.Core()


def _compile(model: Any) -> Any:
    """Layers that are not quantised run in 32 bits on every processor, so that results don't depend on it."""
    settings = {
        "NUM_STREAMS": core_count(),
        "INFERENCE_NUM_THREADS": core_count(),
        "INFERENCE_PRECISION_HINT": "f32",
        "ENABLE_CPU_PINNING": False,
        "ENABLE_HYPER_THREADING": True,  # `core_count` counts them, and OpenVINO would leave them idle.
        # Kernels are kept for each picture size. With the default of 5,000, mixed photos fill more than a gigabyte.
        "CPU_RUNTIME_CACHE_CAPACITY": "700",
    }
    return openvino_core().compile_model(model, "CPU", settings)


class _Runner:
    """A model that several threads may run at once, each on one core."""

    def __init__(self, model: Any) -> None:
        self._model = _compile(model)
        self._idle: SimpleQueue[Any] = SimpleQueue()

    def input_shape(self, index: int = 0) -> tuple[int | None, ...]:
        """None stands for an axis of any length."""
        return tuple(side.get_length() if side.is_static else None for side in self._model.input(index).partial_shape)

    def run(self, *inputs: Floats) -> tuple[Floats, ...]:
        try:
            request = self._idle.get_nowait()
        except Empty:
            request = self._model.create_infer_request()
        try:
            return request.infer(list(inputs), share_inputs=True).to_tuple()
        finally:
            self._idle.put(request)


def read_model(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(path, _NO_MODEL) from error


def model_digest(model: bytes) -> str:
    return hashlib.sha256(model).hexdigest()[:12]


def file_model_digest(path: Path) -> str:
    """`model_digest` of a file, which is not read into memory."""
    try:
        return file_digest(path)[:12]
    except OSError as error:
        raise UnreadableFileError(path, _NO_MODEL) from error


class Session(_Runner):
    """An ONNX file, ready to run. A pickled copy carries the weights."""

    def __init__(self, path: Path) -> None:
        try:
            self.__setstate__(read_model(path))
        except RuntimeError as error:
            raise UnreadableFileError(path, _NO_MODEL) from error

    def __getstate__(self) -> bytes:
        return self.model

    def __setstate__(self, model: bytes) -> None:
        self.model = model
        super().__init__(openvino_core().read_model(model))

    @property
    def digest(self) -> str:
        """Tells one file from another."""
        return model_digest(self.model)


class DotProducts(_Runner):
    """Products of vectors with each row of a fixed matrix.

    NumPy would repack the matrix on every call, and start threads that fight with the searches on the other cores.
    """

    def __init__(self, matrix: Floats) -> None:
        self._matrix = matrix
        openvino_core()
        openvino = sys.modules["openvino"]
        vectors = openvino.opset13.parameter([-1, matrix.shape[1]], openvino.Type.f32)
        products = openvino.opset13.matmul(vectors, openvino.opset13.constant(matrix.astype("float32")), False, True)
        super().__init__(openvino.Model(products, [vectors]))

    def __reduce__(self) -> tuple[type["DotProducts"], tuple[Floats]]:
        return DotProducts, (self._matrix,)
