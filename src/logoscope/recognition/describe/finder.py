"""Where in a picture there may be logos, of any brand, and where there is lettering."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices, Lines, Pixels
from logoscope.core.boxes import area, as_boxes, clip, containment, intersection, iou, suppress, with_margin
from logoscope.core.lines import line_boxes, moved
from logoscope.media.artwork.matting import NOISE
from logoscope.media.crops import resize
from logoscope.recognition.describe.cells import likely_boxes
from logoscope.recognition.describe.lettering import distinct_lines, trace_lines
from logoscope.recognition.plans import DEFAULT_PLAN, OVERVIEW, Plan, allowance
from logoscope.runtime.networks import Network

REFERENCE_MARGIN = 0.02

_LARGEST = 150  # At the finer scales, boxes over this size are left to the widest one, which sees them whole.
_TALLEST = 64  # likewise for lettering
_LOWEST = 9  # At the coarser scales, lettering under this height is left to a finer one.
_ASPECT_STEP, _SIZE_STEP = 1.37, 1.13
_CONTENT_SCORE = 0.3
_MIN_SIDE = 4
_OVERLAP, _SAME = 0.66, 0.85  # IoUs
_CELLS_A_BOX = 10
_SHRUNK, _LIKELY = 0.85, 0.2  # In a picture that is shrunk so far, small boxes with such a score are magnified.
_SMALL_SIGN, _CELL, _CELLS = 56, (128, 96), 4
_SURE_LINE, _FAINT_FIRST = 0.55, 0.1


class Found(NamedTuple):
    boxes: Boxes  # best first
    scores: Floats
    lines: Lines


def network_size(width: int, height: int, long_side: int) -> tuple[int, int]:
    """One of a few sizes, since each new one costs the runtime a set-up. The picture is stretched a little to fit.

    It has about the area that a picture of 4 by 3 has at `long_side`, or less for a narrow one.
    """
    aspect = _ASPECT_STEP ** round(math.log(width / height, _ASPECT_STEP))
    side = _SIZE_STEP ** round(math.log(long_side / OVERVIEW, _SIZE_STEP)) * OVERVIEW * 0.84
    side /= max(1, math.sqrt(max(aspect, 1 / aspect) / _ASPECT_STEP**2))
    return max(1, round(side * aspect**0.5 / 32)) * 32, max(1, round(side / aspect**0.5 / 32)) * 32


def _content(view: Pixels, width: int, height: int) -> Boxes:
    """The picture less any plain border, as a reference is framed: it may be a logo and nothing else."""
    plain = cv2.inRange(view, *(view[0, 0] + np.array([[-2.0], [2.0]]) * NOISE))
    left, top, across, down = cv2.boundingRect(cv2.bitwise_not(plain))
    box = as_boxes([left, top, left + across, top + down]) * as_boxes([width, height] * 2) / (view.shape[1::-1] * 2)
    return clip(as_boxes(with_margin(box, REFERENCE_MARGIN)), width, height)


def _best(boxes: Boxes, scores: Floats, limit: int) -> tuple[Boxes, Floats]:
    """The best boxes, each averaged with those that it suppresses, which places it better."""
    order = np.argsort(-scores, kind="stable")[: _CELLS_A_BOX * limit]
    order = order[_sized(boxes[order])]
    boxes, scores = boxes[order], scores[order]
    sized = np.column_stack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]])
    kept = np.array(cv2.dnn.NMSBoxes(sized.tolist(), scores.tolist(), 0, _OVERLAP), int)[:limit]
    overlaps = iou(boxes[kept], boxes)
    votes = (overlaps > _OVERLAP) * overlaps * scores**2
    return votes @ boxes / votes.sum(axis=1, keepdims=True), scores[kept]


class _Sight(NamedTuple):
    """What the network sees at one scale. Boxes are in the picture's own pixels."""

    boxes: Boxes
    scores: Floats
    lettering: Floats
    scale: Floats  # (4,): from the network's pixels to the picture's


