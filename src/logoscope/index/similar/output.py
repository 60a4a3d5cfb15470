"""`similar.csv`, and the page that shows each mark beside the logo."""

from pathlib import Path

from logoscope.core.arrays import Pixels
from logoscope.core.errors import UnreadableFileError
from logoscope.core.likeness import NO_LEGAL_OPINION, Measure
from logoscope.core.parallel import ordered_map
from logoscope.core.tables import write_csv
from logoscope.core.written import Written
from logoscope.index.pages import output_of, thumbnail, write_page
from logoscope.index.similar.register import LookAlike, LookAlikes

TABLE, PAGE = "similar.csv", "similar.html"
_COLUMNS = "brand", "likeness", "whole", "symbol", "name", "source"
_SHOWN = 200


def open_output(folder: Path) -> Written:
    return output_of(folder, "similar", [TABLE, PAGE])


def _picture(mark: LookAlike) -> bytes | None:
    try:
        return thumbnail(mark.picture()) if mark.picture else None
    except UnreadableFileError:
        return None


def write_output(written: Written, logo: Pixels, found: LookAlikes, by: Measure) -> None:
    rows = ((rank, *(getattr(mark, column) for column in _COLUMNS)) for rank, mark in enumerate(found, 1))
    write_csv(written.claim(TABLE), ("rank", *_COLUMNS), rows)
    write_page(
        written.claim(PAGE),
        logo=thumbnail(logo),
        marks=list(zip(found, ordered_map(_picture, found[:_SHOWN]), strict=False)),
        listed=len(found),
        by=by,
        compared=found.compared,
        faults=found.faults,
        notes=found.notes,
        caveat=NO_LEGAL_OPINION,
    )
