"""Discoveries: jobs that group the logos which recur. They take files, start and stop as any job does."""

import json
from contextlib import suppress
from pathlib import Path

from fastapi import APIRouter
from fastapi.responses import FileResponse, StreamingResponse
from pydantic import BaseModel, Field

from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.index.discover.groups import Kind
from logoscope.search.folder import DETECTIONS, Run
from logoscope.web.discoveries import Groups, changing
from logoscope.web.errors import ConflictError, NotFoundError
from logoscope.web.jobs import RUN, Job
from logoscope.web.schemas import Body, Count, Name, NewJob, binary
from logoscope.web.workspace import Here

router = APIRouter(prefix="/discoveries", tags=["discoveries"])


class NewDiscovery(NewJob):
    name: Name = "Discovery"
    files_of: str | None = Field(None, description="A job whose files are looked through, so that none need be sent.")


class GroupChange(Body):
    name: Name | None = Field(None, description="Taking another group's name merges the two.")
    dismissed: bool | None = None


class GroupView(BaseModel):
    number: int
    name: str
    kind: Kind
    word: str = Field(description="What was read in it.")
    reach: int = Field(description="The photos and frames that show it.")
    hits: int
    parts: int = Field(description="How many groups were merged into it.")
    dismissed: bool
    enrolled: bool
    crops: list[str] = Field(description="Links, the best first.")


class GroupsView(BaseModel):
    groups: list[GroupView] = Field(description="By reach.")
    notes: list[str]


def _folder(here: Here, job: str) -> Path:
    record = here.jobs.get(job)
    if not record.discovers:
        raise NotFoundError("this is a search, and no discovery")
    if record.state != "done":
        raise ConflictError("the discovery has not finished")
    return here.jobs.shelf.folder(job)


@router.post("", status_code=201)
def create_discovery(here: Here, body: NewDiscovery) -> Job:
    """A draft. The gallery, which may be empty, has the known logos and takes the groups that are enrolled."""
    gallery, fields = here.galleries.open(body.gallery).gallery, body.model_dump()
    if body.files_of:
        fields |= here.jobs.get(body.files_of).model_dump(include={"files", "left_out", "expected_files"})
    fields |= {"min_score": DEFAULT_MIN_SCORE, "brands": gallery.brands, "discovers": True}
    return here.jobs.create(Job(**fields), gallery)


@router.get("/{job}/groups")
def list_groups(here: Here, job: str) -> GroupsView:
    groups, brands, views = Groups(_folder(here, job)), set(), []
    with suppress(NotFoundError):  # The gallery may have been deleted.
        brands = {brand.casefold() for brand in here.galleries.open(here.jobs.get(job).gallery).gallery.brands}
    for name, numbers in groups.merged().items():
        parts = [groups.found[number] for number in numbers]
        view = GroupView(
            number=numbers[0],
            name=name,
            kind=min((part.kind for part in parts), key=list(Kind).index),
            word=next((part.word for part in parts if part.word), ""),
            reach=len({picture for part in parts for picture in part.pictures}),
            hits=sum(part.hits for part in parts),
            parts=len(parts),
            dismissed=numbers[0] in groups.edits.dismissed,
            enrolled=name.casefold() in brands and all(groups.edits.enrolled.get(one) == name for one in numbers),
            crops=[f"/api/discoveries/{job}/groups/{one}/crops/{place}" for one, place in groups.crops(numbers)],
        )
        views.append(view)
    return GroupsView(groups=sorted(views, key=lambda view: -view.reach), notes=groups.notes)


@router.patch("/{job}/groups/{number}")
def change_group(here: Here, job: str, number: Count, body: GroupChange) -> GroupsView:
    """Names, merges or dismisses it."""
    with changing(_folder(here, job)) as groups:
        if body.name is not None:
            groups.rename(number, body.name)
        if body.dismissed is not None:
            groups.dismiss(number, body.dismissed)
    return list_groups(here, job)


@router.post("/{job}/groups/{number}/reset")
def reset_group(here: Here, job: str, number: Count) -> GroupsView:
    """Takes back its name, its merges and its dismissal."""
    with changing(_folder(here, job)) as groups:
        groups.reset(number)
    return list_groups(here, job)


@router.post("/{job}/groups/{number}/enrol")
async def enrol_group(here: Here, job: str, number: Count) -> GroupsView:
    """Adds its crops to the discovery's gallery, under its name."""

    def enrol() -> GroupsView:
        gallery = here.jobs.get(job).gallery
        with changing(_folder(here, job)) as groups:
            here.galleries.add(gallery, groups.enrol(number, here.galleries.open(gallery).gallery.brands))
        return list_groups(here, job)

    return await here.compute(enrol)


@router.get("/{job}/groups/{number}/crops/{place}", **binary("image/png"))
def get_group_crop(here: Here, job: str, number: Count, place: Count) -> FileResponse:
    path = Groups(_folder(here, job)).crop(number, place)
    return FileResponse(path, media_type="image/png", headers={"Cache-Control": "private, max-age=3600"})


@router.get(f"/{{job}}/{DETECTIONS}", **binary("application/x-ndjson"))
def download_grouped(here: Here, job: str) -> StreamingResponse:
    """With the groups' names as they are now, and without those that are dismissed."""
    results = Groups(folder := _folder(here, job)).applied(Run.open(folder / RUN).results())
    lines = (json.dumps(result.to_record()) + "\n" for result in results)
    headers = {"Content-Disposition": f'attachment; filename="{DETECTIONS}"'}
    return StreamingResponse(lines, media_type="application/x-ndjson", headers=headers)
