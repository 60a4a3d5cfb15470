"""The picture that a result was found in, and cuts from it."""

import hashlib
import math
from collections.abc import Iterator, Sequence

from logoscope.core.arrays import Pixels
from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.media.decoding import open_file
from logoscope.media.photos import Photo, read_photo
from logoscope.media.video.seeking import frame_at
from logoscope.review.decisions import Decision, Decisions
from logoscope.search.folder import Run


def reviewed_pictures(decisions: Decisions) -> Iterator[tuple[Result, list[Decision]]]:
    """Each photo or frame with the decisions made on it. Raises for a photo that has changed since the search."""
    seen = {(decision.source, decision.time) for decision in decisions}
    for result in decisions.run.results():
        if (result.source, result.time) in seen:
            held = (decisions.on(result, found) for found in result.at_least(0))
            if made := [decision for decision in held if decision and decision.time == result.time]:
                _refuse_changed(decisions.run, result)
                yield result, made


def _refuse_changed(run: Run, result: Result) -> None:
    if result.sha256:
        with open_file(path := run.locate(result.source)) as file:
            if hashlib.sha256(file.read()).hexdigest() != result.sha256:
                raise UnreadableFileError(path, "it has changed since the search, so its boxes no longer fit it")


def searched_picture(run: Run, source: str, time: float | None, long_side: int | None = None) -> Photo:
    """A photo, or a video's frame at `time`. With `long_side` it may come back reduced."""
    path = run.locate(source)
    return read_photo(path, long_side) if time is None else frame_at(path, time).photo(long_side)


def cut_box(photo: Photo, box: Sequence[float]) -> Pixels:
    """The content of a box, given in the photo's full-size pixels, in its own proportions."""
    scale = photo.pixels.shape[1] / photo.width
    left, top, right, bottom = (max(edge * scale, 0) for edge in box)
    pixels = photo.pixels[int(top) : math.ceil(bottom), int(left) : math.ceil(right)]
    if not pixels.size:
        raise LogoscopeError(f"the box {list(box)} holds nothing of a picture of {photo.width} × {photo.height}")
    return pixels.copy()
