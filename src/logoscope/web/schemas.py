"""The bodies of requests and answers, as `/openapi.json` describes them."""

from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import Response
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from logoscope.core.brands import brand_name
from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Basis, Detection, Result
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.generator.sampling import NUMBERS_PER_SEED
from logoscope.review.decision import Verdict
from logoscope.web.guard import Limits
from logoscope.web.index import ResultIndex

Name = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=100), AfterValidator(brand_name)
]
Score = Annotated[float, Field(ge=0, le=1)]
MAX_SEED = 2**53 // NUMBERS_PER_SEED - 1  # JSON numbers are exact up to 2**53.
Count = Annotated[int, Field(ge=0, le=2**53)]
Side = Annotated[int, Field(ge=32, le=4096)]
Edge = Annotated[float, Field(ge=-1e6, le=1e6)]
Box = tuple[Edge, Edge, Edge, Edge]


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
    has_token: bool


class Named(Body):
    name: Name


class NewName(Named):
    brand: str | None = Field(
        None, description="The brand that it spells. By default the one of this name, or a new one."
    )


class GalleryHead(BaseModel):
    id: str
    name: str
    created: datetime


class ReferenceView(BaseModel):
    id: str
    brand: str
    counter: bool = Field(description="Whether it shows something that is mistaken for the brand.")


class NoteView(BaseModel):
    brand: str
    text: str


class GalleryView(GalleryHead):
    brands: tuple[str, ...]
    references: list[ReferenceView]
    names: dict[str, tuple[str, ...]] = Field(description="For each brand that has any, the words given for it.")
    notes: list[NoteView] = Field(description="What enrolment could not mend.")


class AddedLogos(GalleryView):
    left_out: list[str] = Field(description="Each file that was not added, with the cause.")


class NewJob(Body):
    gallery: str
    name: Name = "Search"
    min_score: Score = DEFAULT_MIN_SCORE
    fps: float = Field(DEFAULT_FPS, gt=0, le=240, description="Video frames searched a second.")
    effort: Effort = DEFAULT_EFFORT
    expected_files: Count = Field(0, description="How many files will be sent, so that a broken upload is noticed.")


class Question(Body):
    gallery: str
    expand: bool = Field(False, description="Let sure hits act as further references.")


class JobChange(Body):
    name: Name | None = None
    expected_files: Count | None = None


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
    missed: bool = Field(description="Whether only a reviewer found it. Its score is then 0.")
    placement: str | None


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
    mentions: list[Found] = Field(description="Brands' names in running text, which are no logos.")
    page: int | None

    @classmethod
    def of(cls, number: int, result: Result, index: ResultIndex, min_score: float) -> "ResultView":
        decisions, placements, hits = index.decisions, index.placements(), []
        assert decisions is not None  # or there would be no result
        for place, found in enumerate(decisions.hits(result)):
            made = decisions.on(result, found)
            if ((made and made.judge(found)) or found).score >= min_score:
                fields: dict[str, Any] = _fields(found) | {"verdict": None, "missed": False}
                if made:
                    fields.update(brand=made.brand, box=made.box_of(found), verdict=made.verdict, missed=made.missed)
                placement = placements.on(result, found)
                hits.append(Hit(number=place, track=found.track, found_as=found.brand, placement=placement, **fields))
        return cls(
            number=number,
            **{name: getattr(result, name) for name in ("source", "time", "page", "width", "height", "error")},
            detections=[hit for hit in hits if hit.verdict != "rejected"],
            rejected=[hit for hit in hits if hit.verdict == "rejected"],
            mentions=[Found(**_fields(found)) for found in result.mentions if found.score >= min_score],
        )


def _fields(found: Detection) -> dict[str, Any]:
    return {name: getattr(found, name) for name in Found.model_fields}


class Page(BaseModel):
    total: int
    results: list[ResultView]


class BrandHits(BaseModel):
    brand: str
    hits: int = Field(description="Boxes in photos, and tracks.")
    photos: int
    seconds: float = Field(description="On screen, as a report counts them by default.")


class Summary(BaseModel):
    pictures: dict[str, int] = Field(description="How many results each value of `show` lists.")
    brands: list[BrandHits] = Field(description="Most hits first.")
    videos: list[str]
    decisions: int
    withdrawn: int = Field(description="Decisions that were taken back.")
    placements: list[str]


class Timeline(BaseModel):
    source: str
    seconds: float
    brands: dict[str, list[tuple[float, float]]]


class NewDecision(Body):
    verdict: Verdict
    brand: Name | None = Field(None, description="Renames an accepted hit.")
    box: Box | None = Field(None, description="Moves an accepted hit's box.")


class NewHit(Body):
    brand: Name
    box: Box


class NewHitView(BaseModel):
    hit: int = Field(description="Its number.")
    result: ResultView


class NewPlacement(Body):
    name: Name | None = Field(description="`null` takes the placement away.")
    scope: Literal["track", "spot", "brand"] = Field(
        "track", description="Also the brand's other tracks in this video: those centred in the hit's box, or all."
    )


class ReportOptions(BaseModel):
    """As in `logoscope report`. Amounts may be written as people type them: `99,50`."""

    min_score: Score | None = None
    min_seconds: float = 1.0
    brand: list[str] = Field([], description="The only brands to show.")
    price_30s: str | None = None
    audience: str | None = None
    cpm: str | None = None
    currency: str = Field("", max_length=20)
    weight: list[str] = Field([], description="Of the weighted value, each as `size=0.3`.")
    period_seconds: float = 60.0
    title: str | None = Field(None, max_length=200)


class Valuation(BaseModel):
    price_30s: float | None
    weights: dict[str, float]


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
