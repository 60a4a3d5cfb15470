"""The files of a report, known by their content or listed. Replacing a report, or its search, removes exactly these."""

import zipfile
from collections.abc import Iterable
from pathlib import Path

from logoscope.core.written import Written

PAGE = "report.html"
WORKBOOK = "report.xlsx"
WORKBOOK_SIGNATURE = b"Logoscope report"  # the archive's comment, which a copy saved by a spreadsheet lacks
SIGNATURE = '<meta name="generator" content="Logoscope report">'
_STARTS = {  # of one of its first lines
    PAGE: SIGNATURE,
    "summary.csv": "brand,seconds,percent_of_footage,appearances,longest_seconds,",
    "videos.csv": "source,brand,seconds,percent_of_footage,appearances,longest_seconds,",
    "appearances.csv": "source,brand,start,end,seconds,timecode,mean_screen_percent,",
    "evidence.csv": "source,status,brand,score,x0,y0,x1,y1,sha256,",
    "placements.csv": "brand,placement,seconds,mean_screen_percent,weighted_seconds,",
    "periods.csv": "source,brand,period_start,period_end,seconds,mean_screen_percent,",
    "near_misses.csv": "source,page,time,brand,x0,y0,x1,y1,model_score,decision,basis,reason",
    "reviewed.csv": "source,page,time,brand,x0,y0,x1,y1,model_score,decision,basis,track",
}


def _is_report_file(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.name == WORKBOOK:
        try:
            with zipfile.ZipFile(path) as archive:
                return archive.comment == WORKBOOK_SIGNATURE
        except zipfile.BadZipFile:
            return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return any(line.startswith(_STARTS[path.name]) for line in file.read(1000).splitlines())


def listed_reels(folder: Path) -> Written:
    """Being listed keeps a later search from taking them for footage."""
    return Written(folder, "report")


def report_files(folder: Path) -> dict[Path, bool]:
    """What there is under the names of a report's files, and whether a report wrote it."""
    known = {path: _is_report_file(path) for name in (*_STARTS, WORKBOOK) if (path := folder / name).exists()}
    return known | {folder / name: True for name in listed_reels(folder)}


def remove_report(folder: Path, but: Iterable[Path] = ()) -> None:
    going = {path for path, is_report in report_files(folder).items() if is_report}.difference(but)
    listed_reels(folder).remove(path.name for path in going)
    for path in going:
        path.unlink(missing_ok=True)
