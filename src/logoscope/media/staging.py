"""Filling a new folder, on this machine or behind a URL, with a whole set of files or none."""

import shutil
import tempfile
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import visible_files
from logoscope.core.parallel import threaded_map
from logoscope.core.scratch import holding_scratch, scratch_in, scratch_of
from logoscope.core.urls import TRANSFERS, Url
from logoscope.core.written import Written, is_list, list_name
from logoscope.media.strays import is_stray


def _clear_killed(out: Path, command: str) -> None:
    """Removes a killed run's stage and, if it was killed while moving that into `out`, the part that had arrived."""
    if scratch_of(out).is_dir():
        with holding_scratch(out):
            if visible_files(scratch_of(out)):
                Written(out, command).remove()
    for stage in out.glob(".partial-" + "[a-z0-9_]" * 8):  # as 0.2.0 named them
        shutil.rmtree(stage, ignore_errors=True)


def require_empty(out: Path | Url, command: str) -> None:
    """What a killed run of `command` left does not count, and is removed."""
    if isinstance(out, Path):
        _clear_killed(out, command)
    if isinstance(out, Url):
        names = list(out.files())
    else:
        names = [entry.name for entry in out.iterdir()] if out.is_dir() else [""] * out.exists()
    if not all(is_stray(name.split("/")[0]) for name in names):
        raise LogoscopeError(f"{out} is not an empty folder; choose a new one")


def _upload(stage: Path, out: Url, command: str) -> None:
    begun = []

    def send(name: str) -> None:
        begun.append(out / name)
        (out / name).upload(stage / name)

    def take_back(url: Url) -> None:
        with suppress(LogoscopeError):
            url.remove()

    require_empty(out, command)
    names = [list_name(command), *visible_files(stage)]
    try:
        for nested in (True, False):
            list(threaded_map(send, (name for name in names if ("/" in name) == nested), TRANSFERS))
    except BaseException:
        list(threaded_map(take_back, begun, TRANSFERS))
        raise


def _record(stage: Path, command: str, aids: Container[str]) -> None:
    written, names = Written(stage, command), visible_files(stage)
    written.record(name for name in names if name.partition("/")[0] in aids)
    written.record(names, material=True)


@contextmanager
def staged(out: Path | Url, command: str, aids: Container[str] = ()) -> Iterator[Path]:
    """A hidden folder whose content moves into `out`, labels last, when the block ends without an error.

    The files are listed as `command`'s. `aids` names the files and sub-folders that are no material for other commands.
    """
    require_empty(out, command)
    if isinstance(out, Url):
        with tempfile.TemporaryDirectory(prefix="logoscope-") as temporary:
            yield Path(temporary)
            _record(Path(temporary), command, aids)
            _upload(Path(temporary), out, command)
        return
    with scratch_in(out) as stage:
        for earlier in out.glob(list_name("*")):  # Their files are gone.
            earlier.unlink()
        yield stage
        _record(stage, command, aids)
        for entry in sorted(stage.iterdir(), key=lambda one: (is_list(one.name), one.is_dir(), one), reverse=True):
            entry.rename(out / entry.name)
