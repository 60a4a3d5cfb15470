"""Scenes for the finder: synthetic ones, and cuts from labelled photos with more logos added."""

import math
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Boxes, Floats, Lines, Pixels
from logoscope.core.boxes import area, as_boxes, clip
from logoscope.core.lines import as_lines, moved
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import resize, shrink
from logoscope.synthesis import invent, lettered
from logoscope.synthesis.boards import draw_arena
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import Rng, log_uniform, pick
from logoscope.synthesis.goods import goods_outline, goods_surface, studio
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.paint import over
from logoscope.synthesis.scene import Placed, Scene
from logoscope.synthesis.warp import Pose
from logoscope.training.open_set.corpus import Corpus, LabelledPhoto, MarkLibrary

_MIN_PART = 11  # A part of a logo is labelled too when the square root of its area has this many pixels.
_NONE = as_boxes([])


class Labels(NamedTuple):
    boxes: Boxes = _NONE
    lines: Lines = as_lines([])
    unread: Boxes = _NONE  # regions that may hold lettering that `lines` lacks

    @classmethod
    def joined(cls, groups: Iterable["Labels"]) -> "Labels":
        return cls(*map(np.concatenate, zip(cls(), *groups, strict=True)))

    def moved(self, scale: Floats, shift: Floats) -> "Labels":
        boxes, unread = (as_boxes(own * np.tile(scale, 2) + np.tile(shift, 2)) for own in (self.boxes, self.unread))
        return Labels(boxes, moved(self.lines, scale, shift), unread)


class Artwork(Mark):
    """A mark that we didn't set ourselves, so its lettering is only guessed."""


def _labels(mark: Mark, placed: Placed) -> Labels:
    """A logo's parts are labelled too: users enrol either."""
    boxes = np.concatenate([placed.box[None], placed.parts[area(placed.parts) >= _MIN_PART**2]])
    return Labels(boxes, placed.lines, placed.box[None] if isinstance(mark, Artwork) else _NONE)


