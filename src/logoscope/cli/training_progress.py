"""A progress bar for the training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from logoscope.cli.console import err, progress_bar

if TYPE_CHECKING:
    from logoscope.training.loop import Status

_LINES = 20  # for a whole run, where the output is a file or a pipe


@contextmanager
def training_progress(title: str = "training") -> Iterator[Callable[["Status"], None]]:
    """Yields the `report` for `fit`: a bar on a terminal, and otherwise a line now and then."""
    printed = -1

    def report(status: "Status") -> None:
        nonlocal printed
        share = min(status.share, 1)
        text = f"{title}: step {status.step:,}, loss {sum(status.figures.values()):.3f}"
        bar.update(task, completed=share, description=text, visible=share < 1)
        if not err.is_terminal and math.floor(share * _LINES) > printed:
            printed = math.floor(share * _LINES)
            err.print(f"{text} ({share:.0%})")

    with progress_bar() as bar:
        task = bar.add_task(title, total=1)
        yield report
