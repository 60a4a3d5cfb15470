"""The picture that a result was found in, and cuts from it."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from logoscope.core.arrays import Pixels
from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.photos import Photo
from logoscope.review.decision import Decision, content_of
from logoscope.review.decisions import Decisions
from logoscope.search.folder import Run
from logoscope.search.folder.identity import file_stamp, size_of
from logoscope.search.folder.reader import STAMP
from logoscope.search.photos import content_digest, picture_at


def reviewed_pictures(decisions: Decisions) -> Iterator[tuple[Result, list[Decision]]]:
    """Each photo or frame with the decisions made on it. Raises for a file that has changed since the search."""
    seen = {(decision.content, decision.time) for decision in decisions}
    checked, sizes_due = set(), set()
    for line in decisions.run.lines():
        result = line.result()
        if (key := (content_of(result), result.time)) in seen:
            seen.remove(key)  # Copies of a file count once.
            held = (decisions.on(result, found) for found in decisions.hits(result))
            if made := [decision for decision in held if decision and decision.time == result.time]:
                if result.sha256 is None:
                    sizes_due.add(result.source)
                elif result.source not in checked:
                    path = decisions.run.locate(result.source)
                    _refuse_changed(path, content_digest(path), result.sha256)
                    checked.add(result.source)
                yield result, made
        if result.source in sizes_due and (stamp := line.record.get(STAMP)):  # All that is known without a digest.
            path = decisions.run.locate(result.source)
            _refuse_changed(path, size_of(file_stamp(path) or stamp), size_of(stamp))


def _refuse_changed(path: Path, now: str, searched: str) -> None:
    if now != searched:
        raise UnreadableFileError(path, "it has changed since the search, so its boxes no longer fit it")


def searched_picture(run: Run, source: str, time: float | None, long_side: int | None = None) -> Photo:
    """A photo, or a video's frame at `time`. With `long_side` it may come back reduced."""
    return picture_at(run.locate(source), time, long_side)


def cut_box(photo: Photo, box: Sequence[float]) -> Pixels:
    """The content of a box, given in the photo's full-size pixels, in its own proportions."""
    scale = photo.pixels.shape[1] / photo.width
    left, top, right, bottom = (max(edge * scale, 0) for edge in box)
    pixels = photo.pixels[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
    if not pixels.size:
        raise LogoscopeError(f"the box {list(box)} holds nothing of a picture of {photo.width} × {photo.height}")
    return pixels.copy()
