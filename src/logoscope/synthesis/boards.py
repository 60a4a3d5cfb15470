"""Rows of touching advertising boards, as a camera at a match sees them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Lines, Pixels
from logoscope.core.boxes import as_boxes
from logoscope.core.lines import as_lines
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import resize
from logoscope.synthesis.chance import LUMA, Rng, colour, contrasting, log_uniform, pick
from logoscope.synthesis.grounds import cloth, photo_cut
from logoscope.synthesis.paint import blur, flat, mean_colour, over


class Signs(NamedTuple):
    boxes: Boxes
    marks: list[Mark]  # one for each box
    lines: Lines


def _panel(rng: Rng, mark: Mark, height: int, squeeze: float) -> tuple[Floats, Boxes]:
    """One board, and its logo's box."""
    tall = max(4, round(height * rng.uniform(0.55, 0.92)))
    wide = max(4, round(tall * min(mark.aspect, 11) * squeeze))
    left, top = round(height * squeeze * log_uniform(rng, 0.15, 1.5)) + 1, (height - tall) // 2
    rgba, ink = (layer.astype(np.float32) for layer in mark.layers(wide, tall))
    own, ground = mean_colour(mark.rgba, mark.rgba[..., 3] > 127), colour(rng)
    panel = flat(ground, height, wide + 2 * left)
    window = panel[top : top + tall, left : left + wide]
    if abs((own - ground) @ LUMA) > 60 and rng.random() < 0.7:
        window[:] = window * (1 - rgba[..., 3:] / 255) + rgba[..., :3]
    else:
        window[:] = over(window, contrasting(rng, ground, pick(rng, (60, 110))), ink / 255)
    if rng.random() < 0.3:
        panel[:, 0] = colour(rng)
    return panel, as_boxes([left, top, left + wide, top + tall])


def _row(rng: Rng, marks: Callable[[], Mark], height: int, length: int) -> tuple[Floats, Boxes, list[Mark]]:
    squeeze, at = log_uniform(rng, 0.5, 1.25), 0
    panels, boxes, shown = [], [], []
    while at < length:
        mark = marks()
        panel, box = _panel(rng, mark, height, squeeze)
        for _ in range(pick(rng, (1, 1, 2, 3, 5))):
            panels.append(panel)
            boxes.append(box + as_boxes([at, 0, at, 0]))
            shown.append(mark)
            at += panel.shape[1]
    return np.concatenate(panels, axis=1), np.concatenate(boxes), shown


def _stands(rng: Rng, photos: Sequence[Pixels], height: int, width: int) -> Floats:
    """A pitch, or something as finely broken up as a crowd."""
    if rng.random() < 0.45:
        return cloth(rng, height, width)
    zoom = pick(rng, (1, 2, 3))
    patch = resize(photo_cut(rng, pick(rng, photos), height, width, (0.4, 1)), width // zoom + 1, height // zoom + 1)
    return np.tile(patch, (zoom, zoom, 1))[:height, :width].astype(np.float32)


def _pass_by(rng: Rng, picture: Floats, x: float, y: float, size: float) -> None:
    """Someone in front of a board: legs, a shirt and a head."""
    for rise, reach in ((-0.5, (0.14, 0.55)), (0.3, (0.24, 0.45)), (0.9, (0.11, 0.14))):
        axes = [max(1, round(size * share)) for share in reach]
        centre = round(x + rng.normal(0, 0.05) * size), round(y - rise * size)
        cv2.ellipse(picture, centre, axes, rng.normal(0, 10), 0, 360, colour(rng).tolist(), -1)


def draw_arena(rng: Rng, photos: Sequence[Pixels], marks: Callable[[], Mark], side: int) -> tuple[Floats, Signs]:
    """A square scene of a few rows of boards that run the same way. Boxes may reach beyond it."""
    picture, slope = _stands(rng, photos, side, side), float(np.clip(rng.normal(0, pick(rng, (0.03, 0.25))), -0.6, 0.6))
    boxes, shown, lines = [], [], []
    level = rng.uniform(0, 30) - max(slope, 0) * side * 0.6
    while level < side - min(slope, 0) * side * 0.6:
        height, shrinking = log_uniform(rng, 8, 44), log_uniform(rng, 0.75, 1.3)
        row, own, row_marks = _row(rng, marks, round(height * 1.5), round(side * 1.9))
        start, span, tall = rng.uniform(0, side * 0.4), side * 1.5, len(row)
        source = [[start, 0], [start + span, 0], [start + span, tall], [start, tall]]
        far = level + slope * side
        target = [[0, level], [side, far], [side, far + height * shrinking], [0, level + height]]
        view = cv2.getPerspectiveTransform(np.array(source, np.float32), np.array(target, np.float32))
        below = cv2.fillConvexPoly(
            np.zeros((side, side), np.uint8), np.array([*target[:2], [side, 2 * side], [0, 2 * side]], np.int32), (1,)
        )
        if rng.random() < 0.6:
            cv2.copyTo(_stands(rng, photos, side, side), below, picture)
        cv2.warpPerspective(blur(row, 0.55), view, (side, side), picture, borderMode=cv2.BORDER_TRANSPARENT)
        for box, mark in zip(own, row_marks, strict=True):
            if box[2] > start and box[0] < start + span:
                corners = cv2.perspectiveTransform(box[[0, 1, 2, 1, 2, 3, 0, 3]].reshape(1, 4, 2), view)[0]
                boxes.append([*corners.min(axis=0), *corners.max(axis=0)])
                shown.append(mark)
                for left, top, right, bottom in mark.lettering * np.tile(box[2:] - box[:2], 2) + np.tile(box[:2], 2):
                    middle, centre = (top + bottom) / 2, (left + right) / 2
                    points = np.array([[[left, middle], [right, middle], [centre, top], [centre, bottom]]])
                    first, last, head, foot = cv2.perspectiveTransform(points, view)[0]
                    lines.append([*first, *last, (foot[1] - head[1]) / np.hypot(1, slope)])
        for x in rng.uniform(0, side, rng.integers(4)):
            _pass_by(
                rng, picture, x, level + slope * x + height * rng.uniform(0.3, 1.2), height * rng.uniform(0.7, 1.4)
            )
        level += height * max(shrinking, 1) + pick(rng, (1, rng.uniform(20, 70), rng.uniform(40, 130)))
    return picture, Signs(as_boxes(boxes) + 0.5, shown, as_lines(lines) + np.array([0.5, 0.5, 0.5, 0.5, 0], np.float32))
