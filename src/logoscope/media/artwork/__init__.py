"""Reading logo files."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from logoscope.core.arrays import Pixels
from logoscope.core.boxes import mask_box
from logoscope.media.animation import frames, is_animation
from logoscope.media.artwork.ground import content, cut_out, is_transparent, plainly_grounded
from logoscope.media.artwork.isolation import MAX_BYTES, DrawingError
from logoscope.media.artwork.matting import NOISE
from logoscope.media.artwork.pdf import Pdf, looks_like_pdf
from logoscope.media.artwork.svg import Svg, looks_like_svg
from logoscope.media.colour import shown_pixels
from logoscope.media.crops import shrink
from logoscope.media.decoding import decode_picture, open_file, picture_format, unreadable

__all__ = ["LONG_SIDE", "cut_out", "is_transparent", "read_artwork"]

LONG_SIDE = 1024
_LARGEST_PAGE = 4096  # A page is decoded at about this size at most, however little of it the logo takes.
_MOST_ANIMATION_PIXELS = 2 * 10**9  # over all frames


def _trimmed(rgba: Pixels) -> Pixels | None:
    """Without its margins, but for a rim that still shows what the ground is. None where it is all margin."""
    box = mask_box(content(rgba))
    if box is None:
        return None
    left, top, right, bottom = box
    rim = max(right - left, bottom - top) // 50 + 2
    return rgba[max(top - rim, 0) : bottom + rim, max(left - rim, 0) : right + rim]


def _read_vector(document: Svg | Pdf) -> Pixels | None:
    logo = _trimmed(plainly_grounded(document.draw(LONG_SIDE)))
    if logo is None or max(logo.shape[:2]) >= LONG_SIDE // 2:
        return logo
    return _trimmed(plainly_grounded(document.draw(min(_LARGEST_PAGE, LONG_SIDE**2 // max(logo.shape[:2])))))


def _rgba(image: Image.Image) -> Pixels:
    pixels = shown_pixels(image, _LARGEST_PAGE)
    return pixels if pixels.shape[2] == 4 else cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)


def _longest_held(image: Image.Image) -> Pixels:
    """The frame that shows something for longest; of those that last alike, the one that shows most."""
    best, best_rank, since = None, (False, 0.0, 0.0), 0.0
    held: np.ndarray = np.zeros(())
    for number, (start, end) in enumerate(frames(image), 1):
        if number * image.width * image.height > _MOST_ANIMATION_PIXELS:
            raise DrawingError(f"the animation passes the limit of {_MOST_ANIMATION_PIXELS // 10**9} billion pixels")
        rgba = _rgba(image)
        small = shrink(cv2.cvtColor(rgba, cv2.COLOR_RGBA2mRGBA), 96).astype(np.int16)
        if held.shape != small.shape or np.abs(small - held).max() > NOISE:
            held, since = small, start
        ink = np.abs(small - small[0, 0])
        rank = bool(ink.max() > NOISE), round(end - since, 1), float(ink.sum())
        if rank >= best_rank:
            best, best_rank = rgba, rank
    return _rgba(image) if best is None else best


def _read_raster(source: Path | bytes) -> Pixels | None:
    rgba = decode_picture(source, lambda image: _longest_held(image) if is_animation(image) else _rgba(image))
    logo = _trimmed(rgba := plainly_grounded(rgba))
    return logo if logo is None or max(rgba.shape[:2]) > LONG_SIDE else rgba


def read_artwork(source: Path | bytes) -> Pixels:
    """A logo file as RGBA with straight alpha. Raises `UnreadableFileError`, also where it shows nothing.

    An SVG, a PDF, or a picture longer than `LONG_SIDE`, loses its margins and is then reduced to that size.
    """
    with open_file(source) as file:
        head = file.read(1024)
        kind = None if picture_format(head) else Svg if looks_like_svg(head) else Pdf if looks_like_pdf(head) else None
        data = head + file.read(MAX_BYTES) if kind else b""
    try:
        rgba = _read_vector(kind(data)) if kind else _read_raster(source)
    except DrawingError as error:
        raise unreadable(source, str(error)) from error
    if rgba is None:
        raise unreadable(source, "the artwork is blank: it is wholly transparent or all one colour")
    image = Image.fromarray(rgba)
    image.thumbnail((LONG_SIDE, LONG_SIDE))  # Pillow weights colour by alpha, so hidden colours don't bleed in.
    return np.array(image)
