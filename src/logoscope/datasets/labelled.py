"""A labelled data set in memory, whatever layout it came from."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypeAlias

from logoscope.core.arrays import Boxes, Indices
from logoscope.core.files import file_digest

Split: TypeAlias = Literal["train", "val", "test"]
SPLITS: tuple[Split, ...] = ("train", "val", "test")


@dataclass(frozen=True, slots=True)
class Sample:
    """One picture and its boxes, in pixels of the picture as a viewer shows it."""

    path: Path
    width: int
    height: int
    boxes: Boxes
    labels: Indices  # into the set's `brands`
    crowd: Indices  # booleans: a region of many logos, or a VOC `difficult` one, which scoring ignores
    split: Split | None = None  # where the set itself puts it
    segmentations: tuple[Any, ...] = ()  # none, or a COCO `segmentation` for each box; only written, never read

    def digest(self) -> str:
        """The picture file's SHA-256, as `find` records it."""
        return file_digest(self.path)


@dataclass(frozen=True)
class LabelledSet:
    brands: tuple[str, ...]
    samples: tuple[Sample, ...]
    notes: tuple[str, ...] = ()  # what reading mended or left out, to be shown to the user

    def with_samples(self, samples: Iterable[Sample]) -> "LabelledSet":
        return replace(self, samples=tuple(samples))
