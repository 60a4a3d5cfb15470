"""Brands' exposure, split by placement, by video and over time."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeVar

from logoscope.exposure.appearances import UNPLACED, Tally, Video

Key = TypeVar("Key", bound=Hashable)


def _summed(parts: Iterable[tuple[str, Key, Tally]], brands: Sequence[str]) -> dict[str, dict[Key, Tally]]:
    """Those of `brands` that have any, in that order."""
    sums: dict[str, dict[Key, Tally]] = defaultdict(lambda: defaultdict(Tally))
    for brand, key, part in parts:
        sums[brand][key].add(part.seconds, part.share_seconds, part.weighted_seconds)
    return {brand: dict(sums[brand]) for brand in brands if brand in sums}


def by_placement(videos: Iterable[Video], brands: Sequence[str]) -> dict[str, dict[str, Tally]]:
    """Each brand's placements, the longest first. Empty if none of their tracks has one."""
    parts = ((one.brand, *part) for video in videos for one in video.appearances for part in one.placements.items())
    split = _summed(parts, brands)
    if all(name == UNPLACED for placements in split.values() for name in placements):
        return {}
    return {
        brand: dict(sorted(placements.items(), key=lambda pair: (pair[0] == UNPLACED, -pair[1].seconds, pair[0])))
        for brand, placements in split.items()
    }


def over_time(video: Video, brands: Sequence[str], together: int = 1) -> dict[str, dict[int, Tally]]:
    """Each brand's periods by their numbers from 0, with each `together` periods taken as one."""
    parts = ((one.brand, period // together, part) for one in video.appearances for period, part in one.periods.items())
    return _summed(parts, brands)
