"""Batches for the detector: whole pictures, or mosaics of cuts around logos.

A logo covers a hundredth of a typical photo. A mosaic puts four logos into a quarter of a photo's pixels, so a CPU
sees many times more of them in a minute.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area, as_boxes, clip
from logoscope.detector.framing import GREY, stack_padded
from logoscope.synthesis.chance import Rng, log_uniform
from logoscope.training.detector.data import Example, Source

_SIDES = (256, 384, 512, 768, 1024, 1536)  # A few fixed sides, as a CPU's kernels are compiled for each.
_SCALES = (0.62, 1.55)
_MOSAIC_SHARE = 0.75
_ANYWHERE_SHARE = 0.08  # of cuts, which teach the background far from any logo
_FILL = 0.92  # the most of a cut's side that its logo may take
_MIN_SHOWN = 0.4
_MAX_TURN = 10  # degrees


class Batch(NamedTuple):
    pictures: Tensor
    gt_xyxy: list[Tensor]
    gt_labels: list[Tensor]


def _collate(examples: Sequence[Example]) -> Batch:
    return Batch(
        torch.from_numpy(stack_padded([example.pixels for example in examples])),
        [torch.tensor(as_boxes(example.boxes)) for example in examples],
        [torch.tensor(np.asarray(example.labels, np.int64)) for example in examples],
    )


def mirrored(example: Example) -> Example:
    width = example.pixels.shape[1]
    boxes = as_boxes(example.boxes[:, [2, 1, 0, 3]] * [-1, 1, -1, 1] + [width, 0, width, 0])
    return Example(cv2.flip(example.pixels, 1), boxes, example.labels)


def whole_batch(source: Source, rng: Rng, count: int, mirror: float) -> Batch:
    """Pictures as the source gives them, a share `mirror` of them mirrored."""
    examples = [source.draw(rng) for _ in range(count)]
    return _collate([mirrored(example) if rng.random() < mirror else example for example in examples])


def _recoloured(pixels: Pixels, rng: Rng) -> Pixels:
    """Another exposure and saturation. A third change colour outright: most brands print their logo in any."""
    saturation = rng.uniform(0.4, 1.4)
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    if rng.random() < 0.3:
        mix = mix[rng.permutation(3)]
    gain, level = log_uniform(rng, 0.65, 1.35) * (-1 if rng.random() < 0.08 else 1), 128 + rng.normal(0, 18)
    return cv2.transform(pixels, np.column_stack([mix * gain, np.full(3, level - 128 * gain)]))


def _moved(boxes: Boxes, linear: Floats) -> tuple[Floats, Floats]:
    """Centres and sizes after a linear map. A logo seldom reaches its box's corners, so it turns as an ellipse."""
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    return centres @ linear.T, np.sqrt(sizes**2 @ (linear**2).T)


class _View(NamedTuple):
    """A picture, how to scale, turn and mirror it, and the logo to show."""

    example: Example
    linear: Floats
    centre: Floats  # of the logo, after the map
    size: Floats


def _view(source: Source, rng: Rng, mirror: float) -> _View:
    example = source.draw(rng)
    scale, stretch = log_uniform(rng, *_SCALES), log_uniform(rng, 0.87, 1.15)
    turn = math.radians(rng.uniform(-_MAX_TURN, _MAX_TURN)) if rng.random() < 0.5 else 0
    rotation = np.array([[math.cos(turn), -math.sin(turn)], [math.sin(turn), math.cos(turn)]])
    linear = rotation * [scale * stretch * (-1 if rng.random() < mirror else 1), scale / stretch]
    if len(example.boxes) and rng.random() >= _ANYWHERE_SHARE:
        target = example.boxes[rng.integers(len(example.boxes))]
    else:
        target = np.tile(rng.uniform(0.1, 0.9, 2) * example.pixels.shape[1::-1], 2)
    centres, sizes = _moved(as_boxes(target), linear)
    return _View(example, linear, centres[0], sizes[0])


def _cut(view: _View, width: int, height: int, rng: Rng) -> Example:
    """A window that holds the view's logo whole, reduced if it would not fit."""
    window = np.array([width, height])
    shrink = min(1.0, float((_FILL * window / np.maximum(view.size, 1)).min()))
    linear, size = view.linear * shrink, view.size * shrink
    shift = size / 2 + rng.random(2) * (window - size) - view.centre * shrink
    pixels, on_pixels = view.example.pixels, linear
    while abs(np.linalg.det(on_pixels)) < 0.25 and min(pixels.shape[:2]) > 1:  # Linear sampling would alias.
        halved = cv2.resize(pixels, None, fx=0.5, fy=0.5)
        pixels, on_pixels = halved, on_pixels * 2
    # OpenCV counts from the centre of the first pixel, and boxes from its corner.
    matrix = np.column_stack([on_pixels, shift + on_pixels.sum(1) / 2 - 0.5])
    pixels = cv2.warpAffine(pixels, matrix, (width, height), borderValue=(GREY,) * 3)
    centres, sizes = _moved(view.example.boxes, linear)
    boxes = as_boxes(np.hstack([centres + shift - sizes / 2, centres + shift + sizes / 2]))
    shown = clip(boxes, width, height)
    kept = area(shown) > _MIN_SHOWN * area(boxes)
    return Example(_recoloured(pixels, rng), shown[kept], view.example.labels[kept])


def _mosaic(views: Sequence[_View], side: int, rng: Rng) -> Example:
    """Four cuts that meet near the middle; the largest logo gets the largest."""
    across, down = (rng.uniform(0.35, 0.65, 2) * side).astype(int).tolist()
    tiles = [
        (x, y, w, h) for x, w in ((0, across), (across, side - across)) for y, h in ((0, down), (down, side - down))
    ]
    tiles.sort(key=lambda tile: tile[2] * tile[3])
    pixels, boxes, labels = np.empty((side, side, 3), np.uint8), [], []
    for (left, top, width, height), view in zip(tiles, sorted(views, key=lambda view: view.size.prod()), strict=True):
        cut = _cut(view, width, height, rng)
        pixels[top : top + height, left : left + width] = cut.pixels
        boxes.append(cut.boxes + np.array([left, top, left, top], np.float32))
        labels.append(cut.labels)
    return Example(pixels, np.concatenate(boxes), np.concatenate(labels))


def mosaic_batch(source: Source, rng: Rng, count: int, mirror: float) -> Batch:
    """`count` pictures of 256 px; or, when the first logo needs more room, fewer and larger ones."""
    first = _view(source, rng, mirror)
    side = next((side for side in _SIDES if first.size.max() <= _FILL * side), _SIDES[-1])
    examples = [_cut(first, side, side, rng)]
    for _ in range(round(count * (_SIDES[0] / side) ** 2) - 1):
        if rng.random() < _MOSAIC_SHARE:
            examples.append(_mosaic([_view(source, rng, mirror) for _ in range(4)], side, rng))
        else:
            examples.append(_cut(_view(source, rng, mirror), side, side, rng))
    return _collate(examples)
