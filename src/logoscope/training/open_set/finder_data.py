"""Scenes for the finder: synthetic ones, and cuts from labelled photos with more logos added."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area, as_boxes, clip
from logoscope.media.crops import resize
from logoscope.synthesis import invent
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import Rng, log_uniform, pick
from logoscope.synthesis.goods import goods_outline, goods_surface, studio
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.marks import Mark
from logoscope.synthesis.paint import over
from logoscope.synthesis.scene import Scene
from logoscope.synthesis.warp import Pose
from logoscope.training.open_set.corpus import Corpus, LabelledPhoto

_MIN_PART = 11  # A part of a logo is labelled too when the square root of its area has this many pixels.


class SceneBatch(NamedTuple):
    pictures: Tensor
    gt_xyxy: list[Tensor]
    real: Tensor  # whether each is cut from a labelled photo, which often has unlabelled logos too


def _shown(boxes: Boxes, side: int) -> Boxes:
    """The boxes of which enough lies in the picture, clipped to it."""
    clipped = clip(boxes, side, side)
    return clipped[area(clipped) > 0.4 * area(boxes)]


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
    return _shown(as_boxes(photo.boxes * scale - np.tile(origin, 2)), side)


class SceneSampler:
    def __init__(self, corpus: Corpus, side: int = 256) -> None:
        self._corpus, self._side = corpus, side
        self._photos = [photo for photo in corpus.photos if len(photo.boxes)]
        rng = np.random.default_rng(0)
        self._small_print = [invent.small_print(rng, corpus.fonts) for _ in range(200)]
        self._names = [invent.wordmark(rng, corpus.fonts) for _ in range(300)]

    def scene(self, rng: Rng) -> tuple[Pixels, Boxes, bool]:
        """A picture, its boxes, and whether it is cut from a labelled photo."""
        kinds = (
            *[self._scattered] * 6,
            *[self._goods] * 6,
            *[self._poster] * 2,
            *[self._real] * 3 * bool(self._photos),
        )
        kind = pick(rng, kinds)
        picture, boxes = kind(rng)
        return photograph(picture, rng), boxes, kind == self._real

    def _ground(self, rng: Rng) -> Floats:
        return any_ground(rng, self._corpus.backgrounds, self._side, self._side, from_photo=0.68)

    def _scattered(self, rng: Rng) -> tuple[Floats, Boxes]:
        """Logos of all sizes, and things that are no logo."""
        scene = Scene(self._ground(rng), rng, calming=0.55)
        large = [log_uniform(rng, 70, 0.65 * self._side)] * (rng.random() < 0.35)
        boxes = self._add(scene, large + [log_uniform(rng, 12, 70) for _ in range(rng.integers(5, 14))])
        if rng.random() < 0.3:
            scene.add(pick(rng, self._small_print), rng.uniform(0.25, 0.7) * self._side, own_colours=0)
        if rng.random() < 0.4:
            scene.add_decoy(log_uniform(rng, 25, 110))
        return scene.picture, boxes

    def _real(self, rng: Rng) -> tuple[Floats, Boxes]:
        ground = self._ground(rng)
        labelled = _real_ground(pick(rng, self._photos), ground, rng)
        scene = Scene(ground, rng, taken=labelled)
        added = self._add(scene, [log_uniform(rng, 13, 60) for _ in range(rng.integers(1, 6))])
        return scene.picture, np.concatenate([labelled, added])

    def _goods(self, rng: Rng) -> tuple[Floats, Boxes]:
        """Objects with logos on them. An object's own outline is no logo, though it may look like a symbol."""
        side, backgrounds = self._side, self._corpus.backgrounds
        ground, boxes = studio(rng, side, side) if rng.random() < 0.65 else self._ground(rng), []
        split = int(rng.integers(side // 3, 2 * side // 3))
        for top, bottom in pick(rng, ([(0, side)], [(0, split), (split, side)])):
            height, width = int((bottom - top) * rng.uniform(0.75, 1)), int(side * rng.uniform(0.45, 1))
            surface = Scene(goods_surface(rng, backgrounds, height, width), rng, calming=0.3)
            scales = [min(height, width) * rng.uniform(0.25, 0.55), *(log_uniform(rng, 12, 40) for _ in range(3))]
            own = self._add(surface, scales, plain=0.55)
            left = int(rng.integers(side - width + 1))
            window = np.s_[top : top + height, left : left + width]
            ground[window] = over(ground[window], surface.picture, goods_outline(rng, height, width, own))
            boxes.append(own + as_boxes([left, top] * 2))
        return ground, np.concatenate(boxes)

    def _poster(self, rng: Rng) -> tuple[Floats, Boxes]:
        """One logo that fills much or all of the picture."""
        side = self._side
        scene = Scene(studio(rng, side, side) if rng.random() < 0.5 else self._ground(rng), rng)
        pose = Pose.random(rng, turned=0.1) if rng.random() < 0.4 else Pose(stretch=log_uniform(rng, 0.5, 1.1))
        mark = self._mark(rng, with_name=0.35)
        placed = scene.add(mark, 0.78 * side, pose) or scene.add(mark, 0.6 * side, pose)
        if placed is None:
            return scene.picture, as_boxes([])
        boxes = np.concatenate([placed.box[None], placed.parts, self._add(scene, [30, 20])])
        margins = rng.uniform(0, pick(rng, (6, 25, 60)), 4) * [-1, -1, 1, 1]
        left, top, right, bottom = clip((placed.box + margins)[None], side, side)[0].round().astype(int).tolist()
        zoom = np.minimum(side / np.array([right - left, bottom - top]), side / max(right - left, bottom - top) * 1.5)
        origin = np.minimum([left, top], side - side / zoom)
        picture = cv2.warpAffine(scene.picture, np.column_stack([np.diag(zoom), -origin * zoom]), (side, side))
        return picture, _shown(as_boxes((boxes - np.tile(origin, 2)) * np.tile(zoom, 2)), side)

    def _mark(self, rng: Rng, with_name: float = 0.12) -> Mark:
        mark = self._corpus.marks.draw(rng)
        if rng.random() < with_name and mark.aspect < 4 and not len(mark.parts):
            mark = invent.lockup(rng, mark, pick(rng, self._names))
        return Mark(np.ascontiguousarray(np.rot90(mark.rgba, pick(rng, (1, 3))))) if rng.random() < 0.05 else mark

    def _add(self, scene: Scene, scales: list[float], plain: float = 0.22) -> Boxes:
        """Add logos whose areas are about `scales` squared; a share `plain` are bare symbols.

        A logo's parts are labelled too: users enrol either.
        """
        boxes = [as_boxes([])]
        for scale in sorted(scales, reverse=True):
            rng = scene.rng
            mark = invent.plain_symbol(rng, self._corpus.fonts) if rng.random() < plain else self._mark(rng)
            pose = Pose.random(rng, turned=0.35)
            long_side = min(scale * math.sqrt(max(mark.aspect, 1 / mark.aspect)), 0.88 * scene.picture.shape[1])
            if placed := scene.add(mark, long_side, pose) or scene.add(mark, max(long_side * 0.7, 14), pose):
                boxes += [placed.box[None], placed.parts[area(placed.parts) >= _MIN_PART**2]]
        return np.concatenate(boxes)

    def batches(self, rng: Rng, size: int) -> Iterator[SceneBatch]:
        while True:
            pictures, boxes, real = zip(*(self.scene(rng) for _ in range(size)), strict=True)
            gt_xyxy = [torch.from_numpy(own).float() for own in boxes]
            yield SceneBatch(torch.from_numpy(np.stack(pictures)), gt_xyxy, torch.tensor(real))
