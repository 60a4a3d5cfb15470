"""Filling a new folder, on this machine or behind a URL, with a whole set of files or none."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import visible_files
from logoscope.core.parallel import threaded_map
from logoscope.core.urls import TRANSFERS, Url
from logoscope.media.strays import is_stray


def require_empty(out: Path | Url) -> None:
    if isinstance(out, Url):
        names = list(out.files())
    else:
        names = [entry.name for entry in out.iterdir()] if out.is_dir() else [""] * out.exists()
    if not all(is_stray(name.split("/")[0]) for name in names):
        raise LogoscopeError(f"{out} is not an empty folder; choose a new one")


def _upload(stage: Path, out: Url) -> None:
    begun = []

    def send(name: str) -> None:
        begun.append(out / name)
        (out / name).upload(stage / name)

    def take_back(url: Url) -> None:
        with suppress(LogoscopeError):
            url.remove()

    require_empty(out)
    names = visible_files(stage)
    try:
        for nested in (True, False):
            list(threaded_map(send, (name for name in names if ("/" in name) == nested), TRANSFERS))
    except BaseException:
        list(threaded_map(take_back, begun, TRANSFERS))
        raise


@contextmanager
def staged(out: Path | Url) -> Iterator[Path]:
    """A hidden folder whose content moves into `out`, labels last, when the block ends without an error."""
    require_empty(out)
    if isinstance(out, Url):
        with tempfile.TemporaryDirectory(prefix="logoscope-") as stage:
            yield Path(stage)
            _upload(Path(stage), out)
        return
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as stage:
        yield Path(stage)
        for entry in sorted(Path(stage).iterdir(), key=lambda entry: (entry.is_dir(), entry), reverse=True):
            entry.rename(out / entry.name)
