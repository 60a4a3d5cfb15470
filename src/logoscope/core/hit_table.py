"""Results as a flat table, which is also `detections.csv`."""

from collections.abc import Iterator

from logoscope.core.detections import Result

COLUMNS = (
    *("source", "time", "brand", "score", "x0", "y0", "x1", "y1", "error"),
    *("width", "height", "duration", "track", "basis", "mention"),
)


def table_rows(result: Result) -> Iterator[tuple[object, ...]]:
    """A row for each hit, each mention and an error. A mention's `brand` is empty, so that no count takes it in."""
    if result.error is not None:
        yield result.source, result.time, *[None] * 6, result.error, *[None] * 6
    for group, is_logo in ((result.detections, True), (result.mentions, False)):
        for found in group:
            brand, mention = (found.brand, None) if is_logo else (None, found.brand)
            hit = result.source, result.time, brand, round(found.score, 4), *(round(edge, 1) for edge in found.box)
            yield *hit, None, result.width, result.height, result.duration, found.track, found.basis, mention
