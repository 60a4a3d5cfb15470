"""CSV files that open safely in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from logoscope.core.files import atomic_path

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _as_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(map(_as_text, header))
        writer.writerows(map(_as_text, row) for row in rows)
