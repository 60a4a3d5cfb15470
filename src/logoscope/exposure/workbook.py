"""The report's tables as an XLSX workbook."""

import zipfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

from xlsxwriter import Workbook

from logoscope.exposure.findings import Findings
from logoscope.exposure.method import definitions, formula
from logoscope.exposure.sheets import Sheet
from logoscope.search.folder.reports import WORKBOOK_SIGNATURE

MAX_ROWS = 10_000  # of a sheet
_LEFT_OUT = ("score", "best_score")  # The model's score and the decision say more.
_MONEY = ("weighted_value", "media_value")
_TITLES = {"media_value": "Undiscounted media value", "sha256": "SHA-256"}
_WIDTHS = {"source": 40, "brand": 24, "placement": 20, "placements": 20, "sha256": 66, "error": 40, "reason": 20}


def _put(page: Any, row: int, column: int, cell: object, style: object = None) -> None:
    """Text stays text, whatever it looks like."""
    if isinstance(cell, str) and cell:
        page.write_string(row, column, cell.encode(errors="replace").decode(), style)
    elif isinstance(cell, int | float):
        page.write_number(row, column, cell, style)


def _add_table(book: Workbook, sheet: Sheet, currency: str) -> bool:
    """Returns whether all rows fit."""
    page = book.add_worksheet(sheet.name.replace("_", " ").capitalize())
    heading = book.add_format({"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#f2f4f8", "bottom": 1})
    money = book.add_format({"num_format": "#,##0.00"})
    kept = [(index, name) for index, name in enumerate(sheet.columns) if name not in _LEFT_OUT]
    page.set_row(0, 48)
    for column, (_, name) in enumerate(kept):
        page.set_column(column, column, _WIDTHS.get(name, 15), money if name in _MONEY else None)
        title = _TITLES.get(name, name.replace("_", " ").capitalize())
        _put(page, 0, column, f"{title} ({currency})" if currency and name in _MONEY else title, heading)
    rows, last = iter(sheet.rows), 0
    for last, row in enumerate(islice(rows, MAX_ROWS), 1):
        for column, (index, _) in enumerate(kept):
            _put(page, last, column, row[index])
    page.autofilter(0, 0, last, len(kept) - 1)
    page.freeze_panes(1, 1)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    page.repeat_rows(0)
    return next(rows, None) is None


def write_workbook(path: Path, findings: Findings, sheets: Iterable[Sheet]) -> None:
    settings = findings.settings
    notes = [("Title", settings.title)] if settings.title else []
    notes += [("Note", caveat) for caveat in findings.caveats()]
    with Workbook(path, {"in_memory": True}) as book:
        for sheet in sheets:
            if not _add_table(book, sheet, settings.currency):
                notes.append(("Note", f"The first {MAX_ROWS:,} rows are here; {sheet.name}.csv has all."))
        about = book.add_worksheet("About")
        about.set_column(0, 0, 32, book.add_format({"bold": True, "valign": "top"}))
        about.set_column(1, 1, 110, book.add_format({"text_wrap": True, "valign": "top"}))
        for row, pair in enumerate([*notes, *definitions(findings), *(formula(settings) if findings.videos else ())]):
            for column, text in enumerate(pair):
                _put(about, row, column, text)
    with zipfile.ZipFile(path, "a") as archive:
        archive.comment = WORKBOOK_SIGNATURE
