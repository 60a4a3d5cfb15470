"""When stretches of a video count as one."""

from collections.abc import Iterable

ROUNDING = 0.005  # seconds that stored times may be off by


def reaches(end: float, next_start: float) -> bool:
    return end > next_start - ROUNDING


def joined(spans: Iterable[tuple[float, float]]) -> list[tuple[float, float]]:
    """The unbroken stretches, from (start, end) pairs in order."""
    whole: list[tuple[float, float]] = []
    for start, end in spans:
        whole.append((whole.pop()[0] if whole and reaches(whole[-1][1], start) else start, end))
    return whole
