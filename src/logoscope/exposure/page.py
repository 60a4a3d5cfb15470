"""The report as one HTML page, with its pictures inside and a bounded size."""

import base64
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import cycle, islice, zip_longest
from typing import TypeVar

from jinja2 import Environment, PackageLoader, StrictUndefined

from logoscope.core.parallel import ordered_map
from logoscope.core.urls import is_url
from logoscope.exposure import charts
from logoscope.exposure.appearances import Appearance
from logoscope.exposure.evidence import MAX_MATCHES, Match, crop, relocated
from logoscope.exposure.figures import BrandFigures
from logoscope.exposure.findings import Findings
from logoscope.media.video.decoding import clock
from logoscope.search.folder.pictures import thumbnails_name
from logoscope.search.folder.reports import SIGNATURE

MAX_APPEARANCES = 2000
MAX_TIMELINES = 100
MAX_HEAT_MAPS = 60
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


def _data_url(content: bytes, kind: str = "jpeg") -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"


def _length(seconds: float) -> str:
    if round(seconds, 1) < 60:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"


def _appearances(
    findings: Findings, brands: Sequence[BrandFigures]
) -> dict[str, list[tuple[Appearance, bytes | None]]]:
    """Each brand's appearances in the order of the footage, with thumbnails. Of too many, the longest."""
    numbered: dict[str, list[tuple[int, Appearance]]] = {one.brand: [] for one in brands}
    for number, one in enumerate(one for video in findings.videos.values() for one in video.appearances):
        numbered[one.brand].append((number, one))
    ranked = {brand: sorted(pairs, key=lambda pair: -pair[1].seconds) for brand, pairs in numbered.items()}

    def thumbnail(one: Appearance) -> bytes | None:
        return (
            (findings.run.folder / thumbnails_name(one.source) / one.thumbnail).read_bytes() if one.thumbnail else None
        )

    chosen = fair_share(ranked, MAX_APPEARANCES)
    return {brand: [(one, thumbnail(one)) for _, one in sorted(pairs)] for brand, pairs in chosen.items()}


def _matches(findings: Findings) -> dict[str, list[tuple[Match, bytes | None, str | None]]]:
    moved = findings.settings.photos_in

    def cropped(match: Match) -> tuple[Match, bytes | None, str | None]:
        source = match.photo.source
        if is_url(source) and not moved:  # Opening someone's results must not send requests.
            return match, None, "No crop: the photo is behind a URL. With --photos-in, crops are cut from a local copy."
        return match, *crop(match, relocated(source, moved) if moved else findings.run.locate(source))

    ranked = {brand: findings.photos.best(brand) for brand, _ in findings.photos.by_brand.most_common()}
    return {brand: list(ordered_map(cropped, matches)) for brand, matches in fair_share(ranked, MAX_MATCHES).items()}


def render(findings: Findings, brands: Sequence[BrandFigures]) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "clock": clock,
        "length_of_time": _length,
        "data_url": _data_url,
        "number": lambda value, places=0: f"{value:,.{places}f}",
        "percent": lambda share, places=1: f"{100 * share:.{places}f}%",
    }
    return environment.get_template("report.html").render(
        signature=SIGNATURE,
        version=version("logoscope"),
        findings=findings,
        settings=findings.settings,
        manifest=findings.run.manifest,
        videos=list(findings.videos.values()),
        video_names=findings.video_names(),
        brands=brands,
        colours=dict(zip((one.brand for one in brands), cycle(_PALETTE))),
        appearances=_appearances(findings, brands),
        matches=_matches(findings),
        charts=charts,
        max_timelines=MAX_TIMELINES,
        max_heat_maps=MAX_HEAT_MAPS,
    )
