"""A job's results, their pictures, and decisions on them."""

import math
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Depends, Query, Response

from logoscope.core.detections import Detection, Result
from logoscope.media.crops import shrink
from logoscope.media.drawing import encode_picture
from logoscope.review.decisions import Decisions
from logoscope.review.learning import improve_gallery
from logoscope.review.pictures import cut_box, searched_picture
from logoscope.web.errors import ConflictError, NotFoundError, named
from logoscope.web.galleries import GALLERY
from logoscope.web.index import Filter, ResultIndex, Show
from logoscope.web.schemas import (
    BrandHits,
    Count,
    Learned,
    NewDecision,
    Page,
    ResultView,
    Score,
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


def _hit(result: Result, number: int) -> Detection:
    hits = result.at_least(0)
    if number >= len(hits):
        raise NotFoundError(f"the result has no hit {number}")
    return hits[number]


@router.get("/results")
def list_results(
    index: Index,
    min_score: Threshold,
    show: Show = "all",
    order: Literal["best", "doubtful"] = "best",
    brand: str | None = None,
    source: str | None = None,
    since: Annotated[float | None, Query(ge=0, description="Only the frames from this second on.")] = None,
    offset: Count = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
) -> Page:
    """`hits` lists photos, and each track's best frame, best first. `none` lists the photos without a hit.

    `brand` narrows what those two count as a hit. `order=doubtful` puts the hits nearest to a score of 0.5 first.
    """
    where = Filter(min_score, brand, source, since, doubtful_first=order == "doubtful")
    views = [ResultView.of(*one, decisions_of(index), min_score) for one in index.page(show, where, offset, limit)]
    return Page(total=index.count(show, where), results=views)


@router.get("/summary")
def summarise(here: Here, job: str, index: Index, min_score: Threshold, brand: str | None = None) -> Summary:
    hits = dict.fromkeys(here.jobs.get(job).brands, 0) | index.hits_by_brand(min_score)
    return Summary(
        pictures={show: index.count(show, Filter(min_score, brand)) for show in get_args(Show)},
        brands=[BrandHits(brand=name, hits=hits[name]) for name in sorted(hits, key=lambda name: -hits[name])],
        videos=list(index.videos()),
        decisions=len(index.decisions or ()),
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
    side: Annotated[int, Query(ge=32, le=4096)] = 1600,
    hit: Count | None = None,
) -> Response:
    """The photo or frame as a JPEG, whatever its own format; with `hit`, only what is in that hit's box."""

    def draw() -> bytes:
        shown, run = index.result(result), decisions_of(index).run
        left, top, right, bottom = box = (0, 0, shown.width, shown.height) if hit is None else _hit(shown, hit).box
        needed = math.ceil(side * max(shown.width, shown.height, 1) / max(right - left, bottom - top, 1))
        with named(shown.source):
            return encode_picture(shrink(cut_box(searched_picture(run, shown.source, shown.time, needed), box), side))

    # Until a job is done, resuming it may number its results anew.
    headers = {"Cache-Control": "private, max-age=3600"} if here.jobs.get(job).state == "done" else {}
    return Response(await here.compute(draw), media_type="image/jpeg", headers=headers)


@router.get("/logo", **binary("image/png"))
def get_logo(here: Here, job: str, brand: str) -> Response:
    """The first reference of a brand that the job looked for."""
    for entry in here.galleries.open_file(here.jobs.shelf.folder(job) / GALLERY).gallery.entries:
        if entry.brand == brand and not entry.counter:
            return Response(entry.png, media_type="image/png", headers={"Cache-Control": "private, max-age=3600"})
    raise NotFoundError(f"the search did not look for {brand}")


@router.put("/results/{result}/hits/{hit}/decision")
def decide(index: Index, min_score: Threshold, result: Count, hit: Count, body: NewDecision) -> ResultView:
    """In a video, a decision holds for the hit's whole track."""
    shown, decisions = index.result(result), decisions_of(index)
    if body.verdict == "accepted":
        decisions.accept(shown, _hit(shown, hit), body.brand)
    else:
        decisions.reject(shown, _hit(shown, hit))
    return ResultView.of(result, shown, decisions, min_score)


@router.delete("/results/{result}/hits/{hit}/decision")
def withdraw(index: Index, min_score: Threshold, result: Count, hit: Count) -> ResultView:
    shown, decisions = index.result(result), decisions_of(index)
    decisions.withdraw(shown, _hit(shown, hit))
    return ResultView.of(result, shown, decisions, min_score)


@router.post("/learn")
def learn(here: Here, job: str, index: Index) -> Learned:
    """Adds accepted crops to the job's gallery as references, and rejected ones as counter-examples."""
    decisions = decisions_of(index)
    before, after = here.galleries.change(here.jobs.get(job).gallery, lambda old: improve_gallery(old, decisions))
    known = {entry.id for entry in before.entries}
    counters = [entry.counter for entry in after.entries if entry.id not in known]
    return Learned(references=counters.count(False), counter_examples=counters.count(True))
