"""Running one job over many items in processes. Threads would not do: a scene is hundreds of small NumPy calls."""

import multiprocessing
import os
import pickle
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any

import cv2

from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import Item, Output, ordered_map

_job: Callable[[Any], Any]  # in a worker


def _end_with(parent: BaseProcess, job_file: Path) -> None:
    parent.join()
    shutil.rmtree(job_file.parent, ignore_errors=True)  # A parent that was killed could not.
    os._exit(1)


def _start(job_file: Path) -> None:
    global _job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends the work.
    threading.Thread(target=_end_with, args=[multiprocessing.parent_process(), job_file], daemon=True).start()
    cv2.setNumThreads(1)
    _job = pickle.loads(job_file.read_bytes())


def _work(item: Any) -> Any:
    return _job(item)


def map_in_processes(
    job: Callable[[Item], Output], items: Iterable[Item], workers: int
) -> Generator[Output, None, None]:
    """Like `map`. Each worker gets one copy of `job`, and keeps it from item to item."""
    if workers <= 1:
        yield from map(job, items)
        return
    # A large job handed over through the pipe would make each worker wait until the one before it has started.
    with tempfile.TemporaryDirectory() as private:
        job_file = Path(private, "job")
        job_file.write_bytes(pickle.dumps(job))
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start, (job_file,))
        try:
            yield from ordered_map(_work, items, pool, ahead=4 * workers)
        except BrokenExecutor as error:
            raise LogoscopeError(
                "a worker process died: it ran out of memory, or a script lacks `if __name__ == '__main__':`"
            ) from error
