"""Running an ONNX file on the CPU with OpenVINO."""

import hashlib
import importlib
import io
import os
import sys
import threading
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import file_digest
from logoscope.core.parallel import core_count
from logoscope.runtime import compiled

SHIPPED = Path(__file__).parent.parent / "weights"  # the folder of the packaged weights

_NO_MODEL = "it is missing, damaged or no ONNX model"
_CONVERTER = "openvino.tools.ovc"
_MOST_COPIES, _USES_FOR_A_COPY, _COPIED_BYTES = 6, 24, 2**20  # A copy of the finder takes about 30 MB for each core.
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


def _settings() -> dict[str, Any]:
    """Layers that are not quantised run in 32 bits on every processor, so that results don't depend on it."""
    return {
        "NUM_STREAMS": core_count(),
        "INFERENCE_NUM_THREADS": core_count(),
        "INFERENCE_PRECISION_HINT": "f32",
        "ENABLE_CPU_PINNING": False,
        "ENABLE_HYPER_THREADING": True,  # `core_count` counts them, and OpenVINO would leave them idle.
        # Kernels are kept for each picture size. With the default of 5,000, mixed photos fill more than a gigabyte.
        "CPU_RUNTIME_CACHE_CAPACITY": "700",
    }


def _compile(model: Any) -> Any:
    return openvino_core().compile_model(model, "CPU", _settings())


def _compiler() -> object:
    """All but the model that compiling depends on. Virtual machines give unlike processors the same name."""
    core = openvino_core()
    return (
        sys.modules["openvino"].get_version(),
        _settings(),
        [core.get_property("CPU", name) for name in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")],
        np.show_config("dicts").get("SIMD Extensions"),
        sorted(pair for pair in os.environ.items() if pair[0].startswith(("ONEDNN_", "DNNL_", "OV_"))),
    )


def _compile_packaged(path: Path) -> Any:
    if (place := compiled.place_for((file_model_digest(path), _compiler()))) and (kept := compiled.recall(place)):
        with suppress(RuntimeError):
            return openvino_core().import_model(kept, "CPU", _settings())
    model = read_model(path)
    network = _compile(openvino_core().read_model(model))
    if place := place and compiled.place_for((model_digest(model), _compiler())):  # The file may have changed.
        with suppress(RuntimeError):
            network.export_model(content := io.BytesIO())
            compiled.keep(place, content.getvalue())
    return network


class _Runner:
    """A compiled model that several threads may run at once, each on one core."""

    def __init__(self, model: Any) -> None:
        self._model = model
        # Tensors are set here: passing arrays to `infer` costs a tenth of a millisecond more.
        self._tensor = sys.modules["openvino"].Tensor
        self._kinds = [port.element_type.to_dtype() for port in model.inputs]
        self._idle: SimpleQueue[Any] = SimpleQueue()

    def input_shape(self, index: int = 0) -> tuple[int | None, ...]:
        """None stands for an axis of any length."""
        return tuple(side.get_length() if side.is_static else None for side in self._model.input(index).partial_shape)

    def run(self, *inputs: Floats) -> tuple[Floats, ...]:
        # A request shares an array's memory without keeping it alive, so any copies are held here.
        arrays = [np.require(array, kind, ("C", "W")) for array, kind in zip(inputs, self._kinds, strict=True)]
        try:
            request = self._idle.get_nowait()
        except Empty:
            request = self._model.create_infer_request()
        try:
            for index, array in enumerate(arrays):
                request.set_input_tensor(index, self._tensor(array, shared_memory=True))
            return request.infer().to_tuple()
        finally:
            self._idle.put(request)


def read_model(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise UnreadableFileError(path, _NO_MODEL) from error


def model_digest(model: bytes) -> str:
    return hashlib.sha256(model).hexdigest()[:12]


@cache
def _packaged_digest(path: Path, size: int, modified: int) -> str:
    return file_digest(path)


def file_model_digest(path: Path) -> str:
    """`model_digest` of a file, which is not read into memory. A packaged one is read once in a process."""
    try:
        status = path.stat()
        is_packaged = path.parent == SHIPPED
        return (_packaged_digest(path, status.st_size, status.st_mtime_ns) if is_packaged else file_digest(path))[:12]
    except OSError as error:
        raise UnreadableFileError(path, _NO_MODEL) from error


class Session(_Runner):
    """An ONNX file, ready to run. A pickled copy carries the weights."""

    def __init__(self, path: Path) -> None:
        self._path, self._content = path, b""
        try:
            if path.parent == SHIPPED:
                super().__init__(_compile_packaged(path))
            else:
                self.__setstate__(read_model(path))
        except RuntimeError as error:
            raise UnreadableFileError(path, _NO_MODEL) from error

    def __getstate__(self) -> bytes:
        return self._content or read_model(self._path)

    def __setstate__(self, model: bytes) -> None:
        self._content = model
        super().__init__(_compile(openvino_core().read_model(model)))

    @property
    def digest(self) -> str:
        """Tells one file from another."""
        return model_digest(self.__getstate__())


class SmallSession(Session):
    """For a small network that sees a few sizes of picture in turn. The first sizes to recur get a copy of it each."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._uses: Counter[tuple[int, ...]] = Counter()
        self._copies: dict[tuple[int, ...], Session] = {}
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type["SmallSession"], tuple[Path]]:
        return SmallSession, (self._path,)

    def run(self, *inputs: Floats) -> tuple[Floats, ...]:
        (rows,) = inputs
        with self._lock:
            self._uses[rows.shape] += rows.nbytes < _COPIED_BYTES
            if self._uses[rows.shape] == _USES_FOR_A_COPY and len(self._copies) < _MOST_COPIES:
                self._copies[rows.shape] = Session(self._path)
        copy = self._copies.get(rows.shape)
        return copy.run(rows) if copy else super().run(rows)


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
        super().__init__(_compile(openvino.Model(products, [vectors])))

    def __reduce__(self) -> tuple[type["DotProducts"], tuple[Floats]]:
        return DotProducts, (self._matrix,)
