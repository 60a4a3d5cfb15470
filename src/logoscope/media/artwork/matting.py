"""Telling a logo from the plain ground that it was saved on."""

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels

NOISE = 12  # levels by which a plain ground may vary in a JPEG
_WHITE = np.full(3, 250, np.int16)
_LUMA = np.array([0.299, 0.587, 0.114])
_BLOCK = np.ones((5, 5), np.uint8)


def distance(rgb: Pixels, colour: Pixels) -> Pixels:
    """Each pixel's largest difference from `colour` in any channel."""
    red, green, blue = cv2.split(cv2.absdiff(rgb, np.array([*colour, 0], np.float64).reshape(4, 1)))
    return cv2.max(cv2.max(red, green), blue)


def _near(colours: Pixels, colour: Pixels, levels: int = NOISE) -> Pixels:
    return np.abs(colours - colour).max(axis=-1) <= levels


def _commonest(colours: Pixels) -> Pixels:
    cells = (colours >> 4) @ np.array([256, 16, 1])
    return np.median(colours[cells == np.bincount(cells).argmax()], axis=0).astype(np.int16)


def _is_flat_artwork(rgb: Pixels) -> bool:
    """Whether it is mostly drawn in a few even colours, as photos are not."""
    step = max(1, max(rgb.shape) // 128)
    left = rgb[::step, ::step].reshape(-1, 3).astype(np.int16)
    count = len(left)
    for _ in range(3):
        left = left[~_near(left, _commonest(left), NOISE // 2)]
        if len(left) < 0.3 * count:
            return True
    return False


def _sides(rgb: Pixels) -> list[Pixels]:
    return [side.astype(np.int16) for side in (rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1])]


def _is_keyline(rgb: Pixels, colour: Pixels) -> bool:
    """Whether `colour` is only a thin frame, as around a screenshot, and so may well be the logo's ink too."""
    if min(rgb.shape[:2]) < 24 or _near(colour, _WHITE):
        return False
    return bool(_near(np.concatenate(_sides(rgb[4:-4, 4:-4])), colour).mean() < 0.1)


def _border_colour(rgb: Pixels) -> Pixels | None:
    sides = _sides(rgb)
    border, corners = np.concatenate(sides), rgb[[0, 0, -1, -1], [0, -1, 0, -1]].astype(np.int16)
    main = _commonest(border)
    if _near(border, main).mean() > 0.9 and _near(corners, main).sum() >= 3:
        return main

    if _near(border, main).mean() > 0.8 and _near(corners, _WHITE).all() and _is_flat_artwork(rgb):
        return _commonest(corners)  # A plate with small rounded corners.

    # The logo may reach the border: a tight crop, or a badge that leaves only the corners. White is the usual paper.
    white, white_sides = _near(border, _WHITE), sum(_near(side, _WHITE).mean() > 0.02 for side in sides)
    if white.mean() > 0.25 and white_sides == 4 and _near(rgb[::2, ::2], _WHITE).mean() > 0.25:
        return _commonest(border[white])
    if _near(border, main).mean() > 0.6 and _near(corners, main).all() and not white.any():
        return main
    if not _is_flat_artwork(rgb):
        return None

    def likelihood(colour: Pixels) -> float:
        share = float(_near(border, colour).mean())
        return share + 0.1 * float(_near(corners, colour).sum()) + 0.5 * bool(_near(colour, _WHITE) and share > 0.02)

    ground = max([main, *corners, *border[white][:1]], key=likelihood)
    return _commonest(border[_near(border, ground)]) if likelihood(ground) > 0.75 else None


def plain_ground(rgb: Pixels) -> Pixels | None:
    """The colour of the plain ground around a logo, or None where there is none."""
    colour = _border_colour(rgb)
    return None if colour is None or _is_keyline(rgb, colour) else colour


def _grown(levels: Pixels, side: int) -> Floats:
    return cv2.dilate(levels, np.ones((side, side), np.uint8)).astype(np.float32)


def lift(rgb: Pixels, ground: Pixels) -> Pixels:
    """RGBA of whatever differs from `ground`. Edges are soft, and carry none of the ground's colour."""
    # Lightness counts for half, because JPEG keeps it sharper and cleaner than colour.
    lighter = cv2.absdiff(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), np.full(rgb.shape[:2], ground @ _LUMA, np.uint8))
    apart = cv2.addWeighted(distance(rgb, ground), 0.5, lighter, 0.5, 0)
    # JPEG rings for a block's width around strong edges, so faint ink counts there only where it forms an area.
    strongest = _grown(apart, 17)
    faint = (apart > np.maximum(strongest * 0.1, NOISE)).view(np.uint8)
    inked = (apart > np.maximum(strongest * 0.25, NOISE)) | (cv2.morphologyEx(faint, cv2.MORPH_OPEN, _BLOCK) > 0)
    inside = cv2.erode(inked.view(np.uint8), np.ones((7, 7), np.uint8)).view(bool)
    cover = np.where(inside, np.float32(1), apart / np.maximum(_grown(apart, 7), 1))
    alpha = np.clip((cover - 0.12) / 0.78, 0, 1) * inked

    # A partly covered pixel takes the colour of the solid ink beside it.
    weight = (alpha**6 + 1e-6)[..., None]
    nearby = cv2.blur(rgb * weight, (5, 5)) / cv2.blur(weight, (5, 5))[..., None]
    ink = np.where(alpha[..., None] == 1, rgb, nearby)
    return np.dstack([ink, alpha * 255]).clip(0, 255).round().astype(np.uint8)
