"""Terminal output that the commands share. Markup is off, so brand and file names print as they are."""

import io
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

if isinstance(sys.stdout, io.TextIOWrapper):  # A pipe on Windows can't take every name, nor UTF-8 every file's.
    sys.stdout.reconfigure(errors="backslashreplace")

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class _PlainConsole(Console):
    """Shows control characters as `\\x1b`, so that a name can't steer the terminal."""

    def render_str(self, text: str, **options: Any) -> Text:
        return super().render_str(_CONTROL.sub(lambda code: ascii(code[0])[1:-1], text), **options)


out = _PlainConsole(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = _PlainConsole(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def progress_bar() -> Progress:
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    return Progress(*columns, console=err, transient=True, refresh_per_second=4, disable=not err.is_terminal)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """A bar, and the function that moves it: (done, total)."""
    with progress_bar() as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], title: str | None = None) -> None:
    """The first column is aligned left, the others right."""
    table = Table(title=title, title_justify="left", box=None, pad_edge=False)
    for index, name in enumerate(header):
        table.add_column(name, justify="right" if index else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    out.print(table, soft_wrap=False)
