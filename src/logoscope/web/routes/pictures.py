"""Pictures made on request, of which the server keeps nothing: synthetic scenes and previews."""

import base64
from typing import Annotated

from fastapi import APIRouter, Query, Response, UploadFile

from logoscope.media.artwork import read_artwork
from logoscope.media.crops import shrink
from logoscope.media.drawing import encode_picture
from logoscope.media.photos import read_photo
from logoscope.synthesis.compose import preview_scenes
from logoscope.web.schemas import MAX_SEED, SceneView, Side, binary
from logoscope.web.uploads import uploaded
from logoscope.web.workspace import Here

router = APIRouter(tags=["pictures"])

_SCENE_WIDTH = 512

Seed = Annotated[int, Query(ge=0, le=MAX_SEED)]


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
