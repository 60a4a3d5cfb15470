"""Labels as a file states them, and the checks that turn them into samples. Every layout's reader ends here."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.core.brands import normal_name
from logoscope.core.errors import UnreadableFileError
from logoscope.datasets.frames import Corners, Frame, frame_of
from logoscope.datasets.labelled import LabelledSet, Sample, Split
from logoscope.datasets.problems import Problems

_SLACK = 1.0  # pixels by which rounding may push a box over the edge


class DraftBox(NamedTuple):
    place: str  # where in its file, such as "line 3"
    brand: str
    corners: Corners
    crowd: bool = False


@dataclass(slots=True)
class Draft:
    """One picture's labels, unchecked."""

    source: str  # the label file, and the place in it
    picture: Path
    size: tuple[float, float] | None = None  # as the label states it
    split: Split | None = None
    relative: bool = False  # corners are fractions of the picture's sides
    broken: bool = False
    boxes: list[DraftBox] = field(default_factory=list)

    def reject(self, problems: Problems, place: str, cause: str) -> None:
        """One bad box spoils the picture: without it, a logo would count as background."""
        problems.error(f"{self.source}, {place}", cause)
        self.broken = True


def number(value: object, name: str) -> float:
    """A finite number, or its text. Raises a ValueError whose message is for the user."""
    if value is None:
        raise ValueError(f"{name} is missing")
    try:
        if math.isfinite(result := float(value)):  # type: ignore[arg-type]
            return result
    except (TypeError, ValueError, OverflowError):
        pass
    raise ValueError(f"{name} is {value!r:.40}, which is not a number")


def stated_size(width: object, height: object) -> tuple[float, float] | None:
    """None where a label gives no usable size, such as 0 × 0: the picture knows."""
    try:
        size = number(width, "width"), number(height, "height")
    except ValueError:
        return None
    return size if min(size) >= 1 else None


def brand_name(written: object) -> str:
    name = normal_name(str(written)) if isinstance(written, str | int | float) else ""
    if not name:
        raise ValueError("the brand has no name")
    if not name.isprintable() and any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise ValueError(f"the brand's name, {name!r}, holds a control character")
    return name


def _checked(draft: Draft, box: DraftBox, frame: Frame, problems: Problems) -> Corners:
    """The box in the picture's pixels, corners in order and inside it."""
    source = f"{draft.source}, {box.place}"
    if box.corners[0] > box.corners[2] or box.corners[1] > box.corners[3]:
        problems.note(source, "the box's corners were in the wrong order")
    left, top, right, bottom = frame.place(box.corners)
    if left == right or top == bottom:
        raise ValueError("the box has no area")
    if not draft.relative and max(box.corners) <= 2 and right - left < 1 and bottom - top < 1:
        raise ValueError("the numbers look like fractions of the picture's sides, not pixels")
    inside = max(left, 0), max(top, 0), min(right, frame.width), min(bottom, frame.height)
    if inside[0] >= inside[2] or inside[1] >= inside[3]:
        hint = "; YOLO's numbers are fractions of its sides, 0 to 1" if draft.relative else ""
        raise ValueError(f"the box lies outside the {frame.width} × {frame.height} picture{hint}")
    if min(left, top, frame.width - right, frame.height - bottom) < -_SLACK:
        problems.note(source, "the box ran over the picture's edge and was cut there")
    return inside


def _sample(draft: Draft, frame: Frame, brands: dict[str, int], problems: Problems) -> Sample | None:
    boxes = []
    for box in draft.boxes:
        try:
            boxes.append(_checked(draft, box, frame, problems))
        except ValueError as error:
            draft.reject(problems, box.place, str(error))
    if draft.broken:
        return None
    labels = np.array([brands[box.brand] for box in draft.boxes], np.intp)
    crowd = np.array([box.crowd for box in draft.boxes], bool)
    return Sample(draft.picture, frame.width, frame.height, as_boxes(boxes), labels, crowd, draft.split)


def settle(brands: Iterable[str], drafts: Iterable[Draft], problems: Problems, open_pictures: bool) -> LabelledSet:
    """The sound drafts as samples; what is wrong with the others goes into `problems`."""
    index = {brand: label for label, brand in enumerate(dict.fromkeys(brands))}
    samples = []
    first_of: dict[Path, Draft] = {}
    for draft in drafts:
        if (first := first_of.setdefault(draft.picture, draft)) is not draft:
            problems.error(draft.source, f"{draft.picture.name} is labelled twice, also in {first.source}")
            continue
        try:
            frame = frame_of(draft.picture, draft.size, draft.relative, open_pictures)
        except UnreadableFileError as error:
            problems.error(draft.source, f"its picture {error}")
            continue
        if frame.remark:
            problems.note(draft.source, frame.remark)
        if sample := _sample(draft, frame, index, problems):
            samples.append(sample)
    return LabelledSet(tuple(index), tuple(samples), problems.summary())
