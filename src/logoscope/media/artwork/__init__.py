"""Reading logo files."""

from pathlib import Path

import cv2
import numpy as np
from PIL import Image

from logoscope.core.arrays import Pixels
from logoscope.core.boxes import mask_box
from logoscope.media.artwork import svg
from logoscope.media.artwork.matting import NOISE, distance, lift, plain_ground
from logoscope.media.colour import shown_pixels
from logoscope.media.decoding import open_file, open_picture, picture_format, unreadable

LONG_SIDE = 1024
_LARGEST_PAGE = 4096  # A page is decoded at about this size at most, however little of it the logo takes.
_FAINT = 8  # alpha that nobody sees


def is_transparent(rgba: Pixels) -> bool:
    """Whether transparency shapes the artwork, rather than being a few stray pixels."""
    return bool(np.count_nonzero(rgba[..., 3] < 128) > 0.002 * rgba[..., 3].size)


def _content(rgba: Pixels) -> Pixels:
    """A mask of what is neither transparent nor plain ground."""
    if is_transparent(rgba):
        return rgba[..., 3] > _FAINT
    rgb = cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB)
    ground = plain_ground(rgb)
    return np.ones(rgb.shape[:2], bool) if ground is None else distance(rgb, ground) > NOISE


def _trimmed(rgba: Pixels) -> Pixels | None:
    """Without its margins, but for a rim that still shows what the ground is. None where it is all margin."""
    box = mask_box(_content(rgba))
    if box is None:
        return None
    left, top, right, bottom = box
    rim = max(right - left, bottom - top) // 50 + 2
    return rgba[max(top - rim, 0) : bottom + rim, max(left - rim, 0) : right + rim]


def _read_svg(data: bytes) -> Pixels | None:
    document = svg.Svg(data)
    logo = _trimmed(document.draw(LONG_SIDE))
    if logo is None or max(logo.shape[:2]) >= LONG_SIDE // 2:
        return logo
    return _trimmed(document.draw(min(_LARGEST_PAGE, LONG_SIDE**2 // max(logo.shape[:2]))))


def _read_raster(source: Path | bytes) -> Pixels | None:
    with open_picture(source) as image:
        pixels = shown_pixels(image, _LARGEST_PAGE)
    rgba = pixels if pixels.shape[2] == 4 else cv2.cvtColor(pixels, cv2.COLOR_RGB2RGBA)
    logo = _trimmed(rgba)
    return logo if logo is None or max(rgba.shape[:2]) > LONG_SIDE else rgba


def read_artwork(source: Path | bytes) -> Pixels:
    """A logo file as RGBA with straight alpha. Raises `UnreadableFileError`, also where it shows nothing.

    An SVG, or a picture longer than `LONG_SIDE`, loses its margins and is then reduced to that size.
    """
    with open_file(source) as file:
        head = file.read(1024)
        is_svg = picture_format(head) is None and svg.looks_like_svg(head)
        data = head + file.read(svg.MAX_BYTES) if is_svg else b""
    try:
        rgba = _read_svg(data) if is_svg else _read_raster(source)
    except svg.SvgError as error:
        raise unreadable(source, str(error)) from error
    if rgba is None:
        raise unreadable(source, "the artwork is blank: it is wholly transparent or all one colour")
    image = Image.fromarray(rgba)
    image.thumbnail((LONG_SIDE, LONG_SIDE))  # Pillow weights colour by alpha, so hidden colours don't bleed in.
    return np.array(image)


def cut_out(rgba: Pixels) -> Pixels | None:
    """The logo alone, on transparency and at the same size; None where it has no plain ground, as in a photo.

    Artwork that is transparent already comes back as it is. Ground that the logo encloses is removed too.
    """
    if rgba.shape[2] == 4 and is_transparent(rgba):
        return rgba
    rgb = np.ascontiguousarray(rgba[..., :3])
    ground = plain_ground(rgb)
    if ground is None:
        return None
    logo = lift(rgb, ground)
    return logo if logo[..., 3].any() and is_transparent(logo) else None
