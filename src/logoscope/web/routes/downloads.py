"""The files of a finished job. The report and the labels are written for each request, with the decisions so far."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse

from logoscope.exposure.report import PAGE, write_report
from logoscope.review.export import export_coco
from logoscope.search.folder import DETECTIONS, TABLE
from logoscope.web.errors import ConflictError, NotFoundError
from logoscope.web.routes.results import Index, decisions_of
from logoscope.web.schemas import Score, binary
from logoscope.web.storage import scratch_folder
from logoscope.web.workspace import Here

router = APIRouter(prefix="/jobs/{job}", tags=["results"])

Download = Literal[
    "report.html",
    "report.zip",
    "summary.csv",
    "appearances.csv",
    "evidence.csv",
    "detections.jsonl",
    "detections.csv",
    "coco.zip",
]
_MEDIA_TYPES = {".html": "text/html", ".zip": "application/zip", ".csv": "text/csv", ".jsonl": "application/jsonl"}
_REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"


def _scratch(here: Here) -> Iterator[Path]:
    """Lasts until the answer has been sent."""
    with scratch_folder(here.scratch) as folder:
        yield folder


@router.get("/downloads/{name}", **binary(*_MEDIA_TYPES.values()))
def download(
    here: Here,
    job: str,
    index: Index,
    name: Download,
    scratch: Annotated[Path, Depends(_scratch)],
    min_score: Score | None = None,
    min_seconds: float = 1.0,
    price_30s: float | None = None,
    currency: Annotated[str, Query(max_length=20)] = "",
) -> FileResponse:
    """`detections.*` are as the search wrote them. The other parameters are those of `logoscope report`."""
    state = here.jobs.get(job).state
    if state != "done":
        raise ConflictError(f"the search is not done: its state is '{state}'")
    decisions, out = decisions_of(index), scratch / "out"
    run = decisions.run
    if name in (DETECTIONS, TABLE):
        out = run.folder
    elif name == "coco.zip":
        export_coco(decisions, out, min_score)
    else:
        write_report(
            run.folder, min_score, price_30s, min_seconds, out=out, currency=currency, photos_in=run.locate("")
        )
    path = Path(shutil.make_archive(str(out), "zip", out)) if name.endswith(".zip") else out / name
    if not path.exists():
        raise NotFoundError(f"this search has no {name}: appearances come from videos, and evidence from photos")
    return FileResponse(
        path,
        media_type=_MEDIA_TYPES[path.suffix],
        filename=name,
        content_disposition_type="inline" if name == PAGE else "attachment",
        headers={"Content-Security-Policy": _REPORT_POLICY},
    )
