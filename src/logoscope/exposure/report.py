"""Writing the report of a `find`, from its stored detections alone."""

import shutil
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path
from logoscope.core.tables import write_csv
from logoscope.exposure import page, sheets
from logoscope.exposure.figures import BrandFigures, brand_figures
from logoscope.exposure.findings import Findings, stored_results
from logoscope.exposure.settings import Amount, Choice, Price, Settings
from logoscope.exposure.weights import Weights
from logoscope.review.decisions import Decisions
from logoscope.search.folder import Run
from logoscope.search.folder.reports import PAGE, report_files


@dataclass(frozen=True)
class Report:
    """What `write_report` wrote, and its main figures."""

    page: Path
    files: tuple[Path, ...]  # the page and the CSV files
    replaced: bool  # whether they took the place of an earlier report
    brands: tuple[BrandFigures, ...]  # most exposed first
    min_score: float
    videos: int
    photos: int
    caveats: tuple[str, ...]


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
    photos_in: Path | None = None,
    brands: str | Iterable[str] = (),
    audience: Amount = None,
    cpm: Amount = None,
    weights: Weights | Mapping[str, float | str] | None = None,
    period_seconds: float = 60.0,
    reel: str | Iterable[str] = (),
    workbook: bool = True,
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
    """
    run = Run.open_detections(Path(folder))
    price, chosen = Price.of(price_30s, audience, cpm), (Choice(brands), Choice(reel))
    settings = Settings(
        min_score, min_seconds, price, currency.strip(), Weights.of(weights), period_seconds, *chosen, title, photos_in
    )
    findings = Findings(run, settings)
    reviewed = map(Decisions(run).apply, stored_results(run))
    out = Path(folder if out is None else out)
    earlier = _earlier_report(out)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix="logoscope-") as staging:  # A failure leaves the earlier report whole.
        figures = _write(Path(staging), findings, reviewed if results is None else results)
        files = tuple(_put(path, out / path.name) for path in sorted(Path(staging).iterdir()))
    for stale in earlier.difference(files):
        stale.unlink(missing_ok=True)
    counts = len(findings.videos), findings.photos.searched
    return Report(out / PAGE, files, bool(earlier), figures, findings.min_score, *counts, tuple(findings.caveats()))


def _earlier_report(out: Path) -> set[Path]:
    """The files of an earlier report. Any other file with one of their names is refused."""
    earlier = report_files(out)
    for path, is_report in earlier.items():
        if not is_report:
            raise LogoscopeError(f"{path} is not part of a Logoscope report: move it, or choose another --out")
    return set(earlier)


def _put(staged: Path, target: Path) -> Path:
    with atomic_path(target) as partial:
        shutil.copyfile(staged, partial)
    return target


def _write(folder: Path, findings: Findings, results: Iterable[Result]) -> tuple[BrandFigures, ...]:
    def write_sheet(name: str, rows: Iterable[sheets.Row]) -> None:
        write_csv(folder / name, sheets.HEADERS[name].split(","), rows)

    write_sheet("evidence.csv", sheets.evidence_rows(findings, results))
    findings.close()
    if not (findings.photos.searched or findings.unreadable_count):
        (folder / "evidence.csv").unlink()
    videos, price = list(findings.videos.values()), findings.settings.price_30s
    brands = tuple(brand_figures(findings.brands, videos, findings.photos.by_brand, price))
    write_sheet("summary.csv", sheets.summary_rows(brands))
    if videos:
        write_sheet("appearances.csv", sheets.appearance_rows(videos))
    if len(videos) > 1:
        write_sheet("videos.csv", sheets.video_rows(videos, [one.brand for one in brands], price))
    (folder / PAGE).write_text(page.render(findings, brands), encoding="utf-8", errors="replace")
    return brands
