"""Telling a logo from the plain ground that it was saved on."""

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels

NOISE = 12  # levels by which a plain ground may vary in a JPEG


def distance(rgb: Pixels, colour: Pixels) -> Pixels:
    """Each pixel's largest difference from `colour` in any channel."""
    red, green, blue = cv2.split(cv2.absdiff(rgb, np.array([*colour, 0], np.float64).reshape(4, 1)))
    return cv2.max(cv2.max(red, green), blue)


def _border(rgb: Pixels) -> Pixels:
    return np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]]).astype(np.int16)


def _near(colours: Pixels, colour: Pixels) -> Pixels:
    return np.abs(colours - colour).max(axis=-1) <= NOISE


def _commonest(colours: Pixels) -> Pixels:
    cells = (colours >> 4) @ np.array([256, 16, 1])
    return np.median(colours[cells == np.bincount(cells).argmax()], axis=0).astype(np.int16)


def _is_flat_artwork(rgb: Pixels) -> bool:
    """Whether it is drawn in a few even colours, as no photo is."""
    step = max(1, max(rgb.shape) // 128)
    left = rgb[::step, ::step].reshape(-1, 3).astype(np.int16)
    count = len(left)
    for _ in range(4):
        left = left[np.abs(left - _commonest(left)).max(axis=1) > NOISE // 2]
        if len(left) < 0.3 * count:
            return True
    return False


def plain_ground(rgb: Pixels) -> Pixels | None:
    """The colour of the plain ground around a logo, or None where there is none."""
    border, corners = _border(rgb), rgb[[0, 0, -1, -1], [0, -1, 0, -1]].astype(np.int16)
    main = _commonest(border)
    if _near(border, main).mean() > 0.9 and _near(corners, main).sum() >= 3:
        return main
    if not _is_flat_artwork(rgb):
        return None

    # The logo reaches the border: a tight crop, or a badge that leaves only the corners. White is the likeliest paper.
    def likelihood(colour: Pixels) -> float:
        share = float(_near(border, colour).mean())
        return share + 0.1 * float(_near(corners, colour).sum()) + 0.5 * (colour.min() > 240 and share > 0.02)

    ground = max([main, _commonest(border[~_near(border, main)]), *corners], key=likelihood)
    return ground if likelihood(ground) > 0.7 else None


def _grown(levels: Pixels, side: int) -> Floats:
    return cv2.dilate(levels, np.ones((side, side), np.uint8)).astype(np.float32)


def lift(rgb: Pixels, ground: Pixels) -> Pixels:
    """RGBA of whatever differs from `ground`. Edge pixels are split into ink and ground, so that no halo is left."""
    apart = distance(rgb, ground)
    inked = apart > np.maximum(_grown(apart, 17) * 0.1, NOISE)  # JPEG rings for a block's width around strong edges.
    inside = cv2.erode(inked.view(np.uint8), np.ones((5, 5), np.uint8)).view(bool)
    cover = np.where(inside, np.float32(1), apart / np.maximum(_grown(apart, 5), 1))
    alpha = np.clip((cover - 0.12) / 0.78, 0, 1) * inked
    ink = ground + (rgb - ground) / np.maximum(cover, 0.1)[..., None]
    return np.dstack([ink, alpha * 255]).clip(0, 255).round().astype(np.uint8)
