"""A labelled data set in memory, whatever layout it came from."""

from dataclasses import dataclass
from pathlib import Path

from logoscope.core.arrays import Boxes, Indices


@dataclass(frozen=True, slots=True)
class Sample:
    """One picture and its boxes, in pixels of the picture as a viewer shows it."""

    path: Path
    width: int
    height: int
    boxes: Boxes
    labels: Indices  # into the set's `brands`
    crowd: Indices  # booleans: a region of many logos, which scoring ignores


@dataclass(frozen=True)
class LabelledSet:
    brands: tuple[str, ...]
    samples: tuple[Sample, ...]
