"""The files of a report, known by how they begin. Replacing a report, or its search, removes exactly these."""

from pathlib import Path

PAGE = "report.html"
SIGNATURE = '<meta name="generator" content="Logoscope report">'
_STARTS = {  # of one of its first lines
    PAGE: SIGNATURE,
    "summary.csv": "brand,seconds,percent_of_footage,appearances,longest_seconds,",
    "videos.csv": "source,brand,seconds,percent_of_footage,appearances,longest_seconds,",
    "appearances.csv": "source,brand,start,end,seconds,timecode,mean_screen_percent,",
    "evidence.csv": "source,status,brand,score,x0,y0,x1,y1,sha256,",
}


def _is_report_file(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return any(line.startswith(_STARTS[path.name]) for line in file.read(1000).splitlines())


def report_files(folder: Path) -> dict[Path, bool]:
    """What there is under the names of a report's files, and whether a report wrote it."""
    return {path: _is_report_file(path) for name in _STARTS if (path := folder / name).exists()}
