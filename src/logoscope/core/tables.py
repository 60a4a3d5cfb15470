"""CSV files that open safely in a spreadsheet."""

import csv
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryFile

from logoscope.core.files import atomic_path

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def _as_text(cell: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running a name as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(_FORMULA_STARTS) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Excel garbles all but ASCII in a file without a byte-order mark, which trips programs that don't expect one."""
    with (
        atomic_path(path) as partial,
        TemporaryFile("w+", encoding="utf-8", errors="replace", newline="", dir=path.parent) as text,
    ):
        writer = csv.writer(text)
        writer.writerow(map(_as_text, header))
        writer.writerows(map(_as_text, row) for row in rows)
        text.seek(0)
        encoding = "ascii" if all(map(str.isascii, text)) else "utf-8-sig"
        text.seek(0)
        with partial.open("w", encoding=encoding, newline="") as file:
            shutil.copyfileobj(text, file)
