"""The files of a job that has ended. The report and the labels are written for each request, with the decisions."""

import json
import re
import shutil
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.hit_table import COLUMNS, table_rows
from logoscope.core.tables import write_csv
from logoscope.exposure.report import PAGE, write_report
from logoscope.exposure.settings import Choice, Price
from logoscope.exposure.weights import Weights
from logoscope.review.export import export_labels
from logoscope.search.folder import DETECTIONS, TABLE, Run
from logoscope.web.errors import ConflictError, NotFoundError
from logoscope.web.jobs import Job
from logoscope.web.routes.results import Index, decisions_of
from logoscope.web.schemas import ReportOptions, Valuation, binary
from logoscope.web.storage import scratch_folder
from logoscope.web.workspace import Here

router = APIRouter(tags=["results"])

Download = Literal[
    "report.html",
    "report.xlsx",
    "report.zip",
    "summary.csv",
    "appearances.csv",
    "evidence.csv",
    "videos.csv",
    "placements.csv",
    "periods.csv",
    "near_misses.csv",
    "reviewed.csv",
    "reel.mp4",
    "detections.jsonl",
    "detections.csv",
    "coco.zip",
    "yolo.zip",
]
_MEDIA_TYPES = {
    ".html": "text/html",
    ".zip": "application/zip",
    ".csv": "text/csv",
    ".jsonl": "application/jsonl",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".mp4": "video/mp4",
}
_REEL = "reel.mp4"
_REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"

Options = Annotated[ReportOptions, Query()]


def _scratch(here: Here) -> Iterator[Path]:
    """Lasts until the answer has been sent."""
    with scratch_folder(here.scratch) as folder:
        yield folder


def _weights(options: ReportOptions) -> Weights:
    return Weights.of(dict(weight.partition("=")[::2] for weight in options.weight))


@router.get("/valuation")
def check_valuation(options: Options) -> Valuation:
    """The price and the weights as a report would read them."""
    price = Price.of(options.price_30s, options.audience, options.cpm)
    return Valuation(price_30s=price.per_30s if price else None, weights=asdict(_weights(options)))


def _report(job: Job, run: Run, name: str, options: ReportOptions, out: Path) -> Path:
    if name == _REEL and len(options.brand) != 1:
        raise LogoscopeError("a reel is of one brand: choose it first")
    missing = f"The upload broke off: {job.missing_files:,} of {job.expected_files:,} files were not searched."
    report = write_report(
        run.folder,
        **options.model_dump(exclude={"brand", "weight"}),
        out=out,
        photos_in=run.locate(""),
        brands=options.brand,
        weights=_weights(options),
        reel=options.brand if name == _REEL else (),
        workbook=name.endswith((".xlsx", ".zip")),
        caveats=[missing] if job.missing_files else [],
    )
    return next(iter(report.reels.values()), out / name) if name == _REEL else out / name


def _detections(run: Run, name: str, brands: Choice, out: Path) -> Path:
    """As the search wrote them, but for other brands' hits and a line that it left unfinished."""
    if run.manifest.finished and not brands:
        return run.folder / name

    def narrowed(result: Result) -> Result:
        groups = result.detections, result.candidates, result.mentions
        hits, faint, mentions = (tuple(one for one in group if not brands or one.brand in brands) for group in groups)
        return replace(result, detections=hits, candidates=faint, mentions=mentions)

    results = map(narrowed, run.results())
    out.mkdir()
    if name == TABLE:
        write_csv(out / name, COLUMNS, (row for result in results for row in table_rows(result)))
    else:
        with (out / name).open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(result.to_record()) + "\n" for result in results)
    return out / name


@router.get("/jobs/{job}/downloads/{name}", **binary(*_MEDIA_TYPES.values()))
def download(
    here: Here, job: str, index: Index, name: Download, scratch: Annotated[Path, Depends(_scratch)], options: Options
) -> FileResponse:
    """`detections.*` are without the decisions, and labels hold every brand. A stopped search gives what it has."""
    record, run = here.jobs.get(job), here.jobs.run_of(job)
    if record.is_active or run is None:
        raise ConflictError(f"the search has no results to download yet: its state is '{record.state}'")
    out, brands = scratch / "out", options.brand
    if name in (DETECTIONS, TABLE):
        path = _detections(run, name, Choice(brands), out)
    elif name in ("coco.zip", "yolo.zip"):
        export_labels(decisions_of(index), "coco" if name == "coco.zip" else "yolo", out, options.min_score)
        brands = []
    else:
        path = _report(record, run, name, options, out)
    if name.endswith(".zip"):
        path = Path(shutil.make_archive(str(out), "zip", out))
    if not path.exists():
        raise NotFoundError(f"this search has nothing to put in {name}")
    return FileResponse(
        path,
        media_type=_MEDIA_TYPES[path.suffix],
        filename=re.sub(r'[\x00-\x1f<>:"|?*/\\]', "_", " - ".join([record.name, *brands[:3], name])),
        content_disposition_type="inline" if name == PAGE else "attachment",
        headers={"Content-Security-Policy": _REPORT_POLICY},
    )
