"""Galleries, and searching one photo with one."""

from typing import Annotated

from fastapi import APIRouter, Form, Response, UploadFile
from pydantic import Field

from logoscope.core.detections import DEFAULT_MIN_SCORE, Result
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.errors import UnreadableFileError
from logoscope.media.photos import read_photo
from logoscope.recognition.gallery import Entry, Gallery, Reference
from logoscope.review.pictures import cut_box
from logoscope.search.photos import search_photo
from logoscope.web.errors import NotFoundError
from logoscope.web.schemas import GalleryHead, GalleryView, Name, Named, PhotoResult, ReferenceView, Score, binary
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
    return GalleryView(**dict(here.galleries.shelf.get(gallery)), brands=opened.gallery.brands, references=references)


@router.patch("/{gallery}")
def rename_gallery(here: Here, gallery: str, body: Named) -> GalleryView:
    here.galleries.rename(gallery, body.name)
    return get_gallery(here, gallery)


@router.delete("/{gallery}", status_code=204)
def delete_gallery(here: Here, gallery: str) -> None:
    here.galleries.delete(gallery)


@router.get("/{gallery}/file", **binary("application/zip"))
def download_gallery(here: Here, gallery: str) -> Response:
    """The gallery as a file that `logoscope find` takes."""
    return Response(here.galleries.path(gallery).read_bytes(), media_type="application/zip")


@router.post("/{gallery}/logos")
def add_logos(
    here: Here, gallery: str, files: list[UploadFile], brand: Annotated[Name | None, Form()] = None
) -> GalleryView:
    """Logo files or saved galleries. Without `brand`, a file's stem names it. If one is refused, none is added."""
    here.galleries.path(gallery)
    added = here.galleries.enrol((upload.filename, upload.file) for upload in files)
    if brand:
        added = added.renamed(brand)
    here.galleries.change(gallery, lambda before: before.merged(added))
    return get_gallery(here, gallery)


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
        here.galleries.change(gallery, lambda before: before.extended([reference]))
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
def delete_reference(here: Here, gallery: str, reference: str) -> GalleryView:
    here.galleries.change(gallery, lambda before: before.without([_reference(here, gallery, reference)]))
    return get_gallery(here, gallery)


def _move_brand(here: Here, gallery: str, brand: str, name: str | None) -> GalleryView:
    def edit(before: Gallery) -> Gallery:
        if not (own := before.entries_of(brand)):
            raise NotFoundError(f"the gallery has no brand {brand}")
        return before.renamed(name, brand) if name else before.without(own)

    here.galleries.change(gallery, edit)
    return get_gallery(here, gallery)


@router.patch("/{gallery}/brands")
def rename_brand(here: Here, gallery: str, brand: str, body: Named) -> GalleryView:
    """Taking another brand's name joins the two."""
    return _move_brand(here, gallery, brand, body.name)


@router.delete("/{gallery}/brands")
def delete_brand(here: Here, gallery: str, brand: str) -> GalleryView:
    return _move_brand(here, gallery, brand, None)


@router.post("/{gallery}/find")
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
    return PhotoResult(**result.to_record())
