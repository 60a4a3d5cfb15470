"""The report's tables, for its CSV files and its workbook."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from logoscope.core.detections import Detection, Result
from logoscope.exposure.appearances import UNPLACED, Tally
from logoscope.exposure.figures import BrandFigures
from logoscope.exposure.findings import Findings
from logoscope.exposure.hits import decision_of, is_frame
from logoscope.exposure.settings import Price, value_of
from logoscope.exposure.splits import by_placement, over_time
from logoscope.media.video.decoding import clock

Row = Sequence[object]
NO_MATCH = "no match"

_FIGURES = (
    "brand,seconds,percent_of_footage,appearances,longest_seconds,mean_screen_percent,position,solo_seconds,"
    "share_of_voice_percent,media_value"
)
_WEIGHTED = "weighted_seconds,weighted_value"
_TALLY = f"seconds,mean_screen_percent,{_WEIGHTED}"
_JUDGED = "model_score,decision,basis"


class Sheet(NamedTuple):
    name: str  # of its CSV file, without the suffix
    header: str
    rows: Iterable[Row]

    @property
    def columns(self) -> list[str]:
        return self.header.split(",")


def _weighted(seconds: float, price: Price | None) -> Row:
    """The value is rounded down, so that no sum of rows passes the price of the airtime."""
    value = value_of(seconds, price)
    return round(seconds, 3), None if value is None else math.floor(round(100 * value, 6)) / 100


def _figures(one: BrandFigures) -> Row:
    return (
        one.brand,
        round(one.seconds, 3),
        round(100 * one.time_share, 2),
        one.appearances,
        round(one.longest_seconds, 3),
        round(100 * one.screen_share, 3),
        one.position,
        round(one.solo_seconds, 3),
        None if one.share_of_voice is None else round(100 * one.share_of_voice, 2),
        None if one.media_value is None else round(one.media_value, 2),
    )


def _tally(part: Tally, price: Price | None) -> Row:
    size = round(100 * part.share_seconds / part.seconds, 3)
    return round(part.seconds, 3), size, *_weighted(part.weighted_seconds, price)


def _judged(found: Detection) -> Row:
    return found.model_score, decision_of(found), found.basis


def _box(found: Detection) -> Row:
    return [round(edge, 1) for edge in found.box]


def _summary(findings: Findings) -> Iterator[Row]:
    settings = findings.settings
    currency = settings.currency if findings.videos and settings.price else None
    for one in findings.figures:
        weighted = _weighted(one.weighted_seconds, settings.price) if findings.videos else (None, None)
        yield *_figures(one), one.photos, *weighted, currency, "partial" if findings.partial else "complete"


def _videos(findings: Findings) -> Iterator[Row]:
    for video in findings.videos.values():
        for one in findings.figures_in(video):
            yield video.source, *_figures(one), *_weighted(one.weighted_seconds, findings.settings.price)


def _placements(findings: Findings, split: dict[str, dict[str, Tally]]) -> Iterator[Row]:
    for brand, placements in split.items():
        yield from ((brand, name, *_tally(part, findings.settings.price)) for name, part in placements.items())


def _periods(findings: Findings) -> Iterator[Row]:
    length, shown = findings.settings.period_seconds, findings.shown
    for video in findings.videos.values():
        for brand, periods in over_time(video, shown).items():
            for period, part in periods.items():
                start, end = round(period * length, 3), round(min((period + 1) * length, video.end), 3)
                yield video.source, brand, start, end, *_tally(part, findings.settings.price)


def _appearances(findings: Findings) -> Iterator[Row]:
    for one in (appearance for video in findings.videos.values() for appearance in video.appearances):
        if findings.settings.shows(one.brand):
            yield (
                *(one.source, one.brand, *(round(seconds, 3) for seconds in (one.start, one.end, one.seconds))),
                *(clock(one.start), round(100 * one.screen_share, 3), one.position, one.most_logos, one.best_score),
                *(one.model_score, one.decision, one.basis, "; ".join(sorted(one.placements.keys() - {UNPLACED}))),
                *_weighted(one.weighted_seconds, findings.settings.price),
            )


def _sightings(name: str, last: str, hits: Iterable[tuple[Result, Detection, object]]) -> Sheet:
    rows = (
        (at.source, at.page, at.time if is_frame(at) else None, found.brand, *_box(found), *_judged(found), cell)
        for at, found, cell in hits
    )
    return Sheet(name, f"source,page,time,brand,x0,y0,x1,y1,{_JUDGED},{last}", rows)


def sheets(findings: Findings) -> Iterator[Sheet]:
    """All but the evidence, from findings that are closed. Those that don't apply to the run are left out."""
    yield Sheet("summary", f"{_FIGURES},photos,{_WEIGHTED},currency,search", _summary(findings))
    if split := by_placement(findings.videos.values(), findings.shown):
        yield Sheet("placements", f"brand,placement,{_TALLY}", _placements(findings, split))
    if len(findings.videos) > 1:
        yield Sheet("videos", f"source,{_FIGURES},{_WEIGHTED}", _videos(findings))
    if findings.videos:
        yield Sheet("periods", f"source,brand,period_start,period_end,{_TALLY}", _periods(findings))
        header = "source,brand,start,end,seconds,timecode,mean_screen_percent,position,logos,best_score"
        yield Sheet("appearances", f"{header},{_JUDGED},placements,{_WEIGHTED}", _appearances(findings))
    if misses := [miss for own in findings.near_misses().values() for miss in own]:
        yield _sightings("near_misses", "reason", ((hit.picture, hit.found, reason) for _, hit, reason in misses))
    if hits := findings.reviewed.values():
        yield _sightings("reviewed", "track", ((hit.picture, hit.found, hit.found.track) for hit in hits))


def evidence(findings: Findings, results: Iterable[Result]) -> Sheet:
    """Its rows feed `findings`: one for each detection in a photo, each photo without one and each unread file."""
    header = f"source,status,brand,score,x0,y0,x1,y1,sha256,model_version,error,{_JUDGED},page"
    return Sheet("evidence", header, _evidence(findings, results))


def _evidence(findings: Findings, results: Iterable[Result]) -> Iterator[Row]:
    model = findings.run.manifest.model_version
    for result in results:
        detections = findings.add(result)
        if is_frame(result) and result.source in findings.videos:
            continue
        file = result.sha256, model, result.error
        if not detections:
            rejected = (_judged(found) for found in result.rejected if findings.settings.shows(found.brand))
            status = NO_MATCH if result.error is None else "unreadable"
            yield result.source, status, *[None] * 6, *file, *next(rejected, [None] * 3), result.page
        for found in detections:
            yield result.source, "match", found.brand, found.score, *_box(found), *file, *_judged(found), result.page
