"""Close views of one logo, as the finder's boxes cut them from photos."""

from collections.abc import Sequence

import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import as_boxes, mask_box
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import Rng, log_uniform
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.scene import draw_board, make_on
from logoscope.synthesis.warp import Pose, warp


def view(
    mark: Mark, photos: Sequence[Pixels], rng: Rng, margin: float = 0.08, own_colours: float = 0.5
) -> tuple[Pixels, Boxes]:
    """A small picture of `mark` on some surface, and the logo's box in it, of shape (1, 4)."""
    elongation = max(mark.aspect, 1 / mark.aspect)
    long_side = min(log_uniform(rng, 27, 84) * elongation**0.6, 170)
    board = draw_board(rng)
    warped = warp(mark, long_side, Pose.random(rng), rng, max(margin, board * 0.5))
    height, width = warped.alpha.shape
    made, visible = make_on(any_ground(rng, photos, height, width, 0.45), warped, rng, board, own_colours, calming=0.6)
    return photograph(made, rng), as_boxes(mask_box(visible) or (0, 0, width, height))


def misplaced(box: Boxes, rng: Rng) -> Boxes:
    """`box` with some edges well off, as where a detector misses a thin tail or takes in a neighbour."""
    errors = rng.normal(0, 0.16, 4).clip(-0.3, 0.35) * (rng.random(4) < 0.5)
    return box + (errors * [-1, -1, 1, 1] * np.tile(box[:, 2:] - box[:, :2], 2)).astype(np.float32)


def loosened(box: Boxes, rng: Rng, spread: float = 0.055) -> Boxes:
    """`box` with each edge moved a little, as a detector or a person cropping would place it."""
    size = np.tile(box[:, 2:] - box[:, :2], 2)
    size = np.sqrt(size * size.min())
    return box + (rng.normal(0.015, spread, 4).clip(-0.13, 0.2) * [-1, -1, 1, 1] * size).astype(np.float32)
