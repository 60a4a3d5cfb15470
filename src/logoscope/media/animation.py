"""Going through the frames of an animation, or the pages of a TIFF file."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

from PIL import Image

from logoscope.core.errors import UnreadableFileError
from logoscope.media.decoding import open_picture

_ANIMATED = ("GIF", "PNG", "WEBP", "AVIF")  # An MPO's other pictures are previews, and a PSD's are layers.
_SUBFILE_TYPE, _PREVIEW_OR_MASK = 254, 0b101
_SHORTEST_DELAY, _BROWSERS_DELAY = 10, 100  # milliseconds; browsers slow down frames that are this short


def is_animation(image: Image.Image) -> bool:
    return image.format in _ANIMATED and getattr(image, "is_animated", False)


def _moved_to(image: Image.Image, index: int) -> bool:
    try:
        image.seek(index)
    except EOFError:
        return False
    return True


def frames(image: Image.Image) -> Iterator[tuple[float, float]]:
    """Moves `image` to each frame in turn, and gives the seconds at which it starts and ends."""
    start = 0.0
    for index in count(int(image.info.get("default_image", False))):  # A PNG may have a still for old viewers.
        if not _moved_to(image, index):
            return
        image.load()  # Some formats know the delay only then.
        delay = image.info.get("duration") or 0
        end = start + (delay if delay > _SHORTEST_DELAY else _BROWSERS_DELAY)
        yield start / 1000, end / 1000
        start = end


def pages(image: Any) -> Iterator[int]:
    """Moves `image` to each page in turn, and gives its number. Previews and masks are no pages."""
    yield (number := 1)
    for index in count(1):
        if image.format not in ("TIFF", "HEIF") or not _moved_to(image, index):
            return
        if image.format != "TIFF" or not image.tag_v2.get(_SUBFILE_TYPE, 0) & _PREVIEW_OR_MASK:
            yield (number := number + 1)


def has_several_pictures(path: Path) -> bool:
    try:
        with open_picture(path) as image:
            return is_animation(image) or 2 in pages(image)
    except UnreadableFileError:
        return False
