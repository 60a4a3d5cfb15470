"""What the brand-agnostic models learn from: artwork, made-up logos, backgrounds and some labelled photos."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import as_boxes
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis import invent, lettered
from logoscope.synthesis.chance import Rng

Crop: TypeAlias = tuple[Pixels, Boxes]  # a picture, and one box in it


def on_paper(mark: Mark) -> Crop:
    rgb = Mark(np.pad(mark.rgba, ((4, 4), (4, 4), (0, 0)))).on_paper()
    return rgb, as_boxes([0, 0, *rgb.shape[1::-1]])


class MarkLibrary:
    """Numbered marks, each made or read when first asked for."""

    def __init__(self, makers: Sequence[Callable[[], Mark]]) -> None:
        self._makers = makers
        self._made: dict[int, Mark] = {}

    @classmethod
    def invented(cls, make: Callable[[Rng], Mark], count: int, seed: int) -> "MarkLibrary":
        return cls(seeded(make, count, seed))

    def __len__(self) -> int:
        return len(self._makers)

    def __getitem__(self, index: int) -> Mark:
        if index not in self._made:
            self._made[index] = self._makers[index]()
        return self._made[index]

    def draw(self, rng: Rng) -> Mark:
        return self[int(rng.integers(len(self)))]


def seeded(make: Callable[[Rng], Mark], count: int, seed: int) -> list[Callable[[], Mark]]:
    def numbered(index: int) -> Mark:
        return make(np.random.default_rng([seed, index]))

    return [partial(numbered, index) for index in range(count)]


def invented_marks(count: int, fonts: Sequence[Path | None], seed: int) -> list[Callable[[], Mark]]:
    """Makers of wordmarks, abstract symbols and lockups of the two."""
    return seeded(partial(invent.any_logo, fonts=fonts), count, seed)


@dataclass(frozen=True)
class LabelledPhoto:
    """A real photo with a brand name for each box."""

    pixels: Pixels
    boxes: Boxes
    brands: tuple[str, ...]


@dataclass(frozen=True)
class Corpus:
    marks: MarkLibrary
    backgrounds: Sequence[Pixels]
    fonts: Sequence[Path | None]
    photos: Sequence[LabelledPhoto] = ()  # whole photos, for both models
    crops: Sequence[LabelledPhoto] = ()  # pictures of a logo alone

    def any_mark(self, rng: Rng) -> Mark:
        return lettered.lettered_logo(rng, self.fonts) if rng.random() < 0.25 else self.marks.draw(rng)

    def real_logos(self, least_side: int) -> dict[str, list[Crop]]:
        by_brand = defaultdict(list)
        for photo in (*self.photos, *self.crops):
            for box, brand in zip(photo.boxes, photo.brands, strict=True):
                if (box[2:] - box[:2]).min() >= least_side:
                    by_brand[brand].append((photo.pixels, box[None]))
        return by_brand
