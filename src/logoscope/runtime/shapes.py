"""Keeping the shape of a session's input the same.

ONNX Runtime's CUDA provider keeps one plan for each convolution, and makes it anew whenever the input's shape is not
that of the run before, also where only the number of rows differs.
"""

import threading
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from logoscope.core.arrays import Floats

Run: TypeAlias = Callable[[Floats], Sequence[Floats]]

_MOST_ROWS, _MOST_BYTES = 32, 2 * 2**20  # of one run: 32 crops, or three pictures of 512 × 384


def in_fixed_batches(run: Run, rows: Floats) -> tuple[Floats, ...]:
    """`run(rows)`, in batches whose length follows from a row's size alone. Blank rows fill up the last.

    The rows themselves are never padded: that would change what a network sees at their edges.
    """
    length = min(max(_MOST_BYTES // rows[0].nbytes, 1), _MOST_ROWS)
    filled = np.concatenate([rows, np.zeros((-len(rows) % length, *rows.shape[1:]), rows.dtype)])
    outputs = [run(batch) for batch in np.split(filled, len(filled) // length)]
    return tuple(np.concatenate(parts)[: len(rows)] for parts in zip(*outputs, strict=True))


class SessionsByShape:
    """A session for each shape of input, up to `most`. A further shape takes over the one that has rested longest."""

    def __init__(self, first: Run, open_another: Callable[[], Run], most: int) -> None:
        self._unused, self._open_another, self._most = [first], open_another, most
        self._sessions: dict[tuple[int, ...], Run] = {}  # in the order of their last use
        self._lock = threading.Lock()

    def run(self, rows: Floats) -> tuple[Floats, ...]:
        with self._lock:
            session = self._sessions.pop(rows.shape) if rows.shape in self._sessions else self._spare()
            self._sessions[rows.shape] = session
        return tuple(session(rows))

    def _spare(self) -> Run:
        if len(self._sessions) >= self._most:
            return self._sessions.pop(next(iter(self._sessions)))
        return self._unused.pop() if self._unused else self._open_another()
