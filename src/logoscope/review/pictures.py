"""The picture that a result was found in, and cuts from it."""

import math
from collections.abc import Sequence

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError
from logoscope.media.photos import Photo, read_photo
from logoscope.media.video_seek import frame_at
from logoscope.search.folder import Run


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
