"""The networks of a search, opened together."""

import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.recognition.describe.embedder import Embedder
from logoscope.recognition.describe.finder import Finder
from logoscope.recognition.describe.reader import Reader
from logoscope.recognition.describe.scout import Scout
from logoscope.recognition.name.verifier import Verifier
from logoscope.runtime.device import Device
from logoscope.runtime.networks import open_network
from logoscope.runtime.session import SHIPPED, Session, SmallSession, file_model_digest

_DESCRIBING = "finder", "reader", "embedder", "scout"  # in the order of their first use
_NAMES = *_DESCRIBING, "verifier"


class Networks:
    """From a folder of ONNX files. Each is opened when first used: the verifier alone takes a second."""

    def __init__(self, folder: Path = SHIPPED, device: Device = Device.CPU) -> None:
        self.folder, self.device = folder, device
        self.digests = {name: file_model_digest(folder / f"{name}.onnx") for name in _NAMES}
        self.digest = "-".join(self.digests.values())
        self._opened: dict[str, Any] = {}
        self._locks = {name: threading.Lock() for name in _NAMES}

    def _open(self, name: str, kind: Callable[..., Any], session: type[Session] = Session) -> Any:
        if name not in self._opened:
            with self._locks[name]:
                if name not in self._opened:
                    self._opened[name] = kind(open_network(self.folder / f"{name}.onnx", self.device, session))
        return self._opened[name]

    @property
    def finder(self) -> Finder:
        return self._open("finder", Finder, SmallSession)

    @property
    def scout(self) -> Scout:
        return self._open("scout", Scout)

    @property
    def embedder(self) -> Embedder:
        return self._open("embedder", Embedder)

    @property
    def reader(self) -> Reader:
        return self._open("reader", Reader, SmallSession)

    @property
    def verifier(self) -> Verifier:
        return self._open("verifier", Verifier)

    def is_open(self, name: str) -> bool:
        return name in self._opened

    def prepare(self, *names: str) -> None:
        """Starts to open these, or else all but the verifier, on another thread. A failure shows when one is used."""

        def open_each() -> None:
            with suppress(LogoscopeError):
                for name in closed:
                    getattr(self, name)

        if closed := [name for name in names or _DESCRIBING if not self.is_open(name)]:
            threading.Thread(target=open_each).start()

    def opened(self) -> "Networks":
        """With all of them ready. They are opened side by side, the slowest first."""
        if closed := [name for name in reversed(_NAMES) if not self.is_open(name)]:
            list(ordered_map(partial(getattr, self), closed))
        return self

    def on(self, device: Device) -> "Networks":
        """The same weights on that device. One that can't be used is an error at once."""
        return self if device == self.device else Networks(self.folder, device).opened()

    def __reduce__(self) -> tuple[Callable[..., "Networks"], tuple[Path | None, str]]:
        """A worker on another machine opens its own copy of the shipped weights, and they must be the same."""
        return _reopened, (None if self.folder == SHIPPED else self.folder, self.digest)


@cache
def shipped_networks() -> Networks:
    return Networks()


def _reopened(folder: Path | None, digest: str) -> Networks:
    networks = Networks(folder) if folder else shipped_networks()
    if networks.digest != digest:
        raise LogoscopeError("a worker has other weights: install the same release of Logoscope on every machine")
    return networks
