"""Look-alikes of one logo among a gallery's marks."""

from functools import lru_cache
from typing import Annotated

from fastapi import APIRouter, Form, Query, UploadFile
from pydantic import BaseModel, Field

from logoscope.core.likeness import DEFAULT_TOP, NO_LEGAL_OPINION, Measure
from logoscope.index.similar import Register, similar
from logoscope.web.schemas import Name
from logoscope.web.uploads import uploaded
from logoscope.web.workspace import Here

router = APIRouter(tags=["galleries"])

_register = lru_cache(maxsize=2)(Register)


class LookAlikeView(BaseModel):
    """Scores run from 0 to 1, and are null where there is nothing to compare."""

    brand: str
    reference: str | None = Field(description="The brand's nearest picture; null where it is only a name.")
    likeness: float
    whole: float | None
    symbol: float | None
    name: float | None


class LookAlikesView(BaseModel):
    marks: list[LookAlikeView] = Field(description="Best first.")
    compared: int
    caveat: str = NO_LEGAL_OPINION


@router.post("/galleries/{gallery}/similar")
async def find_similar(
    here: Here,
    gallery: str,
    file: UploadFile,
    name: Annotated[Name | None, Form(description="What the logo is called.")] = None,
    top: Annotated[int, Query(ge=1, le=1000)] = DEFAULT_TOP,
    by: Measure = Measure.LIKENESS,
) -> LookAlikesView:
    """Ranks the gallery's brands by their likeness to one logo, and keeps nothing of it."""

    def rank() -> LookAlikesView:
        register = _register(here.galleries.open(gallery).gallery)
        with uploaded(file) as (_, content):
            found = similar(content, register, names=name or (), top=top, by=by)
        marks = [LookAlikeView(reference=one.source or None, **vars(one)) for one in found]
        return LookAlikesView(marks=marks, compared=found.compared)

    return await here.compute(rank)
