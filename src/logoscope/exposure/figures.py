"""A brand's exposure in figures. docs/report.md defines each."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from logoscope.exposure.appearances import Appearance, Video, main_zone
from logoscope.exposure.settings import Price, value_of


@dataclass(frozen=True)
class BrandFigures:
    """Shares lie between 0 and 1. A run without video has no share of voice and no values."""

    brand: str
    seconds: float
    time_share: float
    appearances: int
    longest_seconds: float
    screen_share: float
    position: str
    solo_seconds: float
    share_of_voice: float | None
    media_value: float | None  # undiscounted
    photos: int
    weighted_seconds: float
    weighted_value: float | None


def solo_seconds(appearances: Iterable[Appearance]) -> dict[str, float]:
    """For each brand, how long it was the only one on screen in one video."""
    events = sorted(
        event for one in appearances for event in ((one.start, True, one.brand), (one.end, False, one.brand))
    )
    alone: dict[str, float] = defaultdict(float)
    shown: set[str] = set()
    since = 0.0
    for time, starts, brand in events:
        if len(shown) == 1:
            alone[next(iter(shown))] += time - since
        (shown.add if starts else shown.discard)(brand)
        since = time
    return alone


def brand_figures(
    brands: Iterable[str], videos: Sequence[Video], photos: Mapping[str, int], price: Price | None
) -> list[BrandFigures]:
    """Most exposed first. Each of `brands` is listed, also if it never appears."""
    by_brand: dict[str, list[Appearance]] = {brand: [] for brand in (*brands, *photos)}
    alone: dict[str, float] = defaultdict(float)
    for video in videos:
        for appearance in video.appearances:
            by_brand.setdefault(appearance.brand, []).append(appearance)
        for brand, seconds in solo_seconds(video.appearances).items():
            alone[brand] += seconds
    footage = sum(video.seconds for video in videos)
    all_brands = sum(one.seconds for video in videos for one in video.appearances)
    price = price if videos else None

    def figures(brand: str, appearances: list[Appearance]) -> BrandFigures:
        seconds = float(sum(one.seconds for one in appearances))
        weighted = float(sum(one.weighted_seconds for one in appearances))
        return BrandFigures(
            brand=brand,
            seconds=seconds,
            time_share=seconds and seconds / footage,
            appearances=len(appearances),
            longest_seconds=max((one.seconds for one in appearances), default=0.0),
            screen_share=seconds and sum(one.share_seconds for one in appearances) / seconds,
            position=main_zone(appearances),
            solo_seconds=alone[brand],
            share_of_voice=(seconds and seconds / all_brands) if videos else None,
            media_value=value_of(seconds, price),
            photos=photos.get(brand, 0),
            weighted_seconds=weighted,
            weighted_value=value_of(weighted, price),
        )

    listed = [figures(brand, appearances) for brand, appearances in by_brand.items()]
    return sorted(listed, key=lambda one: (-round(one.seconds, 3), -one.screen_share, -one.photos, one.brand))
