"""A scene under construction: logos, distractors and occluders are added, then it is photographed."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Lines, Pixels
from logoscope.core.boxes import as_boxes, intersection, mask_box
from logoscope.core.lines import as_lines, moved
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis.chance import Rng, colour, pick
from logoscope.synthesis.finish import apply_logo
from logoscope.synthesis.grounds import calm
from logoscope.synthesis.paint import blur, over, spread, to_pixels
from logoscope.synthesis.warp import Pose, Warped, warp

_BUSY = 22  # The spread of grey levels above which a patch is no single surface.
_CALMING = 0.85  # The chance that such a patch is evened out before it gets a logo.
_FAINT = 10  # The difference in levels under which a logo is lost in its ground.
_COVERED = 0.2  # The alpha above which a pixel belongs to a logo.


@dataclass(frozen=True)
class Placed:
    """A logo in a scene. Boxes are tight on what is visible."""

    box: Boxes  # (4,)
    mask: Pixels  # visible pixels within `box`, as booleans
    parts: Boxes  # the boxes of the mark's parts, if it has any
    lines: Lines = field(default_factory=lambda: as_lines([]))  # the mark's known lettering

    def first_part(self) -> "Placed":
        left, top, right, bottom = (self.parts[0] - np.tile(self.box[:2], 2)).astype(int)
        return Placed(self.parts[0], self.mask[top:bottom, left:right], as_boxes([]))


def _busyness(patch: Floats) -> float:
    return sum(cv2.meanStdDev(patch[::3, ::3])[1].ravel().tolist()) / 3


def _occlude(made: Floats, behind: Floats, rng: Rng) -> tuple[Floats, Floats]:
    """Put a strap, a lace or the edge of something in front of the logo. Also returns what is covered."""
    height, width = made.shape[:2]
    cover = np.zeros((height, width), np.float32)
    if rng.random() < 0.5:
        ends = (int(rng.integers(width)), 0), (int(rng.integers(width)), height)
        cv2.line(cover, *ends, (1,), max(1, int(width * rng.uniform(0.02, 0.1))))
    else:
        centre = pick(rng, (0, width)), int(rng.integers(height))
        cv2.ellipse(cover, centre, (int(width * rng.uniform(0.15, 0.3)), height), rng.normal(0, 15), 0, 360, (1,), -1)
    cover = blur(cover, 0.6)
    return over(made, behind if rng.random() < 0.5 else colour(rng), cover), cover


def _shows_whole(visible: Pixels, contrast: Floats) -> bool:
    """Whether a logo stands out from its ground up to every side of its box."""
    whole, clear = (cv2.boundingRect(mask.view(np.uint8))[2:] for mask in (visible, visible & (contrast > _FAINT)))
    return math.prod(clear) >= 0.9 * math.prod(whole)


def make_on(
    ground: Floats,
    warped: Warped,
    rng: Rng,
    board: float,
    own_colours: float,
    strict: bool = False,
    calming: float = _CALMING,
) -> tuple[Floats, Pixels]:
    """`ground`, a patch of the warped mark's size, with the logo on it; and which pixels show the logo.

    With `strict`, none do where an end of the logo is lost, such as a black name beside a red symbol on black cloth.
    """
    if not board and _busyness(ground) > _BUSY and rng.random() < calming:
        ground = calm(rng, ground)
    made, contrast = apply_logo(ground, warped, rng, board, own_colours)
    visible = warped.alpha > _COVERED
    if rng.random() < 0.1:
        made, cover = _occlude(made, ground, rng)
        visible &= cover < 0.5
    if strict and not _shows_whole(visible, contrast):
        visible[:] = False
    return made, visible


def draw_board(rng: Rng) -> float:
    """The margin of the board that a logo gets; mostly none."""
    return rng.uniform(0.12, 0.6) if rng.random() < 0.15 else 0.0


class Scene:
    """Wraps an RGB ground, which it draws on: floats, or bytes, which are quicker for a large scene.

    Nothing is drawn over the box of an earlier logo, or one `taken`.
    A `strict` scene refuses a logo that would not stand out from its ground as a whole.
    """

    def __init__(
        self, ground: Floats, rng: Rng, taken: Boxes | None = None, strict: bool = False, calming: float = _CALMING
    ) -> None:
        self.picture = ground
        self.rng = rng
        self._strict, self._calming = strict, calming
        self._taken = as_boxes([]) if taken is None else taken

    def _patch(self, window: tuple[slice, slice]) -> Floats:
        return np.asarray(self.picture[window], np.float32)

    def _put(self, window: tuple[slice, slice], patch: Floats) -> None:
        self.picture[window] = to_pixels(patch) if self.picture.dtype == np.uint8 else patch

    def _find_room(self, height: int, width: int, tries: int = 12) -> tuple[slice, slice] | None:
        """The calmest of a few free places for a patch."""
        room = self.picture.shape[1] - width + 1, self.picture.shape[0] - height + 1
        if min(room) < 1:
            return None
        corners = self.rng.integers(room, size=(tries, 2))
        if len(self._taken):
            places = np.concatenate([corners, corners + np.array([width, height])], axis=1)
            corners = corners[~intersection(places, self._taken).any(axis=1)]
        windows = [np.s_[top : top + height, left : left + width] for left, top in corners[:3].tolist()]
        return min(windows, key=lambda window: _busyness(self.picture[window]), default=None)

    def add(self, mark: Mark, long_side: float, pose: Pose | None = None, own_colours: float = 0.45) -> Placed | None:
        """Make `mark` somewhere free in the scene. Returns None, and draws nothing, where it finds no room."""
        board = draw_board(self.rng)
        warped = warp(mark, long_side, pose or Pose.random(self.rng), self.rng, board)
        window = self._find_room(*warped.alpha.shape)
        if window is None:
            return None
        made, visible = make_on(self._patch(window), warped, self.rng, board, own_colours, self._strict, self._calming)
        return self._place(mark, warped, window, made, visible)

    def paste(self, mark: Mark, warped: Warped, suits: Callable[[Floats], bool]) -> Placed | None:
        """Lay a posed mark flat on a random free place, if the ground there `suits` it."""
        window = self._find_room(warped.alpha.shape[0], warped.alpha.shape[1], tries=1)
        if window is None or not suits(self.picture[window]):
            return None
        made = self._patch(window) * spread(1 - warped.alpha) + warped.colour
        return self._place(mark, warped, window, made, warped.alpha > _COVERED)

    def _place(
        self, mark: Mark, warped: Warped, window: tuple[slice, slice], made: Floats, visible: Pixels
    ) -> Placed | None:
        box = mask_box(visible)
        if box is None:
            return None
        self._put(window, made)
        offset = as_boxes([window[1].start, window[0].start] * 2)
        in_scene = offset + box
        self._taken = np.concatenate([self._taken, in_scene])
        parts = [
            mask_box(visible & (warped.u >= left) & (warped.u <= right) & (warped.v >= top) & (warped.v <= bottom))
            for left, top, right, bottom in mark.parts
        ]
        return Placed(
            box=in_scene[0],
            mask=visible[box[1] : box[3], box[0] : box[2]],
            parts=as_boxes([part for part in parts if part]) + offset,
            lines=moved(warped.lines(mark.lettering), shift=offset[0, :2]) if len(mark.lettering) else as_lines([]),
        )

    def add_decoy(self, long_side: float) -> None:
        """Even out a patch as for a logo, but leave it empty, so that the preparation is no clue."""
        window = self._find_room(max(4, int(long_side * self.rng.uniform(0.3, 1))), max(4, int(long_side)))
        if window is not None:
            self._put(window, calm(self.rng, self._patch(window)))
