"""The report's CSV files: their columns and rows."""

from collections.abc import Iterable, Iterator, Sequence

from logoscope.core.detections import Result
from logoscope.exposure.appearances import Video
from logoscope.exposure.figures import BrandFigures, brand_figures
from logoscope.exposure.findings import Findings
from logoscope.media.video.decoding import clock

Row = Sequence[object]

_FIGURES = (
    "brand,seconds,percent_of_footage,appearances,longest_seconds,mean_screen_percent,position,solo_seconds,"
    "share_of_voice_percent,media_value"
)
HEADERS = {
    "summary.csv": f"{_FIGURES},photos",
    "videos.csv": f"source,{_FIGURES}",
    "appearances.csv": "source,brand,start,end,seconds,timecode,mean_screen_percent,position,logos,best_score",
    "evidence.csv": "source,status,brand,score,x0,y0,x1,y1,sha256,model_version,error",
}


def _figure_cells(one: BrandFigures) -> Row:
    return (
        one.brand,
        round(one.seconds, 3),
        round(100 * one.time_share, 2),
        one.appearances,
        round(one.longest_seconds, 3),
        round(100 * one.screen_share, 3),
        one.position,
        round(one.solo_seconds, 3),
        round(100 * one.share_of_voice, 2),
        None if one.media_value is None else round(one.media_value, 2),
    )


def summary_rows(brands: Iterable[BrandFigures]) -> Iterator[Row]:
    return ((*_figure_cells(one), one.photos) for one in brands)


def video_rows(videos: Iterable[Video], brands: Sequence[str], price_30s: float | None) -> Iterator[Row]:
    for video in videos:
        yield from ((video.source, *_figure_cells(one)) for one in brand_figures(brands, [video], {}, price_30s))


def appearance_rows(videos: Iterable[Video]) -> Iterator[Row]:
    for one in (appearance for video in videos for appearance in video.appearances):
        times = (round(seconds, 3) for seconds in (one.start, one.end, one.seconds))
        size = round(100 * one.screen_share, 3)
        yield one.source, one.brand, *times, clock(one.start), size, one.position, one.most_logos, one.best_score


def evidence_rows(findings: Findings, results: Iterable[Result]) -> Iterator[Row]:
    """Feeds `findings`, giving a row for each detection in a photo, each photo without one and each unread file."""
    model = findings.run.manifest.model_version
    nothing = (None,) * 6
    for result in results:
        detections = findings.add(result)
        if result.time is not None and result.source in findings.videos:
            continue
        if not detections:
            status = "no match" if result.error is None else "unreadable"
            yield result.source, status, *nothing, result.sha256, model, result.error
        for found in detections:
            box = (round(edge, 1) for edge in found.box)
            yield result.source, "match", found.brand, found.score, *box, result.sha256, model, None
