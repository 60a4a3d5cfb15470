"""The bodies of requests and answers, as `/openapi.json` describes them."""

from datetime import datetime
from typing import Annotated, Any

from fastapi import Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from logoscope.core.brands import brand_name
from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Basis, Result
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.review.decisions import Decisions, Verdict
from logoscope.web.guard import Limits

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(brand_name)
]
Score = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=0, le=2**53)]


def binary(*media_types: str) -> dict[str, Any]:
    """A route's arguments where it answers with a file."""
    return {"response_class": Response, "responses": {200: {"content": {name: {} for name in media_types}}}}


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Problem(BaseModel):
    detail: str


class Health(BaseModel):
    status: str
    version: str
    limits: Limits


class Named(Body):
    name: Name


class GalleryHead(BaseModel):
    id: str
    name: str
    created: datetime


class ReferenceView(BaseModel):
    id: str
    brand: str
    counter: bool = Field(description="Whether it shows something that is mistaken for the brand.")


class GalleryView(GalleryHead):
    brands: tuple[str, ...]
    references: list[ReferenceView]


class NewJob(Body):
    gallery: str
    name: Name = "Search"
    min_score: Score = DEFAULT_MIN_SCORE
    fps: float = Field(DEFAULT_FPS, gt=0, le=240, description="Video frames searched a second.")
    effort: Effort = DEFAULT_EFFORT


class Uploaded(BaseModel):
    source: str = Field(description="The file's name in the results; numbered if the name was taken.")


class Found(BaseModel):
    brand: str
    score: float
    box: tuple[float, float, float, float] = Field(description="x0, y0, x1, y1 in the picture as a viewer shows it.")
    basis: Basis | None = Field(None, description="What the hit rests on.")


class PhotoResult(BaseModel):
    """A line of `detections.jsonl`."""

    source: str
    width: int
    height: int
    detections: list[Found]
    candidates: list[Found] = Field([], description="The best of those that scored under the threshold.")
    mentions: list[Found] = Field([], description="Brands' names in running text, which are no logos.")
    sha256: str


class Hit(Found):
    number: int
    track: int | None
    found_as: str = Field(description="The brand before any renaming.")
    verdict: Verdict | None


class ResultView(BaseModel):
    """A photo, a frame or an unreadable file. Scores are the model's, whatever was decided."""

    number: int
    source: str
    time: float | None
    width: int
    height: int
    error: str | None
    detections: list[Hit] = Field(description="The hits that reach the threshold or were accepted.")
    rejected: list[Hit]

    @classmethod
    def of(cls, number: int, result: Result, decisions: Decisions, min_score: float) -> "ResultView":
        hits = []
        for place, found in enumerate(result.at_least(0)):
            decision = decisions.on(result, found)
            verdict = decision.verdict if decision else None
            if ((decision and decision.judge(found)) or found).score >= min_score:
                fields: dict[str, Any] = {
                    "score": found.score,
                    "box": found.box,
                    "track": found.track,
                    "basis": found.basis,
                    "found_as": found.brand,
                }
                hits.append(Hit(number=place, brand=(decision or found).brand, verdict=verdict, **fields))
        return cls(
            number=number,
            **{name: getattr(result, name) for name in ("source", "time", "width", "height", "error")},
            detections=[hit for hit in hits if hit.verdict != "rejected"],
            rejected=[hit for hit in hits if hit.verdict == "rejected"],
        )


class Page(BaseModel):
    total: int
    results: list[ResultView]


class BrandHits(BaseModel):
    brand: str
    hits: int


class Summary(BaseModel):
    pictures: dict[str, int] = Field(description="How many results each value of `show` lists.")
    brands: list[BrandHits] = Field(description="Most hits first.")
    videos: list[str]
    decisions: int


class Timeline(BaseModel):
    source: str
    seconds: float
    brands: dict[str, list[tuple[float, float]]]


class NewDecision(Body):
    verdict: Verdict
    brand: Name | None = Field(None, description="Renames an accepted hit.")


class Learned(BaseModel):
    references: int
    counter_examples: int


class SampleLinks(BaseModel):
    number: int
    variation: int | None
    png: str
    svg: str


class SceneView(BaseModel):
    picture: str = Field(description="A JPEG, as a data URL.")
    width: int
    height: int
    boxes: list[tuple[float, float, float, float]]
