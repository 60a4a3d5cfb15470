"""Running one job over many items on Ray Data. What is slow to import is imported when it is needed."""

import gc
import logging
import os
import pickle
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from typing import Any

import cv2

from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import Item, Output, core_count, use_one_core

LOCAL = "local"

# Ray Data hands out items ten times a second. A worker that has none in reserve meanwhile stands idle.
AHEAD = 4

_RETRIES = 3  # in a row, with no output between them
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_DATA_USAGE_DISABLED": "1"}
_LOCAL_SETTINGS = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Keeps Ray on loopback; on Linux too, despite its name.
    "RAY_worker_niceness": "0",  # Ray's default of 15 starves its workers on a busy machine.
}


def check_ray(address: str) -> None:
    """Refuses what can't work, without the seconds that importing Ray takes."""
    if not all(map(find_spec, ("ray", "pyarrow", "pandas"))):
        raise LogoscopeError("this needs the 'ray' extra: pip install '.[ray]'")
    if not isinstance(address, str) or not address or "://" in address:
        raise LogoscopeError("Ray's address is 'local', 'auto' or HOST:PORT; Ray Data doesn't work through ray://")


@contextmanager
def confined() -> Iterator[None]:
    """A Ray started in this block listens on loopback alone, and contacts no other host.

    Ray has no setting for its API server, which asks three clouds' metadata services where it runs even when the
    dashboard and usage statistics are off. Ray Data works without it, and without the two processes that forward logs
    and add machines.
    """
    from unittest.mock import patch

    with (
        patch.dict(os.environ, _LOCAL_SETTINGS),
        patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False),
        patch("ray._private.node.Node.start_api_server"),
        patch("ray._private.node.Node.start_log_monitor"),
        patch("ray._private.node.Node.start_monitor"),
    ):
        yield


@contextmanager
def connected(address: str) -> Iterator[None]:
    """Starts a local Ray or joins a cluster, until the block ends. One that is joined already is used."""
    from unittest.mock import patch

    check_ray(address)
    # Ray prints an error about how Ray Data starts its own workers, in every run.
    with patch.dict(os.environ, QUIET, RAY_BACKEND_LOG_LEVEL=os.environ.get("RAY_BACKEND_LOG_LEVEL", "fatal")):
        import ray

        if ray.is_initialized():
            yield
            return
        try:
            _join(address)
            yield
        finally:
            ray.shutdown()


def _join(address: str) -> None:
    import ray

    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if address == LOCAL:
        with confined():  # With no TPUs to describe, Ray doesn't ask Google's metadata service about them.
            ray.init(LOCAL, num_cpus=core_count(), num_gpus=0, resources={"TPU": 0}, include_dashboard=False, **quiet)
        return
    try:
        ray.init(address, **quiet)
    except (ConnectionError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise LogoscopeError(f"can't join a Ray cluster at {address}: {error}") from error


class _Worker:
    """Items and outputs travel pickled, one to a block, so that Arrow needs no type for them."""

    def __init__(self, job: Sequence[Any]) -> None:
        import ray

        use_one_core()
        cv2.setNumThreads(1)
        self._job = pickle.loads(ray.get(job[0]))

    def __call__(self, block: Any) -> Any:
        import pyarrow

        outputs = [pickle.dumps(self._work(pickle.loads(item))) for item in block["item"].to_pylist()]
        return pyarrow.table({"output": pyarrow.array(outputs, pyarrow.large_binary())})

    def _work(self, item: Any) -> Any:
        try:
            return self._job(item)
        except LogoscopeError as error:
            return error


def worker_count() -> int:
    """Of the Ray that is `connected`."""
    import ray

    return max(1, int(ray.cluster_resources().get("CPU", 0)))


def _dataset(job: Callable[[Item], Output], items: Sequence[Item], ahead: int) -> Any:
    import ray.cloudpickle
    import ray.data

    logging.getLogger("ray.data").setLevel(logging.CRITICAL)
    dataset = ray.data.from_items([pickle.dumps(item) for item in items], override_num_blocks=len(items))
    context = dataset.context
    context.execution_options.preserve_order = True
    context.enable_progress_bars = context.print_on_execution_start = False
    context.execution_no_progress_timeout_s = -1  # One video may take hours.
    workers = min(worker_count(), len(items))
    return dataset.map_batches(
        _Worker,
        fn_constructor_args=[[ray.put(ray.cloudpickle.dumps(job))]],
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(
            min_size=1, initial_size=workers, max_size=workers, max_tasks_in_flight_per_actor=ahead
        ),
        num_cpus=1,
        max_restarts=0,  # Ray would keep the items of a lost machine until there is a free core for its workers.
    )


def _outputs(job: Callable[[Item], Output], items: Sequence[Item], ahead: int) -> Generator[Output, None, None]:
    with warnings.catch_warnings(action="ignore"):  # Ray announces a new home for `max_restarts`.
        dataset = _dataset(job, items, ahead)
    with closing(iter(dataset.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0))) as blocks:
        for output in (pickle.loads(one) for block in blocks for one in block["output"].to_pylist()):
            if isinstance(output, LogoscopeError):
                raise output
            yield output


def map_on_ray(
    job: Callable[[Item], Output], items: Sequence[Item], address: str, ahead: int = AHEAD
) -> Generator[Output, None, None]:
    """Like `map`, with a copy of `job` on each core, which holds up to `ahead` items.

    Where a worker or its machine dies, the items that are not yielded yet start again on the cores that are left.
    """
    if not items:
        return
    with connected(address):
        from ray.exceptions import RayError

        done = failures = 0
        while done < len(items):
            try:
                with closing(_outputs(job, items[done:], ahead)) as outputs:
                    for output in outputs:
                        done, failures = done + 1, 0
                        yield output
            except RayError as error:
                if (failures := failures + 1) > _RETRIES:
                    raise LogoscopeError(f"the work on Ray failed: {error}") from error
            gc.collect()  # Workers keep their cores for as long as anything refers to them.
