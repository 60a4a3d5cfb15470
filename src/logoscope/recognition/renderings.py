"""The ways in which one logo file may appear in a photo: other colours, turned and mirrored."""

import math

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import as_boxes, mask_box
from logoscope.media.artwork import cut_out
from logoscope.media.crops import fit
from logoscope.recognition.embedder import Embedder
from logoscope.synthesis.chance import LUMA
from logoscope.synthesis.marks import Mark
from logoscope.synthesis.paint import mean_colour

RENDERINGS_VERSION = 1  # Raise it with any change here: saved galleries are then embedded again.
# Degrees anticlockwise, and whether mirrored: symbols on the left and right of a shoe or a car face opposite ways.
POSES = (
    *((angle, False) for angle in (0, -30, 30, -60, 60, -90, 90, 180)),
    *((angle, True) for angle in (0, -30, 30)),
)
_SIDE = 144
_MARGIN = 0.02


def _posed(pixels: Pixels, angle: int, mirrored: bool, border: int) -> Pixels:
    """On a square canvas that holds the picture at any angle."""
    height, width = pixels.shape[:2]
    side = math.ceil(math.hypot(width, height)) + 8
    turn = cv2.getRotationMatrix2D(((width - 1) / 2, (height - 1) / 2), angle, 1)
    turn[:, 2] += [(side - width) // 2, (side - height) // 2]
    return cv2.warpAffine(cv2.flip(pixels, 1) if mirrored else pixels, turn, (side, side), borderMode=border)


def _box(mask: Pixels, margin: float) -> Boxes:
    box = as_boxes(mask_box(mask > mask.max() // 4) or (0, 0, *mask.shape[::-1]))
    return box + np.sqrt((box[:, 2:] - box[:, :2]).prod()) * margin * np.array([-1, -1, 1, 1])


def _artwork_crops(mark: Mark, embedder: Embedder) -> Pixels:
    """(poses, 3, ...): its own colours on a ground that shows them, light on dark, and dark on light."""
    rgba, ink = fit(mark.premultiplied, _SIDE), fit(mark.ink, _SIDE)
    light = mean_colour(rgba, rgba[..., 3] >= rgba[..., 3].max() // 2) @ LUMA > 170
    clear = cv2.cvtColor(255 - rgba[..., 3], cv2.COLOR_GRAY2RGB)
    own = rgba[..., :3].astype(np.int16) + (0 if light else clear)
    layers = np.dstack([(own if light else 255 - own).clip(0, 255).astype(np.uint8), ink])  # Zero is the ground.
    crops = []
    for pose in POSES:
        posed = _posed(layers, *pose, cv2.BORDER_CONSTANT)
        box = _box(_posed(np.ascontiguousarray(rgba[..., 3]), *pose, cv2.BORDER_CONSTANT), _MARGIN)
        coloured = embedder.cut(posed[..., :3], box)[0]
        plain = embedder.cut(cv2.cvtColor(posed[..., 3], cv2.COLOR_GRAY2RGB), box)[0]
        crops.append([coloured if light else 255 - coloured, plain, 255 - plain])
    return np.array(crops)


def _photo_crops(rgb: Pixels, embedder: Embedder) -> Pixels:
    """(poses, 2, ...): as it is, and in negative. The logo's outline is unknown, so an ellipse stands in for it."""
    rgb = fit(rgb, _SIDE)
    down, across = (np.linspace(-1, 1, side) for side in rgb.shape[:2])
    outline = (np.abs(down[:, None]) ** 2.5 + np.abs(across) ** 2.5 <= 1.05).astype(np.uint8) * 255
    crops = []
    for pose in POSES:
        box = _box(_posed(outline, *pose, cv2.BORDER_CONSTANT), 0)
        (crop,) = embedder.cut(_posed(rgb, *pose, cv2.BORDER_REPLICATE), box)
        crops.append([crop, 255 - crop])
    return np.array(crops)


def embed_reference(rgba: Pixels, embedder: Embedder) -> Floats:
    """A unit vector for each of `POSES`, from artwork or a crop of a photo."""
    artwork = cut_out(rgba)
    if artwork is None:
        crops = _photo_crops(np.ascontiguousarray(rgba[..., :3]), embedder)
    else:
        crops = _artwork_crops(Mark.from_rgba(artwork), embedder)
    embeddings, _ = embedder.embed(crops.reshape(-1, *crops.shape[2:]))
    means = embeddings.reshape(*crops.shape[:2], -1).mean(axis=1)
    return means / np.linalg.norm(means, axis=1, keepdims=True)
