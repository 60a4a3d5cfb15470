"""The ways in which a logo may appear in a photo: in other colours, turned and mirrored."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import as_boxes, mask_box, with_margin
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import fit
from logoscope.recognition.describe.finder import REFERENCE_MARGIN

_SIDE = 144


class Rendering(NamedTuple):
    """A logo in one pose. The first picture has its own colours, and the others are one-colour prints or negatives."""

    pictures: list[Pixels]
    box: Boxes


def _posed(pixels: Pixels, angle: int, mirrored: bool, border: int) -> Pixels:
    """On a square canvas that holds the picture at any angle."""
    height, width = pixels.shape[:2]
    side = math.ceil(math.hypot(width, height)) + 8
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), angle, 1)
    turn[:, 2] += [(side - width) // 2, (side - height) // 2]
    return cv2.warpAffine(cv2.flip(pixels, 1) if mirrored else pixels, turn, (side, side), borderMode=border)


def _box(mask: Pixels, margin: float) -> Boxes:
    return with_margin(as_boxes(mask_box(mask > mask.max() // 4) or (0, 0, *mask.shape[::-1])), margin)


def render_artwork(mark: Mark, poses: list[tuple[int, bool]]) -> list[Rendering]:
    """Its own colours on a ground that shows them, light on dark, and dark on light."""
    rgba, ink = fit(mark.premultiplied, _SIDE), fit(mark.ink, _SIDE)
    alpha = np.ascontiguousarray(rgba[..., 3])
    # Turning fills the corners with zeros, so artwork for a white ground is turned in negative.
    light = mark.is_light
    own = rgba[..., :3] if light else (alpha[..., None].astype(np.int16) - rgba[..., :3]).clip(0).astype(np.uint8)
    layers, renderings = np.dstack([own, ink]), []
    for pose in poses:
        posed = _posed(layers, *pose, cv2.BORDER_CONSTANT)
        coloured, plain = cv2.cvtColor(posed, cv2.COLOR_RGBA2RGB), cv2.cvtColor(posed[..., 3], cv2.COLOR_GRAY2RGB)
        box = _box(_posed(alpha, *pose, cv2.BORDER_CONSTANT), REFERENCE_MARGIN)
        renderings.append(Rendering([coloured if light else 255 - coloured, plain, 255 - plain], box))
    return renderings


def render_crop(rgb: Pixels, poses: list[tuple[int, bool]]) -> list[Rendering]:
    """As it is, and in negative. The logo's outline is unknown, so a rounded box stands in for it."""
    rgb = fit(rgb, _SIDE)
    down, across = (np.linspace(-1, 1, side + 2)[1:-1] for side in rgb.shape[:2])
    outline = (np.abs(down[:, None]) ** 2.5 + np.abs(across) ** 2.5 <= 1.05).astype(np.uint8) * 255
    posed = ((_posed(rgb, *pose, cv2.BORDER_REPLICATE), _posed(outline, *pose, cv2.BORDER_CONSTANT)) for pose in poses)
    return [Rendering([picture, 255 - picture], _box(mask, 0)) for picture, mask in posed]
