"""Copies of the photos with their hits drawn on."""

from pathlib import Path

from logoscope.core.detections import DEFAULT_MIN_SCORE, Result
from logoscope.media.crops import shrink
from logoscope.media.drawing import draw_detections, safe_name, write_picture
from logoscope.media.photos import Photo
from logoscope.search.folder import HITS

_LONG_SIDE = 1600
_DRAWN_FROM = DEFAULT_MIN_SCORE / 10  # A run that keeps everything would otherwise bury each photo in boxes.


def hit_picture_path(folder: Path, source: str) -> Path:
    return folder / HITS / f"{safe_name(source)}.jpg"


def update_hit_picture(folder: Path, result: Result, photo: Photo) -> None:
    """Draw the photo's hits; or, if it has none, remove the picture of an earlier version of it."""
    path = hit_picture_path(folder, result.source)
    drawn = [found for found in result.detections if found.score >= _DRAWN_FROM]
    if not drawn:
        path.unlink(missing_ok=True)
        return
    pixels = shrink(photo.pixels, _LONG_SIDE)
    write_picture(path, draw_detections(pixels, drawn, pixels.shape[1] / photo.width), quality=85)
