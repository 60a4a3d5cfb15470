"""The report as one HTML page, with its pictures inside and a bounded size."""

from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from itertools import cycle, islice, zip_longest
from typing import TypeVar

from logoscope.core.pages import templates_of
from logoscope.core.parallel import ordered_map
from logoscope.exposure import charts, method, screen, splits
from logoscope.exposure.appearances import Appearance
from logoscope.exposure.evidence import MAX_MATCHES, Miss
from logoscope.exposure.findings import Findings
from logoscope.exposure.hits import Hit, decision_of, is_frame
from logoscope.exposure.originals import Crop
from logoscope.exposure.settings import value_of
from logoscope.media.video.decoding import clock
from logoscope.search.folder.pictures import thumbnails_name
from logoscope.search.folder.reports import SIGNATURE
from logoscope.search.video.thumbnails import thumbnail_name

MAX_APPEARANCES = 2000
MAX_TIMELINES = 100
MAX_HEAT_MAPS = 60
MAX_NEAR_MISSES = 60
_MAX_STILLS = 40  # cut from videos for appearances that have no thumbnail and no decision
_CROP_SIZE, _THUMBNAIL_SIZE = (360, 270), (288, 162)
_PALETTE = (
    "#2458d3",
    "#e0620d",
    "#12886b",
    "#b8336a",
    "#7048c8",
    "#a67c00",
    "#0b8bb3",
    "#c4312d",
    "#5c7d1e",
    "#566173",
)

Item = TypeVar("Item")


def fair_share(ranked: Mapping[str, Sequence[Item]], limit: int) -> dict[str, list[Item]]:
    """At most `limit` items in all, taken from the front of each list in turn, so that no brand crowds out another."""
    turns = zip_longest(*([(brand, item) for item in items] for brand, items in ranked.items()))
    chosen: dict[str, list[Item]] = {}
    for brand, item in islice((pair for turn in turns for pair in turn if pair), limit):
        chosen.setdefault(brand, []).append(item)
    return chosen


def _length(seconds: float) -> str:
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"


def _stored(findings: Findings, source: str, name: str | None) -> bytes | None:
    path = findings.run.folder / thumbnails_name(source) / (name or "")
    return path.read_bytes() if path.is_file() else None


def _appearances(findings: Findings) -> dict[str, list[tuple[Appearance, bytes | None]]]:
    """Each brand's appearances in the order of the footage, with pictures. Of too many, the longest."""
    numbered: dict[str, list[tuple[int, Appearance]]] = {brand: [] for brand in findings.shown}
    for number, one in enumerate(one for video in findings.videos.values() for one in video.appearances):
        numbered.get(one.brand, []).append((number, one))
    ranked = {brand: sorted(pairs, key=lambda pair: -pair[1].seconds) for brand, pairs in numbered.items()}
    chosen = fair_share(ranked, MAX_APPEARANCES)
    bare = {brand: [n for n, one in pairs if not (one.thumbnail or one.decision)] for brand, pairs in chosen.items()}
    stills = {number for numbers in fair_share(bare, _MAX_STILLS).values() for number in numbers}

    def pictured(pair: tuple[int, Appearance]) -> tuple[Appearance, bytes | None]:
        number, one = pair
        if one.thumbnail or not (one.decision or number in stills):
            return one, _stored(findings, one.source, one.thumbnail)
        return one, findings.originals.crop(one.best, _THUMBNAIL_SIZE).jpeg

    return {brand: list(ordered_map(pictured, sorted(pairs))) for brand, pairs in chosen.items()}


def _matches(findings: Findings) -> dict[str, list[tuple[Hit, Crop]]]:
    ranked = {brand: findings.photos.best(brand) for brand, _ in findings.photos.by_brand.most_common()}
    return {
        brand: list(ordered_map(lambda hit: (hit, findings.originals.crop(hit, _CROP_SIZE)), hits))
        for brand, hits in fair_share(ranked, MAX_MATCHES).items()
    }


def _near_misses(findings: Findings, misses: Mapping[str, Sequence[Miss]]) -> dict[str, list[tuple[Miss, Crop]]]:
    def pictured(miss: Miss) -> tuple[Miss, Crop]:
        at = miss.hit.picture
        stored = is_frame(at) and _stored(findings, at.source, thumbnail_name(at.time or 0, miss.hit.found))
        return miss, Crop(stored) if stored else findings.originals.crop(miss.hit, _THUMBNAIL_SIZE)

    return {brand: list(ordered_map(pictured, own)) for brand, own in fair_share(misses, MAX_NEAR_MISSES).items()}


def render(findings: Findings) -> str:
    settings, misses = findings.settings, findings.near_misses()
    places = 0 if sum(one.weighted_value or 0 for one in findings.figures) >= 1000 else 2
    environment = templates_of(__package__)
    filters: dict[str, Callable[..., object]] = {
        "clock": clock,
        "length_of_time": _length,
        "number": lambda value, places=0: f"{value:,.{places}f}",
        "money": lambda value: f"{value:,.{places}f}",
        "priced": lambda seconds: value_of(seconds, settings.price),
        "decision": decision_of,
        "percent": lambda share, places=1: f"{100 * share:.{places}f}%",
    }
    environment.filters |= filters
    return environment.get_template("report.html").render(
        signature=SIGNATURE,
        version=version("logoscope"),
        findings=findings,
        settings=settings,
        videos=list(findings.videos.values()),
        video_names=findings.video_names(),
        brands=findings.figures,
        listed=findings.shown,
        colours=dict(zip(findings.shown, cycle(_PALETTE))),
        appearances=_appearances(findings),
        matches=_matches(findings),
        misses=misses,
        pictured_misses=_near_misses(findings, misses),
        charts=charts,
        method=method,
        screen=screen,
        splits=splits,
        max_timelines=MAX_TIMELINES,
        max_heat_maps=MAX_HEAT_MAPS,
    )
