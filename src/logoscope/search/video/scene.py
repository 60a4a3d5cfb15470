"""Small copies of some sampled frames of one shot, and where what one of them shows is in another."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.boxes import area, clip

PREVIEW_SIDE = 640

_MARGIN = 2  # pixels around a box that are compared with it
_LARGE = 14  # pixels; what moves leaves its surroundings, and from this size it is known without them
_NEAR = 5  # pixels from where it is expected
_FAR = 0.2  # of the picture's longer side: how far a thing may go by itself between two samples
_LIKE, _LIKE_FAR = 0.8, 0.88  # correlations; the more places are tried, the better one fits by chance
_OTHER_COLOUR = 40  # levels by which a channel's mean may differ
_LEAST_POINTS = 12
_MAX_ZOOM = 2.0


class Preview(NamedTuple):
    """A frame of at most `PREVIEW_SIDE` pixels, softened so that half a pixel's motion changes little."""

    pixels: Pixels
    grey: Pixels

    @classmethod
    def of(cls, small: Pixels) -> "Preview":
        pixels = cv2.GaussianBlur(small, (3, 3), 0)
        return cls(pixels, cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY))


def _camera_step(before: Pixels, after: Pixels, shift: Floats) -> Floats:
    """The homography of a camera that pans and zooms. `shift` is its rough pan, and stands where no corners agree."""
    rough = np.array([[1, 0, shift[0]], [0, 1, shift[1]], [0, 0, 1]], float)
    corners = cv2.goodFeaturesToTrack(cv2.pyrDown(before), 120, 0.01, 10)
    if corners is None or len(corners) < _LEAST_POINTS:
        return rough
    corners = 2 * corners
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        before,
        after,
        corners,
        corners + shift.astype(np.float32),
        winSize=(15, 15),
        criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 0.03),
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    if found.sum() < _LEAST_POINTS:
        return rough
    step, agree = cv2.findHomography(corners[found == 1], moved[found == 1], cv2.RANSAC, 1.0, maxIters=300)
    if step is None or agree.sum() < _LEAST_POINTS or not 1 / _MAX_ZOOM < np.linalg.det(step) < _MAX_ZOOM:
        return rough
    return step


def _peak(scores: Floats) -> tuple[float, Floats]:
    """The best score, and its column and row to a fraction of a pixel."""
    _, best, _, (x, y) = cv2.minMaxLoc(scores)
    place = np.array([x, y], float)
    for axis, (line, at) in enumerate(((scores[y], x), (scores[:, x], y))):
        if best < 0.995 and 0 < at < len(line) - 1 and (bend := 2 * best - line[at - 1] - line[at + 1]) > 0:
            place[axis] += (line[at + 1] - line[at - 1]) / (2 * bend)
    return best, place


class Scene:
    """Frames are known by their place in `previews`, and boxes are in a preview's pixels.

    `shifts` has, for each frame after the first, what `camera_shift` gives.
    """

    def __init__(self, previews: Sequence[Preview], shifts: Sequence[Floats]) -> None:
        self.previews, self.frames = previews, range(len(previews))
        self.size = previews[0].grey.shape[::-1]
        self._poses = [np.eye(3)]
        for before, after, shift in zip(previews, previews[1:], shifts, strict=False):
            self._poses.append(_camera_step(before.grey, after.grey, shift * self.size) @ self._poses[-1])

    def camera(self, source: int, target: int) -> Floats:
        """The homography from one frame to another, for what stands still in the scene."""
        return self._poses[target] @ np.linalg.inv(self._poses[source])

    def expected(self, box: Floats, source: int, target: int) -> Floats:
        """Where the camera's motion takes a box. It keeps its shape."""
        corners = box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 1, 2)
        moved = cv2.perspectiveTransform(corners, self.camera(source, target))[:, 0]
        zoom = math.dist(moved[0], moved[2]) / max(math.dist(box[:2], box[2:]), 1e-6)
        half = (box[2:] - box[:2]) / 2 * np.clip(zoom, 1 / _MAX_ZOOM, _MAX_ZOOM)
        return np.concatenate([moved.mean(axis=0) - half, moved.mean(axis=0) + half])

    def holds(self, box: Floats) -> bool:
        return bool((box[:2] > -_MARGIN).all() and (box[2:] < np.add(self.size, _MARGIN)).all())

    def shows_half(self, box: Floats) -> bool:
        return bool(2 * area(clip(box[None], *self.size))[0] > area(box[None])[0])

    def follow(self, box: Floats, source: int, targets: range) -> dict[int, Floats]:
        """The box in each frame that still shows what it holds: a board, an overlay, or a thing that moves by itself.

        `targets` lead away from `source`.
        """
        path: dict[int, Floats] = {}
        last = source
        for target in targets:
            before = path.get(last, box)
            expected = self.expected(before, last, target)
            found = self._match(box, source, expected, target, _NEAR, _LIKE)
            if found is None:
                found = self._match(box, source, before, target, _NEAR, _LIKE)
            if found is None and self.holds(expected):
                found = self.elsewhere(box, source, target, expected)
            if found is not None:
                path[target], last = found, target
        return path

    def elsewhere(self, box: Floats, source: int, target: int, around: Floats) -> Floats | None:
        """Where in `target` the box's content went by itself, if not too far from the box `around`."""
        reach = round(_FAR * max(self.size) * min(abs(target - source), 2))
        return self._match(box, source, around, target, reach, _LIKE_FAR)

    def _match(self, box: Floats, source: int, guess: Floats, target: int, reach: int, least: float) -> Floats | None:
        margin = -1 if reach > _NEAR and (box[2:] - box[:2]).min() >= _LARGE else _MARGIN
        first = np.maximum(np.floor(box[:2]).astype(int) - margin, 0)
        end = np.clip(np.ceil(box[2:]).astype(int) + margin, 0, self.size)
        own = np.s_[first[1] : end[1], first[0] : end[0]]
        template = self.previews[source].grey[own]
        if not template.size or np.ptp(template) < 4:  # A flat patch is like every other.
            return None
        zoom = max((guess[2:] - guess[:2]).sum(), 1e-6) / max((box[2:] - box[:2]).sum(), 1e-6)
        corner = guess[:2] + (first - box[:2]) * zoom

        def seen(pixels: Pixels, start: Floats, size: Floats) -> Pixels:
            """A part of the target, at the template's scale."""
            into = np.column_stack([zoom * np.eye(2), start + (zoom - 1) / 2])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            return cv2.warpAffine(pixels, into, size.tolist(), flags=flags, borderMode=cv2.BORDER_REPLICATE)

        back = np.clip(np.ceil(corner / zoom) + _NEAR, 0, reach).astype(int)
        ahead = np.clip(np.ceil((self.size - corner) / zoom) - (end - first) + _NEAR, 0, reach).astype(int)
        window = seen(self.previews[target].grey, corner - back * zoom, end - first + back + ahead)
        score, place = _peak(cv2.matchTemplate(window, template, cv2.TM_CCOEFF_NORMED))
        offset = (place - back) * zoom
        found = guess + np.tile(offset, 2)
        if score < least or np.abs(place - back).max() >= reach or not self.holds(found):  # The peak may lie beyond.
            return None
        colour = cv2.mean(seen(self.previews[target].pixels, corner + offset, end - first))
        is_same = np.abs(np.subtract(colour, cv2.mean(self.previews[source].pixels[own]))).max() < _OTHER_COLOUR
        return found if is_same else None
