"""Whether the frames between two searched ones show anything that neither of those does."""

from collections.abc import Mapping, Sequence
from functools import reduce

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.search.video.scene import Scene

_NEW_LEVELS = 8  # by which a patch differs, on average
_PATCH = (7, 7)
_LEAST_AREA = 80  # pixels of a preview: about a logo of 20 x 20 in 1080p
_MUCH = 0.04  # of the picture
_STRAY = 0.04  # of a box that has not changed
_STEADIER = 8  # A thing stays if the next frame differs from it this many times less than the searched ones do.
_DETAIL, _STRONG_DETAIL = 6, 30  # levels between the two sides of a pixel, on average in a patch
_MOST_THINGS = 6  # that are looked for in other frames
_STILL = 0.25  # pixels that the camera may move a corner of the picture
_KERNEL = np.ones((3, 3), np.uint8)


def _area(mask: Pixels) -> int:
    return int(np.count_nonzero(mask))


def _patch_levels(levels: Pixels) -> Pixels:
    return cv2.blur(reduce(cv2.max, cv2.split(levels)), _PATCH)


def _window(box: Floats) -> tuple[slice, slice]:
    left, top, right, bottom = np.maximum(box, 0).astype(int)
    return slice(top, bottom + 1), slice(left, right + 1)


def _things(mask: Pixels) -> list[Floats]:
    """The boxes of a mask's larger pieces, the largest first."""
    if _area(mask) < _LEAST_AREA:
        return []
    pieces = cv2.connectedComponentsWithStats(mask.view(np.uint8))[2][1:].tolist()
    pieces.sort(key=lambda piece: -piece[cv2.CC_STAT_AREA])
    return [np.array([x, y, x + w, y + h], float) for x, y, w, h, area in pieces if area >= _LEAST_AREA]


class Novelty:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._ranges: dict[int, tuple[Pixels, Pixels]] = {}
        self._differences: dict[tuple[int, int], Pixels] = {}

    def frame_to_search(self, first: int, last: int, others: Mapping[int, Sequence[Floats]]) -> int | None:
        """A frame between the two that may show a logo of its own. `others` are searched frames, with their boxes.

        Players and crowds always change. So a new thing counts if it is more than goes on in the shot anyway, or if
        it is in two samples running, as a logo must be to count as a hit.
        """
        usual = _area((self._difference(last, first) > _NEW_LEVELS) & self._in_view(last, first))
        for at in sorted(range(first + 1, last), key=lambda at: abs(2 * at - first - last)):
            difference = cv2.min(self._difference(at, first), self._difference(at, last))
            rest = iter(others.items())
            while self._may_be_logo(difference, at, first, last, usual):
                if (other := next(rest, None)) is None:
                    return at
                difference = cv2.min(difference, self._difference_from_ground(at, *other))
        return None

    def new_things(self, at: int, first: int, last: int) -> list[Floats]:
        """The boxes of what a frame shows and neither of two others does."""
        return _things(cv2.min(self._difference(at, first), self._difference(at, last)) > _NEW_LEVELS)

    def _may_be_logo(self, difference: Pixels, at: int, first: int, last: int, usual: int) -> bool:
        new = difference > _NEW_LEVELS
        if not (things := _things(new)):
            return False
        if _area(new) > usual or (last - first > 2 and _area(new) > _MUCH * new.size):
            return True
        if at + 1 == last:
            return False
        stays = new & (self._difference(at, at + 1) < difference // _STEADIER)
        if _area(stays) >= _LEAST_AREA and _things(stays & self._has_detail(at, first, last)):
            return True
        return any(self._passes_through(thing, at, first, last) for thing in things[:_MOST_THINGS])

    def _difference_from_ground(self, at: int, other: int, boxes: Sequence[Floats]) -> Pixels:
        """From a frame less its logos, which are carried only to the frames next to it."""
        difference = self._difference(at, other).copy()
        for box in boxes:
            difference[_window(box)] = difference[_window(self._scene.expected(box, other, at))] = 255
        return difference

    def is_unchanged(self, box: Floats, at: int, other: int) -> bool:
        """Whether a box of one frame holds what another frame has in that place."""
        difference = self._difference(at, other)[_window(box)]
        return _area(difference > _NEW_LEVELS) < _STRAY * difference.size

    def _has_detail(self, at: int, first: int, last: int) -> Pixels:
        """Where one of the searched frames doesn't reach, all that a player hid in the other is new: it takes more."""
        low, high = self._ranges[at]
        is_in_both = self._in_view(at, first) & self._in_view(at, last)
        return _patch_levels(cv2.subtract(high, low)) > np.where(is_in_both, _DETAIL, _STRONG_DETAIL)

    def _passes_through(self, thing: Floats, at: int, first: int, last: int) -> bool:
        """Whether it moves on to the next frame, and is in neither of the searched ones."""

        def is_in(other: int) -> bool:
            return self._scene.elsewhere(thing, at, other, self._scene.expected(thing, at, other)) is not None

        return is_in(at + 1) and not is_in(first) and not is_in(last)

    def _in_view(self, at: int, other: int) -> Pixels:
        whole = np.ones(self._scene.size[::-1], np.uint8)
        return cv2.warpPerspective(whole, self._scene.camera(other, at), self._scene.size, flags=cv2.INTER_NEAREST) > 0

    def _difference(self, at: int, other: int) -> Pixels:
        """For each patch of a frame, by how much another frame differs: in the scene, or else as an overlay."""
        if (at, other) not in self._differences:
            scene, pixels = self._scene, self._scene.previews[other].pixels
            difference, whole = self._excess(at, pixels), np.array([0, 0, *scene.size], float)
            if np.abs(scene.expected(whole, other, at) - whole).max() > _STILL:
                moved = cv2.warpPerspective(
                    pixels, scene.camera(other, at), scene.size, borderMode=cv2.BORDER_REPLICATE
                )
                difference = cv2.min(difference, self._excess(at, moved))
            self._differences[at, other] = difference
        return self._differences[at, other]

    def _excess(self, at: int, pixels: Pixels) -> Pixels:
        """How far `pixels` lie outside the levels that a frame has within half a pixel."""
        if at not in self._ranges:
            own = self._scene.previews[at].pixels
            low, high = (cv2.addWeighted(own, 0.5, far(own, _KERNEL), 0.5, 0) for far in (cv2.erode, cv2.dilate))
            self._ranges[at] = low, high
        low, high = self._ranges[at]
        return _patch_levels(cv2.max(cv2.subtract(low, pixels), cv2.subtract(pixels, high)))
