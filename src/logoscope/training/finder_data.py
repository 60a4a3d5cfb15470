"""Scenes for the finder: synthetic ones, and cuts from labelled photos with more logos added."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area, as_boxes, clip
from logoscope.media.crops import resize
from logoscope.synthesis import invent
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import Rng, log_uniform, pick
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.marks import Mark
from logoscope.synthesis.scene import Scene
from logoscope.synthesis.warp import Pose
from logoscope.training.corpus import Corpus, LabelledPhoto

_REAL_SHARE = 0.17
_MIN_PART = 11  # A part of a logo is labelled too when the square root of its area has this many pixels.


class SceneBatch(NamedTuple):
    pictures: Tensor
    gt_xyxy: list[Tensor]


def _real_ground(photo: LabelledPhoto, ground: Floats, rng: Rng) -> Boxes:
    """Lay a rescaled part of `photo`, with one of its logos whole, on `ground`. Returns the boxes that show."""
    side, target = len(ground), pick(rng, list(photo.boxes))
    longest = float((target[2:] - target[:2]).max())
    scale = min(log_uniform(rng, 0.22, 1.1) if longest > 60 else log_uniform(rng, 0.8, 2), 0.98 * side / longest)
    pixels = resize(photo.pixels, *(max(1, round(length * scale)) for length in photo.pixels.shape[1::-1]))
    size = np.array(pixels.shape[1::-1])
    low = np.maximum(target[2:] * scale - side, np.minimum(size - side, 0))
    high = np.minimum(target[:2] * scale, np.maximum(size - side, 0))
    origin = (low + rng.random(2) * (high - low)).astype(int)
    start, stop = np.maximum(origin, 0), np.minimum(origin + side, size)
    (left, top), (right, bottom) = start - origin, stop - origin
    cut = pixels[start[1] : stop[1], start[0] : stop[0]]
    ground[top:bottom, left:right] = cut[..., rng.permutation(3)] if rng.random() < 0.3 else cut
    boxes = as_boxes(photo.boxes * scale - np.tile(origin, 2))
    shown = clip(boxes, side, side)
    return shown[area(shown) > 0.4 * area(boxes)]


class SceneSampler:
    def __init__(self, corpus: Corpus, side: int = 256) -> None:
        self._corpus, self._side = corpus, side
        self._photos = [photo for photo in corpus.photos if len(photo.boxes)]
        rng = np.random.default_rng(0)
        self._small_print = [invent.small_print(rng, corpus.fonts) for _ in range(200)]

    def scene(self, rng: Rng) -> tuple[Pixels, Boxes]:
        side, real = self._side, self._photos and rng.random() < _REAL_SHARE
        ground = any_ground(rng, self._corpus.backgrounds, side, side, from_photo=0.68)
        boxes = [_real_ground(pick(rng, self._photos), ground, rng) if real else as_boxes([])]
        scene = Scene(ground, rng, taken=boxes[0])
        scales = [log_uniform(rng, 13, 75) for _ in range(rng.integers(0, 4) if real else rng.integers(2, 9))]
        if not real and rng.random() < 0.3:
            scales.append(log_uniform(rng, 75, 0.85 * side))
        for scale in sorted(scales, reverse=True):
            boxes += self._add(scene, self._corpus.marks.draw(rng), scale)
        if rng.random() < 0.2:
            scene.add(pick(rng, self._small_print), rng.uniform(0.25, 0.7) * side, own_colours=0)
        if rng.random() < 0.4:
            scene.add_decoy(log_uniform(rng, 25, 110))
        return photograph(scene.picture, rng), np.concatenate(boxes)

    def _add(self, scene: Scene, mark: Mark, scale: float) -> list[Boxes]:
        """Add a logo whose area is about `scale` squared. Its parts are labelled too: users enrol either."""
        long_side = min(scale * math.sqrt(max(mark.aspect, 1 / mark.aspect)), 0.88 * self._side)
        pose = Pose.random(scene.rng, turned=0.35)
        if scene.rng.random() < 0.06:
            mark = Mark(np.ascontiguousarray(np.rot90(mark.rgba, pick(scene.rng, (1, 3)))))
        placed = scene.add(mark, long_side, pose) or scene.add(mark, max(long_side * 0.7, 14), pose)
        return [placed.box[None], placed.parts[area(placed.parts) >= _MIN_PART**2]] if placed else []

    def batches(self, rng: Rng, size: int) -> Iterator[SceneBatch]:
        while True:
            pictures, boxes = zip(*(self.scene(rng) for _ in range(size)), strict=True)
            yield SceneBatch(torch.from_numpy(np.stack(pictures)), [torch.from_numpy(own).float() for own in boxes])
