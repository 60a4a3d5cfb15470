"""Laying a flat mark on a turned, curved and creased surface."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Lines
from logoscope.core.lines import as_lines, normals, stretches
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis.chance import Rng, smooth_noise

_GRID = 20


@dataclass(frozen=True)
class Pose:
    """How a mark lies. The defaults leave it flat and upright."""

    turn: float = 0.0  # radians
    stretch: float = 1.0  # width over height, relative to the artwork's
    shear: float = 0.0
    tilt: tuple[float, float] = (0.0, 0.0)  # perspective along and across the mark
    roll: float = 0.0  # how far it wraps round a cylinder, 0 to 1
    arc: float = 0.0  # how far its middle sags, as a share of its width
    crease: float = 0.0  # how far folds displace it, as a share of its short side

    @classmethod
    def random(cls, rng: Rng, turned: float = 0.25) -> "Pose":
        """A pose as photos have them; a share `turned` is far from upright."""
        if rng.random() < 0.2:
            return cls(stretch=math.exp(rng.normal(0, 0.08)))
        curved = rng.random() < 0.35
        return cls(
            turn=rng.normal(0, 0.5 if rng.random() < turned else 0.1),
            stretch=math.exp(rng.normal(-0.05, 0.2)),
            shear=rng.normal(0, 0.13),
            tilt=(float(np.clip(rng.normal(0, 0.17), -0.4, 0.4)), float(np.clip(rng.normal(0, 0.08), -0.2, 0.2))),
            roll=rng.uniform(0.3, 0.95) if curved else 0.0,
            arc=rng.normal(0, 0.04) if curved else 0.0,
            crease=rng.uniform(0.01, 0.045) if rng.random() < 0.35 else 0.0,
        )


@dataclass(frozen=True)
class Warped:
    """A posed mark on a patch of its own, with room around it. All arrays share the patch's height and width."""

    colour: Floats  # premultiplied RGB, 0 to 255
    alpha: Floats  # 0 to 1
    ink: Floats  # alpha of the one-colour version
    u: Floats  # where each pixel lies on the flat mark: 0 at its left edge, 1 at its right
    v: Floats  # likewise from top to bottom
    folds: Floats | None  # the creases' slope, for shading
    flat_size: tuple[float, float]  # width and height in pixels before posing

    def lines(self, lettering: Boxes) -> Lines:
        """Where rows of text, given in fractions of the flat mark, lie on the patch. A curved one gets its chord."""
        width, height = self.flat_size
        found = []
        for left, top, right, bottom in lettering.tolist():
            off_centre = np.abs(self.v - (top + bottom) / 2) * height
            ends = [
                cv2.minMaxLoc(np.abs(self.u - left - (right - left) * share) * width + off_centre)[2]
                for share in (0.125, 0.875)
            ]
            line = stretches(as_lines([*ends[0], *ends[1], 0]) + 0.5, -1 / 6, 7 / 6)
            x, y = np.minimum(np.mean(ends, axis=0).astype(int), np.array(self.v.shape[::-1]) - 2)
            slope = np.array([self.v[y, x + 1], self.v[y + 1, x]]) - self.v[y, x]
            line[0, 4] = (bottom - top) / max(abs(float(normals(line)[0] @ slope)), 0.5 / height)
            found.append(line[0])
        return as_lines(found)


def warp(mark: Mark, long_side: float, pose: Pose, rng: Rng, margin: float = 0.0) -> Warped:
    """Pose `mark` with its longer side `long_side` pixels long, and `margin` times its short side to spare."""
    aspect = mark.aspect * pose.stretch
    width, height = max(2.0, long_side * min(1, aspect)), max(2.0, long_side * min(1, 1 / aspect))
    cos, sin = math.cos(pose.turn), math.sin(pose.turn)
    forward = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]) @ np.array(
        [[width, pose.shear * height, 0], [0, height, 0], [*pose.tilt, 1]]
    )
    spare = min(width, height) * (margin + 2 * pose.crease + 0.06) + 2
    reach = np.minimum([0.5 + spare / width, 0.5 + (spare + abs(pose.arc) * width) / height], 1.4)
    corners = np.array([[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]]) * [*reach, 1] @ forward.T
    corners = corners[:, :2] / corners[:, 2:]
    low = corners.min(axis=0)
    columns, rows = (int(side) + 1 for side in corners.max(axis=0) - low)

    # The mapping is smooth, so it is worked out on a coarse grid. The grid overhangs the patch by a cell on each side
    # because enlarging holds the outermost half cell constant.
    cell = max(1, math.ceil(max(columns, rows) / _GRID))
    x = low[0] + (np.arange(columns // cell + 3) - 0.5) * cell
    y = low[1] + (np.arange(rows // cell + 3)[:, None] - 0.5) * cell
    back = np.linalg.inv(forward)
    depth = np.maximum(back[2, 0] * x + back[2, 1] * y + back[2, 2], 0.05)
    u, v = (back[0, 0] * x + back[0, 1] * y) / depth, (back[1, 0] * x + back[1, 1] * y) / depth
    v = v - pose.arc * width / height * (1 - 4 * u**2)
    u = u * (1 + pose.roll * 0.35 * (np.minimum(4 * u**2, 1) - 1))
    folds = None
    if pose.crease:
        bumps = int(rng.integers(2, 6)), int(rng.integers(3, 9))
        folds = smooth_noise(rng, len(y), len(x), *bumps)
        shift = pose.crease * min(width, height)
        u, v = u + folds * shift / width, v + smooth_noise(rng, len(y), len(x), *bumps) * shift / height

    def enlarge(coarse: Floats) -> Floats:
        return cv2.resize(coarse.astype(np.float32), None, fx=cell, fy=cell)[cell : cell + rows, cell : cell + columns]

    u, v = enlarge(u + 0.5), enlarge(v + 0.5)
    size = math.ceil(width * 1.2), math.ceil(height * 1.2)
    map_x, map_y = u * size[0] - 0.5, v * size[1] - 0.5
    rgba, ink = (cv2.remap(layer, map_x, map_y, cv2.INTER_LINEAR) for layer in mark.layers(*size))
    return Warped(
        colour=cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB).astype(np.float32),
        alpha=rgba[..., 3] * np.float32(1 / 255),
        ink=ink * np.float32(1 / 255),
        u=u,
        v=v,
        folds=None if folds is None else enlarge(np.gradient(folds, axis=1)),
        flat_size=(width, height),
    )
