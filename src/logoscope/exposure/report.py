"""Writing the report of a `find`, from its stored detections alone."""

import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path
from logoscope.core.tables import write_csv
from logoscope.exposure import page, sheets
from logoscope.exposure.figures import BrandFigures
from logoscope.exposure.findings import Findings
from logoscope.exposure.reel import write_reel
from logoscope.exposure.settings import Amount, Choice, Price, Settings
from logoscope.exposure.weights import Weights
from logoscope.exposure.workbook import MAX_ROWS, write_workbook
from logoscope.media.drawing import safe_name
from logoscope.review.decisions import Decisions
from logoscope.search.folder import Run
from logoscope.search.folder.reports import PAGE, WORKBOOK, listed_reels, remove_report, report_files


@dataclass(frozen=True)
class Report:
    """What `write_report` wrote, and its main figures."""

    page: Path
    files: tuple[Path, ...]  # the page, the CSV files, the workbook and the reels
    replaced: bool  # whether they took the place of an earlier report
    brands: tuple[BrandFigures, ...]  # most exposed first
    min_score: float
    videos: int
    photos: int
    caveats: tuple[str, ...]
    partial: bool  # whether the search was stopped, or is still running
    reels: Mapping[str, Path]  # by brand; one that was never seen has none


def write_report(
    folder: Path | str,
    min_score: float | None = None,
    price_30s: Amount = None,
    min_seconds: float = 1.0,
    *,
    results: Iterable[Result] | None = None,
    out: Path | str | None = None,
    currency: str = "",
    title: str | None = None,
    photos_in: Path | str | None = None,
    brands: str | Iterable[str] = (),
    audience: Amount = None,
    cpm: Amount = None,
    weights: Weights | Mapping[str, float | str] | None = None,
    period_seconds: float = 60.0,
    reel: str | Iterable[str] = (),
    workbook: bool = True,
    caveats: Sequence[str] = (),
) -> Report:
    """Writes `report.html`, CSV files and `report.xlsx`, replacing an earlier report.

    Args:
        folder: what `find` wrote.
        min_score: the score from which a detection counts. Without it, each result's `detections` count as they stand.
        price_30s: the price of a 30-second advert, as a number or as it was typed, such as `1.234,50`.
        min_seconds: the length from which an appearance counts.
        results: stand in for the stored ones. Otherwise review decisions are applied.
        out: the folder to write to, by default `folder`.
        currency: shown beside media values.
        title: the page's heading.
        photos_in: the folder that holds the photos and videos now, if they have moved.
        brands: the only ones to show. Their figures are the same as in a report on all.
        audience: the number of viewers. With `cpm` it stands in for the price.
        cpm: the cost of showing a 30-second advert to a thousand viewers.
        weights: those of the weighted value that differ from the defaults.
        period_seconds: the step of the split over time.
        reel: the brands that each get a video of their appearances, listed in `Report.reels`.
        workbook: whether to write `report.xlsx`.
        caveats: sentences of your own, shown with those that the report finds.
    """
    run = Run.open_detections(Path(folder))
    settings = Settings(
        min_score=min_score,
        min_seconds=min_seconds,
        price=Price.of(price_30s, audience, cpm),
        currency=currency.strip(),
        weights=Weights.of(weights),
        period_seconds=period_seconds,
        brands=Choice(brands),
        reel=Choice(reel),
        title=title,
        photos_in=None if photos_in is None else Path(photos_in),
        caveats=tuple(caveats),
    )
    findings = Findings(run, settings)
    results = map(Decisions(run).apply, findings.stored_results()) if results is None else results
    out = Path(folder if out is None else out)
    replaced = _has_report(out)
    with TemporaryDirectory(prefix="logoscope-") as staging:  # A failure leaves the earlier report whole.
        _write_tables(Path(staging), findings, results, workbook)
        Path(staging, PAGE).write_text(page.render(findings), encoding="utf-8", errors="replace")
        reels = _write_reels(Path(staging), findings, out)
        files = tuple(_put(path, out / path.name) for path in sorted(Path(staging).iterdir()))
    remove_report(out, but=files)
    notes = [
        f"{brand} is in no video, so it has no reel."
        for brand in findings.shown
        if brand in settings.reel and brand not in reels
    ]
    return Report(
        page=out / PAGE,
        files=files,
        replaced=replaced,
        brands=tuple(findings.figures),
        min_score=findings.min_score,
        videos=len(findings.videos),
        photos=findings.photos.searched,
        caveats=(*findings.caveats(), *notes),
        partial=findings.partial,
        reels=reels,
    )


def _has_report(out: Path) -> bool:
    """Any other file with the name of one of a report's is refused."""
    earlier = report_files(out)
    for path, is_report in earlier.items():
        if not is_report:
            raise LogoscopeError(f"{path} was edited, or is not part of a report: move it, or choose another --out")
    return bool(earlier)


def _put(staged: Path, target: Path) -> Path:
    with atomic_path(target) as partial:
        shutil.copyfile(staged, partial)
    return target


def _write_tables(folder: Path, findings: Findings, results: Iterable[Result], as_workbook: bool) -> None:
    """This takes the results through `findings`, and closes it."""
    evidence, matches = sheets.evidence(findings, results), list[sheets.Row]()

    def noted(rows: Iterable[sheets.Row]) -> Iterator[sheets.Row]:
        for row in rows:
            if row[1] != sheets.NO_MATCH and len(matches) <= MAX_ROWS:
                matches.append(row)
            yield row

    write_csv(folder / "evidence.csv", evidence.columns, noted(evidence.rows))
    findings.close()
    if not (findings.photos.searched or findings.unreadable_count):
        (folder / "evidence.csv").unlink()
    for sheet in sheets.sheets(findings):
        write_csv(folder / f"{sheet.name}.csv", sheet.columns, sheet.rows)
    if as_workbook:
        tables = [*sheets.sheets(findings), *[evidence._replace(rows=matches)] * bool(matches)]
        write_workbook(folder / WORKBOOK, findings, tables)


def _write_reels(staging: Path, findings: Findings, out: Path) -> dict[str, Path]:
    """Returns where each will be, and lists them there."""
    seen = (one.brand for one in findings.figures if one.seconds)
    names = {brand: f"reel-{safe_name(brand)}.mp4" for brand in seen if brand in findings.settings.reel}
    listed = listed_reels(out)
    listed.refuse_foreign(names.values())
    for brand, name in names.items():
        write_reel(staging / name, findings, brand)
    return {brand: listed.claim(name) for brand, name in names.items()}
