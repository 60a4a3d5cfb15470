"""The data folder, and all that a running server keeps."""

import asyncio
import shutil
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from filelock import FileLock, Timeout

from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import core_count
from logoscope.core.stored import VersionedFile
from logoscope.media.strays import is_stray
from logoscope.runtime.device import Device
from logoscope.search.searcher import THREADS
from logoscope.web.galleries import Galleries
from logoscope.web.generated import Favourites
from logoscope.web.index import ResultIndex
from logoscope.web.jobs import Jobs
from logoscope.web.trash import Trash

MARKER = "logoscope.json"
_INDEXES_KEPT = 4

Output = TypeVar("Output")


class Workspace:
    def __init__(self, folder: Path, pool: ThreadPoolExecutor) -> None:
        self.scratch = folder / "scratch"
        shutil.rmtree(self.scratch, ignore_errors=True)
        self.scratch.mkdir(exist_ok=True)
        self.galleries = Galleries(folder / "galleries", self.scratch)
        self.jobs = Jobs(folder / "jobs", self.scratch)
        self.favourites = Favourites(folder / "favourites", self.scratch)
        self.trash = Trash()
        self._pool = pool
        self._index = lru_cache(_INDEXES_KEPT)(lambda key: ResultIndex(self.jobs.run_of(key)))
        self._index_lock = threading.Lock()

    def index(self, key: str) -> ResultIndex:
        if self.jobs.run_of(key) is None:
            return ResultIndex(None)
        with self._index_lock:
            return self._index(key)

    def forget_indexes(self) -> None:
        self._index.cache_clear()

    async def compute(self, work: Callable[[], Output]) -> Output:
        """Decoding and models run on a search's few threads, so memory doesn't grow with the number of clients."""
        return await asyncio.wrap_future(self._pool.submit(work))


def _claim(folder: Path) -> None:
    if (folder / MARKER).exists():
        VersionedFile.load(folder / MARKER)
    elif folder.is_file() or (folder.is_dir() and not all(is_stray(path.name) for path in folder.iterdir())):
        raise LogoscopeError(f"{folder} holds other files; the data folder must be new, empty, or Logoscope's own")
    else:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        VersionedFile().save(folder / MARKER)


@contextmanager
def open_workspace(folder: Path) -> Iterator[Workspace]:
    """Takes the folder for this process alone, and runs its jobs until the block ends."""
    folder = folder.resolve()
    _claim(folder)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise LogoscopeError(f"another server is using {folder}; stop it, or choose another data folder") from None
    with lock, ThreadPoolExecutor(core_count() * THREADS[Device.CPU]) as pool:
        workspace = Workspace(folder, pool)
        workspace.jobs.resume()
        try:
            yield workspace
        finally:
            workspace.jobs.close()
            workspace.trash.empty()


async def _workspace_of(request: Request) -> Workspace:
    return request.app.state.workspace


Here = Annotated[Workspace, Depends(_workspace_of)]