def _cut_out_badge(photo: Pixels) -> Mark:
    """A close photo of a badge, fading out at its edges."""
    photo = shrink(photo, 128)
    down, across = (np.abs(np.linspace(-1, 1, side)) ** 4 for side in photo.shape[:2])
    return Artwork(np.dstack([photo, ((1.35 - down[:, None] - across) * 500).clip(0, 255).astype(np.uint8)]))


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
        self._badges = [_cut_out_badge(photo.pixels) for photo in corpus.crops]
        self._small_print = MarkLibrary.invented(partial(lettered.running_text, fonts=corpus.fonts), 600, seed=2)
        self._names = MarkLibrary.invented(partial(lettered.lettered_logo, fonts=corpus.fonts), 9000, seed=3)
        self._symbols = MarkLibrary.invented(partial(invent.plain_symbol, fonts=corpus.fonts), 6000, seed=4)
        self._artwork = MarkLibrary([partial(self._guessed, index) for index in range(len(corpus.marks))])

    def _guessed(self, index: int) -> Mark:
        mark = self._corpus.marks[index]
        return mark if mark.is_symbol else Artwork(mark.rgba, lettered.guess_lettering(mark.ink))

    def scene(self, rng: Rng) -> tuple[Pixels, Labels, bool]:
        """A picture, its labels, and whether it is cut from a labelled photo."""
        kinds = (
            *[self._scattered] * 6,
            *[self._goods] * 6,
            *[self._poster] * 3,
            *[self._arena] * 3,
            *[self._real] * 6 * bool(self._photos),
        )
        kind = pick(rng, kinds)
        picture, labels = kind(rng)
        return photograph(picture, rng), labels._replace(boxes=_shown(labels.boxes, self._side)), kind == self._real

    def _ground(self, rng: Rng) -> Floats:
        return any_ground(rng, self._corpus.backgrounds, self._side, self._side, from_photo=0.72)

    def _scattered(self, rng: Rng) -> tuple[Floats, Labels]:
        """Logos of all sizes, and things that are no logo."""
        scene = Scene(self._ground(rng), rng, calming=0.55)
        large = [log_uniform(rng, 70, 0.65 * self._side)] * (rng.random() < 0.35)
        labels = self._add(scene, large + [log_uniform(rng, 12, 70) for _ in range(rng.integers(4, 11))])
        if rng.random() < 0.4:
            scene.add_decoy(log_uniform(rng, 25, 110))
        return scene.picture, Labels.joined([labels, self._print(scene, 0.45)])

    def _print(self, scene: Scene, chance: float) -> Labels:
        rng = scene.rng
        if rng.random() > chance:
            return Labels()
        placed = scene.add(self._small_print.draw(rng), rng.uniform(0.35, 0.85) * scene.picture.shape[1], own_colours=0)
        return Labels(lines=placed.lines) if placed else Labels()

    def _real(self, rng: Rng) -> tuple[Floats, Labels]:
        ground = self._ground(rng)
        labelled = _real_ground(pick(rng, self._photos), ground, rng)
        scene = Scene(ground, rng, taken=labelled)
        added = self._add(scene, [log_uniform(rng, 13, 60) for _ in range(rng.integers(4))])
        return scene.picture, Labels.joined([Labels(labelled, unread=as_boxes([0, 0, self._side, self._side])), added])

    def _goods(self, rng: Rng) -> tuple[Floats, Labels]:
        """Objects with logos on them. An object's own outline is no logo, though it may look like a symbol."""
        side, backgrounds = self._side, self._corpus.backgrounds
        ground, labels = studio(rng, side, side) if rng.random() < 0.6 else self._ground(rng), []
        split = int(rng.integers(side // 3, 2 * side // 3))
        for top, bottom in pick(rng, ([(0, side)], [(0, split), (split, side)])):
            height, width = int((bottom - top) * rng.uniform(0.75, 1)), int(side * rng.uniform(0.45, 1))
            surface = Scene(goods_surface(rng, backgrounds, height, width), rng, calming=0.3)
            scales = [min(height, width) * rng.uniform(0.25, 0.55), *(log_uniform(rng, 12, 40) for _ in range(3))]
            own = self._add(surface, scales, plain=0.55)
            left = int(rng.integers(side - width + 1))
            window = np.s_[top : top + height, left : left + width]
            ground[window] = over(ground[window], surface.picture, goods_outline(rng, height, width, own.boxes))
            labels.append(own.moved(np.ones(2), np.array([left, top])))
        return ground, Labels.joined(labels)

    def _arena(self, rng: Rng) -> tuple[Floats, Labels]:
        def sponsor() -> Mark:
            return max((self._mark(rng) for _ in range(3)), key=lambda mark: min(mark.aspect, 3.5))

        picture, signs = draw_arena(rng, self._corpus.backgrounds, sponsor, self._side)
        guessed = np.array([isinstance(mark, Artwork) for mark in signs.marks], bool)
        return picture, Labels(signs.boxes, signs.lines, signs.boxes[guessed])

    def _poster(self, rng: Rng) -> tuple[Floats, Labels]:
        """One logo that fills much or all of the picture, which may be squashed."""
        side = self._side
        scene = Scene(studio(rng, side, side) if rng.random() < 0.55 else self._ground(rng), rng)
        pose = Pose.random(rng, turned=0.2) if rng.random() < 0.35 else Pose(stretch=log_uniform(rng, 0.4, 1.1))
        mark = self._mark(rng)
        placed = scene.add(mark, 0.78 * side, pose, 0.7) or scene.add(mark, 0.6 * side, pose, 0.7)
        if placed is None:
            return scene.picture, Labels()
        labels = Labels.joined([_labels(mark, placed), self._add(scene, [30]), self._print(scene, 0.4)])
        margins = rng.uniform(0, pick(rng, (6, 25, 60)), 4) * [-1, -1, 1, 1]
        left, top, right, bottom = clip((placed.box + margins)[None], side, side)[0].round().astype(int).tolist()
        zoom = np.minimum(side / np.array([right - left, bottom - top]), side / max(right - left, bottom - top) * 1.5)
        origin = np.minimum([left, top], side - side / zoom)
        picture = cv2.warpAffine(scene.picture, np.column_stack([np.diag(zoom), -origin * zoom]), (side, side))
        return picture, labels.moved(zoom, -origin * zoom)

    def _mark(self, rng: Rng) -> Mark:
        return (self._names if rng.random() < 0.45 else self._artwork).draw(rng)

    def _add(self, scene: Scene, scales: list[float], plain: float = 0.2) -> Labels:
        """Add logos whose areas are about `scales` squared; a share `plain` are bare symbols."""
        rng, labels = scene.rng, []
        for scale in sorted(scales, reverse=True):
            mark = self._symbols.draw(rng) if rng.random() < plain else self._mark(rng)
            pose, draw, own_colours = Pose.random(rng, turned=0.35), rng.random(), 0.45
            if draw < 0.04:
                pose = Pose(turn=rng.normal(pick(rng, (-1, 1)) * math.pi / 2, 0.15))
            elif draw < 0.07 and self._badges:
                mark, own_colours = pick(rng, self._badges), 1
            elif draw < 0.11:
                mark, own_colours = type(mark)(lettered.chromed(rng, mark).rgba, mark.lettering), 1
            long_side = min(scale * math.sqrt(max(mark.aspect, 1 / mark.aspect)), 0.88 * scene.picture.shape[1])
            attempts = (scene.add(mark, side, pose, own_colours) for side in (long_side, max(long_side * 0.7, 14)))
            if placed := next(filter(None, attempts), None):
                labels.append(_labels(mark, placed))
        return Labels.joined(labels)
