"""Decisions on a job's hits, placements of its tracks, and learning from them."""

from fastapi import APIRouter

from logoscope.exposure.hits import is_frame
from logoscope.exposure.screen import on_screen
from logoscope.exposure.tracks import select_tracks
from logoscope.web.routes.results import Index, Threshold, decisions_of, hit_of
from logoscope.web.schemas import Count, Learned, NewDecision, NewHit, NewHitView, NewPlacement, ResultView
from logoscope.web.workspace import Here

router = APIRouter(prefix="/jobs/{job}", tags=["review"])


@router.put("/results/{result}/hits/{hit}/decision")
def decide(index: Index, min_score: Threshold, result: Count, hit: Count, body: NewDecision) -> ResultView:
    """In a video, a decision holds for the hit's whole track."""
    shown, decisions = index.result(result), decisions_of(index)
    if body.verdict == "accepted":
        decisions.accept(shown, hit_of(index, shown, hit), body.brand, body.box)
    else:
        decisions.reject(shown, hit_of(index, shown, hit))
    return ResultView.of(result, shown, index, min_score)


@router.delete("/results/{result}/hits/{hit}/decision")
def withdraw(index: Index, min_score: Threshold, result: Count, hit: Count) -> ResultView:
    """A hit that the search missed goes with its decision."""
    shown = index.result(result)
    decisions_of(index).withdraw(shown, hit_of(index, shown, hit))
    return ResultView.of(result, shown, index, min_score)


@router.post("/results/{result}/hits", status_code=201)
def add_hit(index: Index, min_score: Threshold, result: Count, body: NewHit) -> NewHitView:
    """Accepts a logo that the search missed. An undecided hit that lies there becomes that logo."""
    shown, decisions = index.result(result), decisions_of(index)
    found = decisions.add(shown, body.brand, body.box)
    return NewHitView(hit=decisions.hits(shown).index(found), result=ResultView.of(result, shown, index, min_score))


@router.put("/results/{result}/hits/{hit}/placement")
def place(index: Index, min_score: Threshold, result: Count, hit: Count, body: NewPlacement) -> ResultView:
    """Names where the hit's whole track is: on a board, a shirt, a screen graphic."""
    shown = index.result(result)
    decisions, found = decisions_of(index), hit_of(index, shown, hit)
    hits = [(shown, found)]
    if body.scope != "track" and is_frame(shown):
        region = on_screen(found, shown) if body.scope == "spot" else (0, 0, 1, 1)
        brand = (decisions.on(shown, found) or found).brand
        tracks = select_tracks(decisions.run, video=shown.source, brands=brand, region=region)
        hits += ((track.frame, track.found) for track in tracks)
    index.placements().place(hits, body.name)
    return ResultView.of(result, shown, index, min_score)


@router.post("/learn")
def learn(here: Here, job: str, index: Index) -> Learned:
    """Makes the job's gallery follow its decisions: accepted crops are references, rejected ones counter-examples."""
    record = here.jobs.get(job)
    before, after = here.galleries.learn(record.gallery, decisions_of(index), record.created)
    known = {entry.id for entry in before.entries}
    counters = [entry.counter for entry in after.entries if entry.id not in known]
    return Learned(references=counters.count(False), counter_examples=counters.count(True))
