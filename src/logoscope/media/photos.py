"""Reading photos."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from logoscope.core.arrays import Boxes, Pixels
from logoscope.media.colour import shown_pixels
from logoscope.media.decoding import decode_picture, shown_size

_BACKDROPS = (255, 0, 128)  # in order of preference


@dataclass(frozen=True)
class Photo:
    """A picture as a viewer shows it. `pixels` (RGB) may be a reduced copy; `width` and `height` are the full size."""

    pixels: Pixels
    width: int
    height: int
    focus: Boxes | None = None  # A search may leave out all but these parts of `pixels`.


def _backdrop(rgba: Pixels) -> int:
    """The grey level that hides the least of a picture's outline."""
    step = max(1, max(rgba.shape) // 512)
    sample = rgba[::step, ::step]
    visible = sample[..., 3] > sample[..., 3].max() // 2
    outline = visible & (cv2.erode(visible.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)
    colours = sample[outline if outline.any() else visible][:, :3].astype(np.int16)
    hidden = [(np.abs(colours - level).max(axis=1) < 48).sum() for level in _BACKDROPS]
    return next(
        level for level, count in zip(_BACKDROPS, hidden, strict=True) if count <= min(hidden) + len(colours) / 8
    )


def flatten(pixels: Pixels) -> Pixels:
    """RGB from grey, RGB or RGBA. Transparency is filled with white or, where that hides things, black or grey."""
    if pixels.ndim == 2:
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)
    if pixels.shape[2] == 3:
        return pixels
    clear = 255 - pixels[..., 3]
    if not clear.any():
        return cv2.cvtColor(pixels, cv2.COLOR_RGBA2RGB)
    behind = cv2.convertScaleAbs(clear, alpha=_backdrop(pixels) / 255)
    front = cv2.cvtColor(cv2.cvtColor(pixels, cv2.COLOR_RGBA2mRGBA), cv2.COLOR_RGBA2RGB)
    return cv2.add(front, cv2.cvtColor(behind, cv2.COLOR_GRAY2RGB), dst=front)


def shown_photo(image: Image.Image, long_side: int | None = None) -> Photo:
    """The picture, frame or page that an opened file stands at."""
    width, height = shown_size(image)
    if long_side:  # A long picture is searched in tiles, and each of them needs that size.
        long_side = round(long_side * max(1, max(width, height) / min(width, height) / 2))
    return Photo(flatten(shown_pixels(image, long_side)), width, height)


def read_photo(source: Path | bytes, long_side: int | None = None) -> Photo:
    """Decode a photo. With `long_side`, it may come back reduced, but never to a longer side below that.

    Of an animation or a file of several pages, this is the first picture. Raises `UnreadableFileError`.
    """
    return decode_picture(source, lambda image: shown_photo(image, long_side))


def photo_size(source: Path | bytes) -> tuple[int, int]:
    """Width and height as a viewer shows them, from the header alone."""
    return decode_picture(source, shown_size)
