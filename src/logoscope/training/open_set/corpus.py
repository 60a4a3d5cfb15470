"""What the brand-agnostic models learn from: artwork, made-up logos, backgrounds and some labelled photos."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.synthesis import invent
from logoscope.synthesis.chance import Rng
from logoscope.synthesis.marks import Mark


class MarkLibrary:
    """Numbered marks, each made or read when first asked for."""

    def __init__(self, makers: Sequence[Callable[[], Mark]]) -> None:
        self._makers = makers
        self._made: dict[int, Mark] = {}

    def __len__(self) -> int:
        return len(self._makers)

    def __getitem__(self, index: int) -> Mark:
        if index not in self._made:
            self._made[index] = self._makers[index]()
        return self._made[index]

    def draw(self, rng: Rng) -> Mark:
        return self[int(rng.integers(len(self)))]


def invented_marks(count: int, fonts: Sequence[Path | None], seed: int) -> list[Callable[[], Mark]]:
    """Makers of wordmarks, abstract symbols and lockups of the two."""

    def make(index: int) -> Mark:
        return invent.any_logo(np.random.default_rng([seed, index]), fonts)

    return [partial(make, index) for index in range(count)]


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
    crops: Sequence[LabelledPhoto] = ()  # pictures of a logo alone, for the embedder
