"""Galleries, and searching one photo with one."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Response, UploadFile
from pydantic import Field

from logoscope.core.detections import DEFAULT_MIN_SCORE, Result
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.photos import read_photo
from logoscope.recognition.gallery import Entry, Gallery, Reference
from logoscope.review.pictures import cut_box
from logoscope.search.photos import search_photo
from logoscope.web.errors import NotFoundError
from logoscope.web.logo_uploads import enrol_uploads
from logoscope.web.routes.server import Remover
from logoscope.web.schemas import (
    AddedLogos,
    GalleryHead,
    GalleryView,
    Name,
    Named,
    NewName,
    NoteView,
    PhotoResult,
    ReferenceView,
    Score,
    binary,
)
from logoscope.web.storage import scratch_folder
from logoscope.web.uploads import uploaded
from logoscope.web.workspace import Here

router = APIRouter(prefix="/galleries", tags=["galleries"])


@router.get("")
def list_galleries(here: Here) -> list[GalleryHead]:
    return [GalleryHead(**dict(record)) for record in here.galleries.shelf.all()]


@router.post("", status_code=201)
def create_gallery(here: Here, body: Named) -> GalleryView:
    return get_gallery(here, here.galleries.create(body.name).id)


@router.get("/{gallery}")
def get_gallery(here: Here, gallery: str) -> GalleryView:
    opened = here.galleries.open(gallery)
    references = [ReferenceView(id=key, brand=one.brand, counter=one.counter) for key, one in opened.references.items()]
    references.sort(key=lambda one: (one.brand.casefold(), one.counter))
    return GalleryView(
        **dict(here.galleries.shelf.get(gallery)),
        brands=opened.gallery.brands,
        references=references,
        names=opened.gallery.names,
        notes=[NoteView(brand=brand, text=text) for brand, text in opened.gallery.notes],
    )


@router.patch("/{gallery}")
def rename_gallery(here: Here, gallery: str, body: Named) -> GalleryView:
    here.galleries.rename(gallery, body.name)
    return get_gallery(here, gallery)


@router.delete("/{gallery}", status_code=204)
def delete_gallery(here: Here, gallery: str, remover: Remover) -> None:
    remover.settle(here.galleries.delete(gallery))


@router.get("/{gallery}/file", **binary("application/zip"))
def download_gallery(here: Here, gallery: str) -> Response:
    """The gallery as a file that `logoscope find` takes."""
    return Response(here.galleries.path(gallery).read_bytes(), media_type="application/zip")


@router.post("/{gallery}/logos")
def add_logos(
    here: Here,
    gallery: str,
    files: list[UploadFile],
    brand: Annotated[Name | None, Form()] = None,
    partial: Annotated[bool, Query(description="Add what can be read, though other files are refused.")] = False,
    several: Annotated[bool, Query(description="Other folders are sent in other requests.")] = False,
) -> AddedLogos:
    """Logo files, zips of them, or saved galleries. Without `brand`, a file's stem or its folder names it."""
    here.galleries.path(gallery)
    with scratch_folder(here.scratch) as staging:
        read = enrol_uploads(((upload.filename, upload.file) for upload in files), staging, several)
    left_out = read.refused + read.passed_over
    if not partial and (read.refused or (left_out and not read.gallery.brands)):
        raise LogoscopeError(left_out[0])
    here.galleries.add(gallery, read.gallery.renamed(brand) if brand else read.gallery)
    return AddedLogos(**dict(get_gallery(here, gallery)), left_out=left_out)


@router.post("/{gallery}/crops")
async def add_crop(
    here: Here,
    gallery: str,
    file: UploadFile,
    brand: Annotated[Name, Form()],
    box: Annotated[list[Annotated[float, Field(ge=-1e6, le=1e6)]], Form(min_length=4, max_length=4)],
) -> GalleryView:
    """A logo cut from a photo. `box` is given four times: x0, y0, x1, y1."""

    def add() -> GalleryView:
        with uploaded(file) as (_, content):
            reference = Reference(brand, cut_box(read_photo(content), box))
        here.galleries.add(gallery, Gallery().extended([reference]))
        return get_gallery(here, gallery)

    return await here.compute(add)


def _reference(here: Here, gallery: str, reference: str) -> Entry:
    if entry := here.galleries.open(gallery).references.get(reference):
        return entry
    raise NotFoundError("the gallery has no such reference")


@router.get("/{gallery}/references/{reference}", **binary("image/png"))
def get_reference(here: Here, gallery: str, reference: str) -> Response:
    headers = {"Cache-Control": "private, max-age=3600"}
    return Response(_reference(here, gallery, reference).png, media_type="image/png", headers=headers)


@router.delete("/{gallery}/references/{reference}")
def delete_reference(here: Here, gallery: str, reference: str, remover: Remover) -> GalleryView:
    entry = _reference(here, gallery, reference)
    remover.settle(here.galleries.remove(gallery, entry.brand, entry))
    return get_gallery(here, gallery)


@router.patch("/{gallery}/brands")
def rename_brand(here: Here, gallery: str, brand: str, body: Named) -> GalleryView:
    """Taking another brand's name joins the two."""
    here.galleries.rename_brand(gallery, brand, body.name)
    return get_gallery(here, gallery)


@router.delete("/{gallery}/brands")
def delete_brand(here: Here, gallery: str, brand: str, remover: Remover) -> GalleryView:
    remover.settle(here.galleries.remove(gallery, brand))
    return get_gallery(here, gallery)


@router.post("/{gallery}/names")
def add_name(here: Here, gallery: str, body: NewName) -> GalleryView:
    """A word to read for a brand. A brand needs nothing else."""
    here.galleries.add_name(gallery, body.name, body.brand)
    return get_gallery(here, gallery)


@router.delete("/{gallery}/names")
def delete_name(here: Here, gallery: str, brand: str, name: str, remover: Remover) -> GalleryView:
    """A brand without pictures goes with its last name."""
    remover.settle(here.galleries.remove(gallery, brand, name))
    return get_gallery(here, gallery)


@router.post("/{gallery}/find", response_model_exclude_unset=True)
async def find_in_photo(
    here: Here, gallery: str, file: UploadFile, min_score: Score = DEFAULT_MIN_SCORE, effort: Effort = DEFAULT_EFFORT
) -> PhotoResult:
    """Searches one photo, and keeps nothing of it."""

    def search() -> Result:
        spotter = here.galleries.open(gallery).spotter(effort)
        with uploaded(file) as (name, content):
            return search_photo(spotter, content, name, min_score)

    result = await here.compute(search)
    if result.error is not None:
        raise UnreadableFileError(result.source, result.error)
    return PhotoResult.model_validate({"candidates": []} | result.to_record())
