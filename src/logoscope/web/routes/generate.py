"""New logos. The server keeps only those that are made favourites."""

from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile
from pydantic import BaseModel, Field

from logoscope.generator.named.sampling import read_style
from logoscope.generator.sampling import NUMBERS_PER_SEED
from logoscope.web.generated import Favourite, Kind, Pick, Wish, encoded, style_token
from logoscope.web.routes.server import Remover
from logoscope.web.schemas import MAX_SEED, Count, SampleLinks, binary
from logoscope.web.uploads import uploaded
from logoscope.web.workspace import Here

router = APIRouter(tags=["pictures"])

_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
_LONGEST_NAME = 100  # of a downloaded file; a long line of variations would pass what a disk takes


class SheetQuery(Wish):
    count: Annotated[int, Field(ge=1, le=256)] = 24
    seed: Annotated[int, Field(ge=0, le=MAX_SEED)] = 0
    like: Count | None = None


class PictureQuery(Wish):
    size: int | None = None
    transparent: bool = False


class StyleView(BaseModel):
    style: str


class FavouriteView(BaseModel):
    id: str
    pick: Pick
    png: str
    svg: str

    @classmethod
    def of(cls, favourite: Favourite) -> "FavouriteView":
        link = f"/api/favourites/{favourite.id}"
        return cls(id=favourite.id, pick=favourite.pick, png=f"{link}.png", svg=f"{link}.svg")


def _picture(content: bytes, name: str, kind: Kind) -> Response:
    headers = {
        "Content-Disposition": f'inline; filename="{name[:_LONGEST_NAME]}.{kind}"',
        "Cache-Control": "private, max-age=600",
    }
    return Response(content, media_type=_MEDIA_TYPES[kind], headers=headers)


@router.get("/generate")
def list_samples(query: Annotated[SheetQuery, Query()]) -> list[SampleLinks]:
    """A sheet of new logos, the same as `logoscope gan sample` draws.

    With `like`, they are variations of that number or, with `variation` too, of that variation of it.
    """
    query.generator()  # A name that can't be spelt is refused here, and not by each picture.

    def links(number: int, variation: int | None) -> SampleLinks:
        wish = query.model_copy(update={"variation": [] if variation is None else [*query.variation, variation]})
        return SampleLinks(
            number=number, variation=variation, png=wish.link(number, "png"), svg=wish.link(number, "svg")
        )

    numbers = range(query.seed * NUMBERS_PER_SEED, query.seed * NUMBERS_PER_SEED + query.count)
    return [links(number, None) if query.like is None else links(query.like, number) for number in numbers]


@router.get("/generate/{number}.{kind}", **binary(*_MEDIA_TYPES.values()))
async def get_sample(here: Here, number: Count, kind: Kind, query: Annotated[PictureQuery, Query()]) -> Response:
    def draw() -> Response:
        logo = query.logo(number, query.size)
        return _picture(encoded(logo, kind, query.transparent), logo.name, kind)

    return await here.compute(draw)


@router.post("/generate/style")
async def style_of(here: Here, file: UploadFile) -> StyleView:
    """The style of an uploaded logo, for `GET /generate` to lean towards. The file is not kept."""

    def read() -> StyleView:
        with uploaded(file) as (_, content):
            return StyleView(style=style_token(read_style(content)))

    return await here.compute(read)


@router.get("/favourites")
def list_favourites(here: Here) -> list[FavouriteView]:
    """Newest first."""
    return [FavouriteView.of(favourite) for favourite in here.favourites.all()]


@router.post("/favourites", status_code=201)
async def keep_favourite(here: Here, pick: Pick) -> FavouriteView:
    return FavouriteView.of(await here.compute(lambda: here.favourites.keep(pick)))


@router.get("/favourites/{favourite}.{kind}", **binary(*_MEDIA_TYPES.values()))
def get_favourite(here: Here, favourite: str, kind: Kind, transparent: bool = False) -> Response:
    return _picture(here.favourites.picture(favourite, kind, transparent), here.favourites.get(favourite).name, kind)


@router.delete("/favourites/{favourite}", status_code=204)
def delete_favourite(here: Here, favourite: str, removing: Remover) -> None:
    removing.settle(here.favourites.remove(favourite))
