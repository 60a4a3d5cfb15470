"""Gathering the requests of many threads into batches."""

import threading
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TypeAlias

import numpy as np

from logoscope.core.arrays import Floats

_Request: TypeAlias = tuple[Floats, Future[tuple[Floats, ...]]]


class Batcher:
    """Runs `network`, whose outputs have a row for each row of its input, on one batch at a time.

    Nobody waits for a batch to fill. Requests queue while the network is busy, and the thread whose turn comes takes
    along those that have rows of the same shape, up to `most_bytes` of input.
    """

    def __init__(self, network: Callable[[Floats], Sequence[Floats]], most_bytes: int) -> None:
        self._network, self._most_bytes = network, most_bytes
        self._waiting: defaultdict[tuple[int, ...], deque[_Request]] = defaultdict(deque)
        self._busy = False
        self._change = threading.Condition()

    def run(self, rows: Floats) -> tuple[Floats, ...]:
        answer: Future[tuple[Floats, ...]] = Future()
        with self._change:
            queue = self._waiting[rows.shape[1:]]
            queue.append((rows, answer))
        while batch := self._next_batch(queue, answer):
            try:
                self._answer(batch)
            finally:
                with self._change:
                    self._busy = False
                    self._change.notify_all()
        return answer.result()

    def _next_batch(self, queue: deque[_Request], answer: Future[tuple[Floats, ...]]) -> list[_Request]:
        """Waits for this thread's turn. Empty once it has its answer."""
        with self._change:
            self._change.wait_for(lambda: answer.done() or not self._busy)
            if answer.done():
                return []
            self._busy = True
            batch = [queue.popleft()]
            room = self._most_bytes - batch[0][0].nbytes
            while queue and (room := room - queue[0][0].nbytes) >= 0:
                batch.append(queue.popleft())
            return batch

    def _answer(self, batch: Sequence[_Request]) -> None:
        inputs, answers = zip(*batch, strict=True)
        try:
            outputs = self._network(np.concatenate(inputs))
        except BaseException as error:  # Each of the threads raises it.
            for answer in answers:
                answer.set_exception(error)
            return
        ends = np.cumsum([len(rows) for rows in inputs[:-1]], dtype=int)
        for answer, *own in zip(answers, *(np.split(output, ends) for output in outputs), strict=True):
            answer.set_result(tuple(own))
