"""Jobs: create one, upload its files, start it, follow it."""

from contextlib import suppress
from typing import Any

import anyio
from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from logoscope.core.errors import LogoscopeError
from logoscope.web.carrying import carry_review
from logoscope.web.errors import ConflictError, NotFoundError
from logoscope.web.jobs import Job
from logoscope.web.routes.server import Remover
from logoscope.web.schemas import Count, JobChange, NewJob, Question, Uploaded
from logoscope.web.storage import free_path, scratch_folder, upload_path
from logoscope.web.workspace import Here, Workspace

router = APIRouter(prefix="/jobs", tags=["jobs"])

_RAW_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}


@router.get("")
def list_jobs(here: Here, offset: Count = 0, limit: Count = 100) -> list[Job]:
    """Newest first."""
    return here.jobs.all()[offset : offset + limit]


@router.post("", status_code=201)
def create_job(here: Here, body: NewJob) -> Job:
    """A draft, with the gallery as it is now. Upload its files, then start it."""
    gallery = here.galleries.open(body.gallery).gallery
    return here.jobs.create(Job(**dict(body), brands=gallery.brands), gallery)


@router.post("/{job}/files", status_code=201, openapi_extra={"requestBody": _RAW_BODY})
async def upload_file(here: Here, job: str, name: str, request: Request) -> Uploaded:
    """The body is one photo or video. `name` may hold folders. The same file under the same name counts once."""
    await run_in_threadpool(here.jobs.taking_files, job)
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise LogoscopeError("send the file itself as the body, not in a form")
    try:
        path = upload_path(name)
        with scratch_folder(here.scratch) as staging:
            async with await anyio.open_file(free_path(staging, path), "wb") as file:
                async for chunk in request.stream():
                    await file.write(chunk)
            return Uploaded(source=await run_in_threadpool(here.jobs.add_file, job, staging, path))
    except LogoscopeError as error:
        if not isinstance(error, ConflictError | NotFoundError):
            await run_in_threadpool(here.jobs.leave_out, job, str(error))
        raise


@router.get("/{job}/left-out")
def list_left_out(here: Here, job: str, offset: Count = 0, limit: Count = 1000) -> list[str]:
    """Each upload that was refused, with the cause."""
    return here.jobs.left_out(job)[offset : offset + limit]


@router.post("/{job}/start")
def start_job(here: Here, job: str, partial: bool = False) -> Job:
    """Also resumes a job that was cancelled or has failed. A draft with `missing_files` starts only as `partial`."""
    record = here.jobs.get(job)
    if record.state == "draft":
        if record.missing_files and not partial:
            raise ConflictError(f"{record.missing_files:,} of the {record.expected_files:,} files have not arrived")
        with suppress(NotFoundError):  # The gallery may have been deleted.
            carry_review(here.jobs, record, here.galleries.edits(record.gallery))
    return here.jobs.start(job)


@router.patch("/{job}")
def change_job(here: Here, job: str, body: JobChange) -> Job:
    return here.jobs.change(job, **body.model_dump(exclude_none=True))


@router.get("/{job}")
def get_job(here: Here, job: str) -> Job:
    return here.jobs.get(job)


@router.post("/{job}/cancel")
def cancel_job(here: Here, job: str) -> Job:
    """The results so far are kept."""
    return here.jobs.cancel(job)


def _start_on_files_of(here: Workspace, earlier: Job, **changes: Any) -> Job:
    same = earlier.model_dump(include={*NewJob.model_fields, "files", "left_out", "from_index", "expand"}) | changes
    gallery = here.galleries.open(same["gallery"]).gallery
    again = here.jobs.create(Job(**same, brands=gallery.brands, files_of=earlier.id), gallery)
    repeated = earlier if again.gallery == earlier.gallery else None
    carry_review(here.jobs, again, here.galleries.edits(again.gallery), repeated)
    return here.jobs.start(again.id)


@router.post("/{job}/repeat", status_code=201)
def repeat_job(here: Here, job: str) -> Job:
    """Starts a new job on the same files, with the gallery as it is now and the decisions so far.

    If the gallery has only gained brands, just those are looked for, in the earlier job's descriptions.
    """
    return _start_on_files_of(here, here.jobs.get(job))


@router.post("/{job}/ask", status_code=201)
def ask_job(here: Here, job: str, body: Question) -> Job:
    """Starts a new job that takes this one as an index of its files, and asks it for any gallery."""
    return _start_on_files_of(here, here.jobs.get(job), from_index=True, **dict(body))


@router.delete("/{job}", status_code=204)
def delete_job(here: Here, job: str, remover: Remover) -> None:
    """Deletes its files, results and decisions."""
    remover.settle(here.jobs.delete(job))
    here.forget_indexes()
