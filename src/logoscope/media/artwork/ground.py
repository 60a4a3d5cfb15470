"""Telling the ground from the logo: transparency, a plain colour, a page or a checkerboard, but not its plate."""

import cv2
import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.core.boxes import mask_box
from logoscope.media.artwork.checkerboard import without_checkerboard
from logoscope.media.artwork.matting import NOISE, distance, lift, plain_ground

_FAINT = 8  # alpha that nobody sees
_PAPER = 235  # the darkest level of a page's white


def is_transparent(rgba: Pixels) -> bool:
    """Whether transparency shapes the artwork, if only by rounding its corners, and is no few stray pixels."""
    alpha = rgba[..., 3]
    rows, columns = alpha.shape
    corners, sides = (
        alpha[[0, 0, -1, -1], [0, -1, 0, -1]],
        alpha[[0, -1, rows // 2, rows // 2], [columns // 2] * 2 + [0, -1]],
    )
    is_rounded = np.count_nonzero(corners < 192) >= 2 and sides.min() >= 192
    return bool(is_rounded or corners.max() < 128 or np.count_nonzero(alpha < 128) > 0.002 * alpha.size)


def _rgb(rgba: Pixels) -> Pixels:
    return cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB) if rgba.shape[2] == 4 else np.ascontiguousarray(rgba)


def _ground_colour(rgb: Pixels) -> Pixels | None:
    """A page has its logo in the middle. A coloured square with a mark to one side is the logo's own plate."""
    ground, (rows, columns) = plain_ground(rgb), rgb.shape[:2]
    if ground is None or np.ptp(ground) < 64 or not 0.9 < rows / columns < 1.1:
        return ground
    box = mask_box(distance(rgb, ground) > 2 * NOISE)
    if box and max(abs((box[0] + box[2]) / columns - 1), abs((box[1] + box[3]) / rows - 1)) > 0.4:
        return None
    return ground


def _page(rgba: Pixels, most_filled: float = 1) -> Pixels | None:
    """Where all that shows is a white page, or any page that just misses the edges: that page, spread to the edges."""
    rows, columns = rgba.shape[:2]
    left, top, right, bottom = mask_box(rgba[..., 3] > 255 - _FAINT) or (0, 0, 0, 0)
    page, around = rgba[top:bottom, left:right], rgba[..., 3] > _FAINT
    around[max(top - 2, 0) : bottom + 2, max(left - 2, 0) : right + 2] = False
    if min(page.shape[:2]) < 8 or page[..., 3].min() < 192 or around.mean() > 0.002:
        return None
    inner = _rgb(page[1:-1, 1:-1])
    ground = plain_ground(inner)
    fills_frame = max(left, top, columns - right, rows - bottom) <= min(rows, columns) // 500
    if ground is None or not (fills_frame or ground.min() >= _PAPER):
        return None
    box = mask_box(distance(inner, ground) > NOISE)
    if box is None or (box[2] - box[0]) * (box[3] - box[1]) > most_filled * inner[..., 0].size:
        return None
    spread = np.full_like(rgba, (*ground, 255))
    spread[top + 1 : bottom - 1, left + 1 : right - 1, :3] = inner
    return spread


def plainly_grounded(rgba: Pixels) -> Pixels:
    """The same artwork with its page spread to the edges, or its checkerboard made transparent."""
    if rgba[..., 3].min() < 255 and (page := _page(rgba)) is not None:
        rgba = page
    logo = None if is_transparent(rgba) else without_checkerboard(_rgb(rgba))
    return rgba if logo is None else logo


def content(rgba: Pixels) -> Pixels:
    """A mask of what is neither transparent nor plain ground."""
    if is_transparent(rgba):
        return rgba[..., 3] > _FAINT
    ground = _ground_colour(rgb := _rgb(rgba))
    return np.ones(rgb.shape[:2], bool) if ground is None else distance(rgb, ground) > NOISE


def cut_out(rgba: Pixels) -> Pixels | None:
    """The logo alone, on transparency and at the same size; None where it has no plain ground, as in a photo.

    Artwork that is transparent already comes back as it is. Ground that the logo encloses is removed too.
    """
    rgba = plainly_grounded(rgba if rgba.shape[2] == 4 else cv2.cvtColor(rgba, cv2.COLOR_RGB2RGBA))
    if is_transparent(rgba):
        return rgba
    ground = _ground_colour(rgb := _rgb(rgba))
    if ground is None:
        return None
    logo = lift(rgb, ground)
    if np.ptp(ground) <= NOISE and (page := _page(logo, most_filled=0.4)) is not None:  # as a viewer shows it, on grey
        logo = lift(_rgb(page), page[0, 0, :3])
    return logo if logo[..., 3].any() and is_transparent(logo) else None
