"""The verifier's vectors of a reference. The verifier is slow to open, so they wait until something needs them."""

import threading
from collections.abc import Callable
from weakref import WeakSet

import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.recognition.networks import Networks

_MOST_WAITING = 100  # Their crops take memory, and beside more references than this the opening is soon done.
_waiting: "WeakSet[Portraits]" = WeakSet()


class Portraits:
    """Call it for the vectors of `crops`."""

    def __init__(self, crops: Pixels, networks: Networks) -> None:
        self._rows, self._networks, self._lock = crops, networks, threading.Lock()
        _waiting.add(self)
        if len(_waiting) > _MOST_WAITING or networks.is_open("verifier"):
            self()

    def __call__(self) -> Floats:
        with self._lock:
            if self in _waiting:
                self._rows = self._networks.verifier.embed(self._rows).astype(np.float16)
                _waiting.remove(self)
            return self._rows

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        with self._lock:
            return (Portraits, (self._rows, self._networks)) if self in _waiting else (np.asarray, (self._rows,))
