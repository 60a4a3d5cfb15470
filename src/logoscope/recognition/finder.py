"""Where in a picture there may be logos, of any brand."""

from functools import cache
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area, as_boxes, clip, iou, mask_box, suppress
from logoscope.media.artwork.matting import NOISE, distance
from logoscope.media.crops import resize
from logoscope.recognition.plans import DEFAULT_PLAN, Plan
from logoscope.runtime.device import Device
from logoscope.runtime.networks import open_network
from logoscope.runtime.session import SHIPPED

_LARGEST = 150  # In the closer looks, boxes over this size are left to the widest one, which sees them whole.
_SMALL_LOOK = 400
_CONTENT_SCORE = 0.3
_MIN_SIDE = 4
_OVERLAP = 0.6


def network_size(width: int, height: int, long_side: int) -> tuple[int, int]:
    """The nearest size that the network takes. Steps are coarse because each new size costs the runtime a set-up."""
    step, scale = 32 if long_side <= _SMALL_LOOK else 64, long_side / max(width, height)
    return max(1, round(width * scale / step)) * step, max(1, round(height * scale / step)) * step


def _content(pixels: Pixels) -> Boxes:
    """The picture less any plain border, in fractions of its size: the picture may be a logo and nothing else."""
    rows, columns = pixels.shape[:2]
    box = mask_box(distance(pixels, pixels[0, 0]) > 2 * NOISE) or (0, 0, 0, 0)
    return as_boxes(box) / as_boxes([columns, rows] * 2)


def _merged(boxes: Boxes, scores: Floats, limit: int) -> tuple[Boxes, Floats]:
    """The best boxes, each averaged with those that it suppresses, which places it better."""
    overlaps = iou(boxes, boxes)
    kept = suppress(overlaps > _OVERLAP, scores, limit)
    votes = np.where(overlaps[kept] > _OVERLAP, overlaps[kept] * scores**2, 0)
    return votes @ boxes / votes.sum(axis=1, keepdims=True), scores[kept]


class Finder:
    def __init__(self, path: Path = SHIPPED / "finder.onnx", device: Device = Device.CPU) -> None:
        self._session = open_network(path, device)
        self.digest = self._session.digest

    def propose(self, pixels: Pixels, full_side: int | None = None, plan: Plan = DEFAULT_PLAN) -> tuple[Boxes, Floats]:
        """Boxes in `pixels` and their scores, best first. `full_side` is the longer side before any reduction."""
        height, width = pixels.shape[:2]
        full_side = full_side or max(width, height)
        sides, limit = plan.look_sides(full_side), plan.box_limit(full_side)
        found = []
        for side in sides:
            size = network_size(width, height, side)
            pixels = resize(pixels, *size)
            (boxes,), (scores,) = self._session.run(pixels[None])
            likely = (scores > plan.min_score) & ((area(boxes) < _LARGEST**2) | (side == sides[-1]))
            found.append((boxes[likely] * as_boxes([width / size[0], height / size[1]] * 2), scores[likely]))
        found.append((_content(pixels) * as_boxes([width, height] * 2), np.full(1, _CONTENT_SCORE, np.float32)))
        boxes, scores = (np.concatenate(column) for column in zip(*found, strict=True))
        boxes = clip(boxes, width, height)
        best = np.argsort(-scores, kind="stable")[: 8 * limit]
        best = best[(boxes[best, 2:] - boxes[best, :2]).min(axis=1) >= _MIN_SIDE]
        return _merged(boxes[best], scores[best], limit)


@cache
def shipped_finder() -> Finder:
    return Finder()
