"""A job's results, their pictures, and decisions on them."""

import math
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Depends, Query, Response

from logoscope.core.detections import Detection, Result
from logoscope.media.crops import shrink
from logoscope.media.drawing import encode_picture
from logoscope.review.decisions import Decisions
from logoscope.review.pictures import cut_box, searched_picture
from logoscope.web.errors import ConflictError, NotFoundError, named
from logoscope.web.galleries import GALLERY
from logoscope.web.index import BrandCount, Filter, ResultIndex, Show
from logoscope.web.schemas import (
    BrandHits,
    Count,
    Page,
    ResultView,
    Score,
    Side,
    Summary,
    Timeline,
    binary,
)
from logoscope.web.workspace import Here

router = APIRouter(prefix="/jobs/{job}", tags=["results"])


def _index(here: Here, job: str) -> ResultIndex:
    return here.index(job)


def _threshold(here: Here, job: str, min_score: Score | None = None) -> float:
    return here.jobs.get(job).min_score if min_score is None else min_score


Index = Annotated[ResultIndex, Depends(_index)]
Threshold = Annotated[float, Depends(_threshold)]


def decisions_of(index: ResultIndex) -> Decisions:
    if index.decisions is None:
        raise ConflictError("the search has no results yet")
    return index.decisions


def hit_of(index: ResultIndex, result: Result, number: int) -> Detection:
    hits = decisions_of(index).hits(result)
    if number >= len(hits):
        raise NotFoundError(f"the result has no hit {number}")
    return hits[number]


def _filter(
    min_score: Threshold,
    order: Literal["best", "doubtful"] = "best",
    brand: str | None = None,
    source: str | None = None,
    since: Annotated[float | None, Query(ge=0, description="Only the frames from this second on.")] = None,
    undecided: Annotated[bool, Query(description="Only the hits without a decision.")] = False,
) -> Filter:
    return Filter(min_score, brand, source, since, order == "doubtful", undecided)


Where = Annotated[Filter, Depends(_filter)]


@router.get("/results")
def list_results(
    index: Index, where: Where, show: Show = "all", offset: Count = 0, limit: Annotated[int, Query(ge=1, le=1000)] = 100
) -> Page:
    """`hits` lists photos, and each track's best frame, best first. `none` lists the photos without a hit.

    `brand` narrows what those two count as a hit, and `mentions` to those of its name. `order=doubtful` puts the hits
    nearest to a score of 0.5 first.
    """
    views = [ResultView.of(*one, index, where.min_score) for one in index.page(show, where, offset, limit)]
    return Page(total=index.count(show, where), results=views)


@router.get("/numbers")
def list_numbers(index: Index, where: Where, show: Show = "all") -> list[int]:
    """The numbers of all that `results` lists, for going through them while decisions change the list."""
    return index.numbers(show, where)


@router.get("/results/{result}")
def get_result(index: Index, min_score: Threshold, result: Count) -> ResultView:
    return ResultView.of(result, index.result(result), index, min_score)


@router.get("/summary")
def summarise(here: Here, job: str, index: Index, min_score: Threshold, brand: str | None = None) -> Summary:
    counts = dict.fromkeys(here.jobs.get(job).brands, BrandCount()) | index.by_brand(min_score)
    brands = [BrandHits(brand=name, **count._asdict()) for name, count in counts.items()]
    return Summary(
        pictures={show: index.count(show, Filter(min_score, brand)) for show in get_args(Show)},
        brands=sorted(brands, key=lambda one: -one.hits),
        videos=list(index.videos()),
        decisions=len(index.decisions or ()),
        withdrawn=0 if index.decisions is None else len(index.decisions.withdrawn),
        placements=[] if index.decisions is None else index.placements().names(),
    )


@router.get("/timeline")
def get_timeline(index: Index, min_score: Threshold, source: str) -> Timeline:
    """When each brand has a hit in one video."""
    videos = index.videos()
    return Timeline(source=source, seconds=videos.get(source, 0), brands=index.spans(source, min_score))


@router.get("/results/{result}/picture", **binary("image/jpeg"))
async def get_picture(
    here: Here,
    job: str,
    index: Index,
    result: Count,
    side: Side = 1600,
    hit: Count | None = None,
) -> Response:
    """The photo or frame as a JPEG, whatever its own format; with `hit`, only what is in that hit's box."""

    def draw() -> bytes:
        shown, decisions = index.result(result), decisions_of(index)
        run, box = decisions.run, (0.0, 0.0, float(shown.width), float(shown.height))
        if hit is not None:
            found = hit_of(index, shown, hit)
            box = decision.box_of(found) if (decision := decisions.on(shown, found)) else found.box
        left, top, right, bottom = box
        needed = math.ceil(side * max(shown.width, shown.height, 1) / max(right - left, bottom - top, 1))
        with named(shown.source):
            return encode_picture(shrink(cut_box(searched_picture(run, shown.source, shown.time, needed), box), side))

    # Until a job is done, resuming it may number its results anew; and a hit's box may be adjusted.
    record = here.jobs.get(job)
    is_final = record.state == "done" and not record.missing_files and hit is None
    headers = {"Cache-Control": "private, max-age=3600"} if is_final else {}
    return Response(await here.compute(draw), media_type="image/jpeg", headers=headers)


@router.get("/logo", **binary("image/png"))
def get_logo(here: Here, job: str, brand: str) -> Response:
    """The first reference of a brand that the job looked for."""
    for entry in here.galleries.open_file(here.jobs.shelf.folder(job) / GALLERY).gallery.entries:
        if entry.brand == brand and not entry.counter:
            return Response(entry.png, media_type="image/png", headers={"Cache-Control": "private, max-age=3600"})
    raise NotFoundError(f"the search did not look for {brand}")
