"""The ways in which one logo file may appear in a photo: other colours, turned and mirrored."""

import math
from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area, as_boxes, mask_box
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
VIEWS = len(POSES) + 1  # The last is the main part alone, upright.
_MAIN_PART = 0.52  # The share of a mark that a part must take up to stand for it.
_NAME_HEIGHT = 0.65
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


def _artwork_views(mark: Mark, poses: Sequence[tuple[int, bool]], embedder: Embedder) -> Iterator[list[Pixels]]:
    """In each pose: its own colours on a ground that shows them, light on dark, and dark on light."""
    rgba, ink = fit(mark.premultiplied, _SIDE), fit(mark.ink, _SIDE)
    alpha = np.ascontiguousarray(rgba[..., 3])
    light = mean_colour(rgba, alpha >= alpha.max() // 2) @ LUMA > 170
    # Turning fills the corners with zeros, so artwork for a white ground is turned in negative.
    own = rgba[..., :3] if light else (alpha[..., None].astype(np.int16) - rgba[..., :3]).clip(0).astype(np.uint8)
    layers = np.dstack([own, ink])
    for pose in poses:
        posed = _posed(layers, *pose, cv2.BORDER_CONSTANT)
        box = _box(_posed(alpha, *pose, cv2.BORDER_CONSTANT), _MARGIN)
        (coloured,) = embedder.cut(posed[..., :3], box)
        (plain,) = embedder.cut(cv2.cvtColor(posed[..., 3], cv2.COLOR_GRAY2RGB), box)
        yield [coloured if light else 255 - coloured, plain, 255 - plain]


def _photo_views(rgb: Pixels, embedder: Embedder) -> Iterator[list[Pixels]]:
    """In each pose: as it is, and in negative. The logo's outline is unknown, so a rounded box stands in for it."""
    rgb = fit(rgb, _SIDE)
    down, across = (np.linspace(-1, 1, side + 2)[1:-1] for side in rgb.shape[:2])
    outline = (np.abs(down[:, None]) ** 2.5 + np.abs(across) ** 2.5 <= 1.05).astype(np.uint8) * 255
    for pose in POSES:
        box = _box(_posed(outline, *pose, cv2.BORDER_CONSTANT), 0)
        (crop,) = embedder.cut(_posed(rgb, *pose, cv2.BORDER_REPLICATE), box)
        yield [crop, 255 - crop]


def _main_part(mark: Mark) -> Mark:
    """The name beside or under a symbol, or above a slogan; all of the mark where it has no such part."""
    solid = mark.rgba[..., 3] > 64
    heights, (rows, columns) = solid.sum(axis=0), solid.shape
    for flip in (slice(None), slice(None, None, -1)):  # A symbol at either end that is much taller than the name.
        gap = next((at for at in np.flatnonzero(heights[flip] == 0) if at >= rows // 2), 0)
        name = mask_box(solid[:, flip][:, gap:])
        if name and name[3] - name[1] < _NAME_HEIGHT * rows and name[2] - name[0] > _MAIN_PART * columns:
            return Mark.from_rgba(mark.rgba[:, flip][:, gap:][:, flip])
    shares = area(mark.parts)
    if not len(shares) or shares.max() < _MAIN_PART:
        return mark
    return mark.piece(mark.parts[shares.argmax()])


def embed_reference(rgba: Pixels, embedder: Embedder) -> Floats:
    """A unit vector for each of the `VIEWS`, from artwork or a crop of a photo."""
    artwork = cut_out(rgba)
    if artwork is None:
        rgb = np.ascontiguousarray(rgba[..., :3])
        crops = list(_photo_views(rgb, embedder))
        crops.append(crops[0])
    else:
        mark = Mark.from_rgba(artwork)
        crops = [*_artwork_views(mark, POSES, embedder), *_artwork_views(_main_part(mark), POSES[:1], embedder)]
    embeddings, _ = embedder.embed(np.concatenate(crops))
    means = embeddings.reshape(VIEWS, -1, embeddings.shape[1]).mean(axis=1)
    return (means / np.linalg.norm(means, axis=1, keepdims=True)).astype(np.float16)
