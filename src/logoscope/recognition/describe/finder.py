"""Where in a picture there may be logos, of any brand, and where there is lettering."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Lines, Pixels
from logoscope.core.boxes import area, as_boxes, clip, containment, intersection, iou, mask_box, suppress
from logoscope.core.lines import line_boxes, moved
from logoscope.media.artwork.matting import NOISE, distance
from logoscope.media.crops import resize, shrink
from logoscope.recognition.describe.lettering import distinct_lines, trace_lines
from logoscope.recognition.plans import DEFAULT_PLAN, Plan, allowance
from logoscope.runtime.networks import Network

_LARGEST = 150  # At the finer scales, boxes over this size are left to the widest one, which sees them whole.
_TALLEST = 64  # likewise for lettering
_LOWEST = 9  # At the coarser scales, lettering under this height is left to a finer one.
_SMALL = 400
_CONTENT_SCORE = 0.3
_MIN_SIDE = 4
_OVERLAP, _SAME = 0.6, 0.78
_SMALL_SIGN, _CELL, _CELLS = 56, (128, 96), 4
_SURE_LINE = 0.55
_SHYNESS = 1.3  # The symbol finder's scores are lower by this factor.


class Found(NamedTuple):
    boxes: Boxes  # best first
    scores: Floats
    lines: Lines


def network_size(width: int, height: int, long_side: int) -> tuple[int, int]:
    """The nearest size that the network takes. Steps are coarse because each new size costs the runtime a set-up."""
    step, scale = 32 if long_side <= _SMALL else 64, long_side / max(width, height)
    return max(1, round(width * scale / step)) * step, max(1, round(height * scale / step)) * step


def _content(pixels: Pixels) -> Boxes:
    """The picture less any plain border, in fractions of its size: the picture may be a logo and nothing else."""
    rows, columns = pixels.shape[:2]
    box = mask_box(distance(pixels, pixels[0, 0]) > 2 * NOISE) or (0, 0, 0, 0)
    return as_boxes(box) / as_boxes([columns, rows] * 2)


def _merged(boxes: Boxes, scores: Floats, limit: int | None, overlap: float = _OVERLAP) -> tuple[Boxes, Floats]:
    """The best boxes, each averaged with those that it suppresses, which places it better."""
    overlaps = iou(boxes, boxes)
    kept = suppress(overlaps > overlap, scores, limit)
    votes = np.where(overlaps[kept] > overlap, overlaps[kept] * scores**2, 0)
    return votes @ boxes / votes.sum(axis=1, keepdims=True), scores[kept]


def _best(found: list[tuple[Boxes, Floats]], limit: int) -> tuple[Boxes, Floats]:
    boxes, scores = (np.concatenate(column) for column in zip(*found, strict=True))
    best = np.argsort(-scores, kind="stable")[: 12 * limit]
    return _merged(boxes[best], scores[best], limit)


def _looks(
    network: Network, pixels: Pixels, sides: list[int], least: float
) -> Iterator[tuple[Boxes, Floats, Any, Floats]]:
    """For each scale, largest first: the boxes that suit it, their scores, the other outputs, and the way back."""
    height, width = pixels.shape[:2]
    for side in sides:
        size = network_size(width, height, side)
        pixels, scale = resize(pixels, *size), np.array([width / size[0], height / size[1]], np.float32)
        (boxes,), (scores,), *others = network.run(pixels[None])
        boxes, scores = boxes[scores > least], scores[scores > least]
        fitting = (area(boxes) < _LARGEST**2) | (side == sides[-1])
        yield boxes[fitting] * np.tile(scale, 2), scores[fitting], others, scale


class Finder:
    """`network` finds logos and lettering. `symbols` is slower, and sees more of the bare symbols on goods."""

    def __init__(self, network: Network, symbols: Network) -> None:
        self._network, self._symbols = network, symbols

    def propose(self, pixels: Pixels, full_side: int = 0, plan: Plan = DEFAULT_PLAN) -> Found:
        """What it finds in `pixels`. `full_side` is the picture's longer side before any reduction."""
        height, width = pixels.shape[:2]
        full_side = full_side or max(width, height)
        sides, found, traced = plan.scales(full_side), [], []
        looks = _looks(self._network, pixels, sides, plan.min_score)
        for side, (boxes, scores, ((lettering,),), scale) in zip(sides, looks, strict=True):
            found.append((boxes, scores))
            lines, scores = trace_lines(lettering)
            fitting = ((lines[:, 4] < _TALLEST) | (side == sides[-1])) & ((lines[:, 4] > _LOWEST) | (side == sides[0]))
            traced.append((moved(lines[fitting], scale), scores[fitting]))
        boxes, scores = _best(found, allowance(plan.boxes, full_side))
        if plan.symbols:
            boxes, scores = self._with_symbols(boxes, scores, pixels, full_side, plan)
        content = _content(shrink(pixels, _SMALL)) * as_boxes([width, height] * 2)
        boxes, scores = _with_content(clip(boxes, width, height), scores, content)
        sized = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) >= _MIN_SIDE
        if plan.magnified and sides[0] < max(width, height):
            small = sized & (area(boxes) * (sides[0] / max(width, height)) ** 2 < _SMALL_SIGN**2)
            seen = line_boxes(np.concatenate([lines[sure > _SURE_LINE] for lines, sure in traced]))
            unread = boxes[small & (intersection(boxes, seen).max(axis=1, initial=0) < 0.3 * area(boxes))]
            chosen = suppress(
                containment(unread, unread) > 0.7, -np.arange(len(unread)), allowance(plan.magnified, full_side)
            )
            traced += self._magnified(pixels, unread[chosen])
        lines, line_scores = (np.concatenate(column) for column in zip(*traced, strict=True))
        return Found(boxes[sized], scores[sized], distinct_lines(lines, line_scores, allowance(plan.lines, full_side)))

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
            (lettering,) = self._network.run(np.vstack(list(sheet))[None])[2]
            for own, (zoom, shift) in zip(np.split(lettering, _CELLS, axis=1), views, strict=False):
                lines, scores = trace_lines(np.ascontiguousarray(own))
                within = (np.abs(lines[:, :4] / np.tile(cell, 2) - 0.5) < 0.47).all(axis=1)  # Others are cut off.
                traced.append((moved(lines[within], 1 / zoom, -shift / zoom), scores[within]))
        return traced

    def _with_symbols(
        self, boxes: Boxes, scores: Floats, pixels: Pixels, full_side: int, plan: Plan
    ) -> tuple[Boxes, Floats]:
        """Only boxes that are nearly the same are merged: where the two differ, the embedder can choose."""
        looks = _looks(self._symbols, pixels, plan.symbol_scales(full_side), plan.min_score / _SHYNESS)
        own, own_scores = _best([(look[0], look[1] * _SHYNESS) for look in looks], allowance(plan.symbols, full_side))
        return _merged(np.concatenate([boxes, own]), np.append(scores, own_scores).clip(0, 1), None, _SAME)


def _with_content(boxes: Boxes, scores: Floats, content: Boxes) -> tuple[Boxes, Floats]:
    """The content's box is exact, so it replaces one of the network's that is nearly the same."""
    same = iou(boxes, content)[:, 0] > 0.85
    score = scores[same].max(initial=_CONTENT_SCORE)
    boxes, scores = np.concatenate([boxes[~same], content]), np.append(scores[~same], np.float32(score))
    order = np.argsort(-scores, kind="stable")
    return boxes[order], scores[order]
