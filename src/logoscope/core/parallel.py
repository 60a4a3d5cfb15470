"""Ordered work on all cores, in bounded memory."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Output = TypeVar("Output")


_one_core = False


def use_one_core() -> None:
    """For a process that is one of many workers on its machine."""
    global _one_core
    _one_core = True


def core_count() -> int:
    """The cores that this process may use."""
    if _one_core:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Output], items: Iterable[Item], pool: Executor | None = None, ahead: int | None = None
) -> Generator[Output, None, None]:
    """Like `map`, on `pool` (by default a thread a core), reading only `ahead` items in advance. Closes the pool."""
    pool = pool or ThreadPoolExecutor(core_count())
    ahead = ahead or 3 * core_count()
    pending: deque[Future[Output]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            while pending and (len(pending) > ahead or pending[0].done()):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


def threaded_map(
    work: Callable[[Item], Output], items: Iterable[Item], threads: int, ahead: int | None = None
) -> Generator[Output, None, None]:
    """`ordered_map` on this many threads."""
    return ordered_map(work, items, ThreadPoolExecutor(threads), ahead or 3 * threads)
