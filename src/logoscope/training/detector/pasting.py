"""Logos cut from photos and pasted into other pictures, so that a few photos' logos are seen on many grounds."""

from dataclasses import dataclass

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area, as_boxes, clip, intersection
from logoscope.media.crops import resize
from logoscope.synthesis.chance import Rng, log_uniform
from logoscope.synthesis.paint import over, to_pixels
from logoscope.training.detector.data import Example, Source

_PATCHES = 3  # tried for each picture
_EMPTY_SHARE = 0.25  # of patches, which show no logo, so that being pasted is no clue
_MARGINS = (0.15, 0.6)  # of a logo's size: its own ground, which fades into the new one
_SCALES = (0.7, 1.4)
_MOST = 0.7  # of the picture's sides
_PLACES = 12


def _fade(length: int, start: float, stop: float) -> Floats:
    """Along one side of a patch: 1 over the logo, and falling to 0 at both ends."""
    centres = np.arange(length) + 0.5
    rise, fall = centres / max(start, 0.5), (length - centres) / max(length - stop, 0.5)
    return np.minimum(1.5 * np.minimum(rise, fall), 1).astype(np.float32)


def _cut(photo: Example, rng: Rng) -> Example | None:
    """A logo, or a place of its size without one, and the ground around it. None where another logo is in the way."""
    index, extent = int(rng.integers(len(photo.boxes))), np.array(photo.pixels.shape[1::-1])
    box, labels, others = photo.boxes[[index]], photo.labels[[index]], np.delete(photo.boxes, index, 0)
    if rng.random() < _EMPTY_SHARE:
        shift = rng.random(2) * (extent - (box[0, 2:] - box[0, :2])) - box[0, :2]
        box, labels, others = as_boxes(box + np.tile(shift, 2)), labels[:0], photo.boxes
    margin = 2 + rng.uniform(*_MARGINS) * np.sqrt(area(box)[0])
    window = clip(as_boxes(box + margin * np.array([-1, -1, 1, 1])), *extent).round()
    if intersection(window, others).any():
        return None
    left, top, right, bottom = window[0].astype(int)
    return Example(photo.pixels[top:bottom, left:right], as_boxes(box - [left, top, left, top]), labels)


def _paste(pixels: Pixels, taken: Boxes, patch: Example, rng: Rng) -> Boxes | None:
    """Draws the patch where it covers nothing `taken`, and returns its box there."""
    extent, own = np.array(pixels.shape[1::-1]), np.array(patch.pixels.shape[1::-1])
    size = np.maximum(own * min(log_uniform(rng, *_SCALES), float((_MOST * extent / own).min())), 1).astype(int)
    corners = rng.integers(extent - size + 1, size=(_PLACES, 2))
    free = corners[~intersection(as_boxes(np.hstack([corners, corners + size])), taken).any(axis=1)]
    if not len(free):
        return None
    (left, top), (width, height), box = free[0], size.tolist(), patch.boxes[0] * np.tile(size / own, 2)
    alpha = np.outer(_fade(height, box[1], box[3]), _fade(width, box[0], box[2]))
    ground = pixels[top : top + height, left : left + width]
    paint = resize(patch.pixels, width, height).astype(np.float32)
    ground[:] = to_pixels(over(ground.astype(np.float32), paint, alpha))
    return as_boxes(box + np.tile(free[0], 2))


@dataclass(frozen=True)
class PastedSource:
    """The pictures of `grounds`, with logos from those of `photos`. No labelled logo is covered."""

    grounds: Source
    photos: Source

    @property
    def brands(self) -> tuple[str, ...]:
        return self.grounds.brands

    def draw(self, rng: Rng) -> Example:
        pixels, boxes, labels = self.grounds.draw(rng)
        pixels = pixels.copy()
        for photo in (self.photos.draw(rng) for _ in range(_PATCHES)):
            patch = _cut(photo, rng) if len(photo.boxes) else None
            if patch and (box := _paste(pixels, boxes, patch, rng)) is not None and len(patch.labels):
                boxes, labels = np.concatenate([boxes, box]), np.concatenate([labels, patch.labels])
        return Example(pixels, boxes, labels)
