"""Pictures made on request, of which the server keeps nothing: new logos, synthetic scenes and previews."""

import base64
from functools import lru_cache
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response, UploadFile

from logoscope.generator.sampling import NUMBERS_PER_SEED, LogoGenerator
from logoscope.media.artwork import read_artwork
from logoscope.media.crops import shrink
from logoscope.media.drawing import encode_picture
from logoscope.media.photos import read_photo
from logoscope.synthesis.compose import preview_scenes
from logoscope.web.schemas import Count, SampleLinks, SceneView, Side, binary
from logoscope.web.uploads import uploaded
from logoscope.web.workspace import Here

router = APIRouter(tags=["pictures"])

_SCENE_WIDTH = 512
_MAX_SEED = 2**53 // NUMBERS_PER_SEED - 1  # JSON numbers are exact up to 2**53.

Seed = Annotated[int, Query(ge=0, le=_MAX_SEED)]


@lru_cache(maxsize=2)
def _generator(size: int | None) -> LogoGenerator:
    return LogoGenerator(size=size)


@router.get("/generate")
def list_samples(
    count: Annotated[int, Query(ge=1, le=256)] = 24, seed: Seed = 0, like: Count | None = None
) -> list[SampleLinks]:
    """A sheet of new logos, the same as `logoscope gan sample` draws; with `like`, variations of that number."""

    def links(number: int, variation: int | None) -> SampleLinks:
        query = "" if variation is None else f"?variation={variation}"
        png, svg = (f"/api/generate/{number}.{kind}{query}" for kind in ("png", "svg"))
        return SampleLinks(number=number, variation=variation, png=png, svg=svg)

    numbers = range(seed * NUMBERS_PER_SEED, seed * NUMBERS_PER_SEED + count)
    return [links(number, None) if like is None else links(like, number) for number in numbers]


@router.get("/generate/{number}.{kind}", **binary("image/png", "image/svg+xml"))
async def get_sample(
    here: Here,
    number: Count,
    kind: Literal["png", "svg"],
    variation: Count | None = None,
    size: int | None = None,
    transparent: bool = False,
) -> Response:
    def draw() -> Response:
        generator = _generator(size)
        sample = (
            generator.sample(number) if variation is None else next(generator.variations(number, 1, seed=variation))
        )
        headers = {
            "Content-Disposition": f'inline; filename="{sample.name}.{kind}"',
            "Cache-Control": "private, max-age=600",
        }
        if kind == "svg":
            return Response(sample.svg(transparent), media_type="image/svg+xml", headers=headers)
        return Response(sample.png(transparent), media_type="image/png", headers=headers)

    return await here.compute(draw)


@router.post("/synthesise")
async def synthesise(
    here: Here, file: UploadFile, count: Annotated[int, Query(ge=1, le=24)] = 6, seed: Seed = 0
) -> list[SceneView]:
    """Scenes with the uploaded logo in them, drawn by the default preset of `logoscope synth`."""

    def draw() -> list[SceneView]:
        with uploaded(file) as (name, content):
            scenes = preview_scenes(read_artwork(content), name, count, size=_SCENE_WIDTH, seed=seed)
        return [
            SceneView(
                picture=f"data:image/jpeg;base64,{base64.b64encode(encode_picture(scene.photo())).decode()}",
                width=scene.exposed.shape[1],
                height=scene.exposed.shape[0],
                boxes=scene.boxes.tolist(),
            )
            for scene in scenes
        ]

    return await here.compute(draw)


@router.post("/preview", **binary("image/jpeg"))
async def preview(here: Here, file: UploadFile, side: Side = 2000) -> Response:
    """Any readable photo as an upright JPEG. The headers Picture-Width and Picture-Height give its full size."""

    def draw() -> Response:
        with uploaded(file) as (_, content):
            photo = read_photo(content, side)
        headers = {"Picture-Width": str(photo.width), "Picture-Height": str(photo.height)}
        return Response(encode_picture(shrink(photo.pixels, side)), media_type="image/jpeg", headers=headers)

    return await here.compute(draw)
