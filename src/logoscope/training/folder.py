"""A training's folder, which one run has to itself."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from accelerate import Accelerator

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import is_partial
from logoscope.core.scratch import locked
from logoscope.training.loop import CHECKPOINT

_LOCK = ".training.lock"


def lock_folder(out: Path) -> AbstractContextManager[None]:
    return locked(out / _LOCK, f"another run is training in {out}; wait for it, or choose another folder")


@contextmanager
def training_folder(out: Path, names: Sequence[str], accelerator: Accelerator) -> Iterator[None]:
    """Holds `out` for a run that writes the files and sub-folders `names`, and clears what a killed run left."""
    if (taken := [name for name in names if (out / name).exists()]) and not (out / CHECKPOINT).exists():
        raise LogoscopeError(f"{out} holds {taken[0]} but no checkpoint to go on from; choose a new folder")
    if not accelerator.is_main_process:
        yield
        return
    with lock_folder(out):
        suffixes = {Path(name).suffix for name in (CHECKPOINT, *names)}
        own = [path for path in out.glob(".*") if path.suffix in suffixes]
        for path in (*own, *(path for name in names for path in out.glob(f"{name}/.*"))):
            if is_partial(path.name):
                path.unlink()
        yield