def _joined(groups: list[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    """Boxes or lines, and their scores."""
    places, scores = zip(*groups, strict=True)
    return np.concatenate(places), np.concatenate(scores)


def _sized(boxes: Boxes) -> Indices:
    return (boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= _MIN_SIDE


def _unread(boxes: Boxes, scores: Floats, lines: Lines, line_scores: Floats, zoom: float) -> Boxes:
    """Small places, likeliest first, that may hold more lettering than was traced: boxes, and around faint lines."""
    sure = line_scores > _SURE_LINE
    faint = line_boxes(lines[~sure]) + lines[~sure, 4:] * np.array([-1, -0.6, 1, 0.6], np.float32)
    boxes, scores = np.concatenate([faint, boxes]), np.append(line_scores[~sure] + _FAINT_FIRST, scores)
    read = intersection(boxes, line_boxes(lines[sure])).max(axis=1, initial=0) > 0.3 * area(boxes)
    rows = np.flatnonzero((scores > _LIKELY) & (area(boxes) * zoom**2 < _SMALL_SIGN**2) & ~read)
    return boxes[rows][suppress(containment(boxes[rows], boxes[rows]) > 0.7, scores[rows])]


class Finder:
    def __init__(self, network: Network) -> None:
        self._network = network

    def _look(self, view: Pixels, pixels: Pixels, least: float, largest: float = math.inf) -> _Sight:
        """At `view`, which is `pixels` at a `network_size`."""
        (cells,), (lettering,) = self._network.run(view[None])
        boxes, scores = likely_boxes(cells, view.shape[1], view.shape[0], least)
        rows = area(boxes) < largest**2
        scale = np.divide(pixels.shape[1::-1] * 2, view.shape[1::-1] * 2, dtype=np.float32)
        return _Sight(clip(boxes[rows] * scale, *pixels.shape[1::-1]), scores[rows], lettering, scale)

    def propose(self, pixels: Pixels, full_side: int = 0, plan: Plan = DEFAULT_PLAN) -> Found:
        """What it finds in `pixels`. `full_side` is the picture's longer side before any reduction."""
        height, width = pixels.shape[:2]
        full_side = full_side or max(width, height)
        sides, views, found, traced = plan.scales(full_side), [pixels], [], []
        for side in sides:
            views.append(resize(views[-1], *network_size(width, height, side)))
            widest = side == sides[-1]
            sight = self._look(views[-1], pixels, plan.min_score, math.inf if widest else _LARGEST)
            found.append(sight[:2])
            lines, scores = trace_lines(sight.lettering)
            if len(lines):
                fitting = ((lines[:, 4] < _TALLEST) | widest) & ((lines[:, 4] > _LOWEST) | (side == sides[0]))
                lines, scores = moved(lines[fitting], sight.scale[:2]), scores[fitting]
            traced.append((lines, scores))
        boxes, scores = _best(*_joined(found), allowance(plan.boxes, full_side) - 1)
        boxes, scores = _with_content(clip(boxes, width, height), scores, _content(views[1], width, height))
        boxes, scores = boxes[sized := _sized(boxes)], scores[sized]
        lettering = _joined(traced)
        if plan.magnified and (zoom := sides[0] / max(width, height)) < _SHRUNK:
            unread = _unread(boxes, scores, *lettering, zoom)[: allowance(plan.magnified, full_side)]
            lettering = _joined([lettering, *self._magnified(pixels, unread)])
        return Found(boxes, scores, distinct_lines(*lettering, allowance(plan.lines, full_side)))

    def propose_further(self, pixels: Pixels, known: Boxes, smallest: float, plan: Plan) -> tuple[Boxes, Floats]:
        """Boxes and scores from other scales, where some logos are seen better. The likely ones are over `smallest`."""
        height, width = pixels.shape[:2]
        sides, found = plan.further_scales(max(width, height), smallest), []
        for side in sides:
            view = resize(pixels, *network_size(width, height, side))
            found.append(self._look(view, pixels, plan.min_score, math.inf if side == sides[-1] else _LARGEST)[:2])
        boxes, scores = _best(*_joined(found), allowance(plan.further, max(width, height)) * (len(sides) + 1) // 2)
        new = iou(boxes, known).max(axis=1, initial=0) < _SAME
        return boxes[new], scores[new]

    def _magnified(self, pixels: Pixels, boxes: Boxes) -> list[tuple[Lines, Floats]]:
        """The lettering in small boxes, which are enlarged side by side on sheets. Close lines then come apart."""
        cell, traced = np.array(_CELL), []
        zooms = (0.75 * cell / (boxes[:, 2:] - boxes[:, :2])).min(axis=1)
        shifts = cell / 2 - zooms[:, None] * (boxes[:, :2] + boxes[:, 2:]) / 2
        for first in range(0, len(boxes), _CELLS):
            sheet = np.zeros((_CELLS, *_CELL[::-1], 3), np.uint8)
            views = list(zip(zooms, shifts, strict=True))[first : first + _CELLS]
            for page, (zoom, shift) in zip(sheet, views, strict=False):
                matrix = np.column_stack([np.eye(2) * zoom, shift + (zoom - 1) / 2])
                cv2.warpAffine(pixels, matrix, _CELL, page, borderMode=cv2.BORDER_REPLICATE)
            (lettering,) = self._network.run(np.vstack(list(sheet))[None])[1]
            for own, (zoom, shift) in zip(np.split(lettering, _CELLS, axis=1), views, strict=False):
                lines, scores = trace_lines(np.ascontiguousarray(own))
                within = (np.abs(lines[:, :4] / np.tile(cell, 2) - 0.5) < 0.47).all(axis=1)  # Others are cut off.
                traced.append((moved(lines[within], 1 / zoom, -shift / zoom), scores[within]))
        return traced


def _with_content(boxes: Boxes, scores: Floats, content: Boxes) -> tuple[Boxes, Floats]:
    """The content's box is exact, so it replaces one of the network's that is nearly the same."""
    same = iou(boxes, content)[:, 0] > _SAME
    score = scores[same].max(initial=_CONTENT_SCORE)
    boxes, scores = np.concatenate([boxes[~same], content]), np.append(scores[~same], np.float32(score))
    order = np.argsort(-scores, kind="stable")
    return boxes[order], scores[order]
