"""Jobs: create one, upload its files, start it, follow it."""

import anyio
from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from logoscope.core.errors import LogoscopeError
from logoscope.web.jobs import Job
from logoscope.web.schemas import Count, NewJob, Uploaded
from logoscope.web.storage import free_path, scratch_folder, upload_path
from logoscope.web.workspace import Here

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
    """The body is one photo or video. `name` may hold folders."""
    here.jobs.draft(job)
    path = upload_path(name)
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise LogoscopeError("send the file itself as the body, not in a form")
    with scratch_folder(here.scratch) as staging:
        async with await anyio.open_file(free_path(staging, path), "wb") as file:
            async for chunk in request.stream():
                await file.write(chunk)
        return Uploaded(source=await run_in_threadpool(here.jobs.add_file, job, staging, path))


@router.post("/{job}/start")
def start_job(here: Here, job: str) -> Job:
    """Also resumes a job that was cancelled or has failed."""
    return here.jobs.start(job)


@router.get("/{job}")
def get_job(here: Here, job: str) -> Job:
    return here.jobs.get(job)


@router.post("/{job}/cancel")
def cancel_job(here: Here, job: str) -> Job:
    """The results so far are kept."""
    return here.jobs.cancel(job)


@router.post("/{job}/repeat", status_code=201)
def repeat_job(here: Here, job: str) -> Job:
    """Starts a new job on the same files, with the gallery as it is now."""
    earlier = here.jobs.get(job)
    gallery = here.galleries.open(earlier.gallery).gallery
    same = earlier.model_dump(include={"name", "gallery", "min_score", "fps", "effort", "files"})
    return here.jobs.start(here.jobs.create(Job(**same, brands=gallery.brands), gallery, files_of=job).id)


@router.delete("/{job}", status_code=204)
def delete_job(here: Here, job: str) -> None:
    """Deletes its files, results and decisions."""
    here.jobs.delete(job)
    here.forget_indexes()
