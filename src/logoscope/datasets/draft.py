"""Labels as a file states them, and the checks that turn them into samples. Every layout's reader ends here."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypeAlias

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.core.brands import normal_name
from logoscope.core.errors import UnreadableFileError
from logoscope.datasets.frames import Corners, Frame, frame_of
from logoscope.datasets.labelled import LabelledSet, Sample, Split
from logoscope.datasets.problems import Problems

_SLACK = 1.0  # pixels by which rounding may push a box over the edge
_SLIVER = 0.5  # pixels; a thinner box is a stray click, or what a crop left of one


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

    @contextmanager
    def reading(self, problems: Problems, place: str) -> Iterator[None]:
        """A ValueError in the block rejects the picture."""
        try:
            yield
        except ValueError as error:
            self.reject(problems, place, str(error))

    def pass_over(self, problems: Problems, place: str) -> None:
        problems.note(f"{self.source}, {place}", "points and lines enclose no logo, and were passed over")


Drafts: TypeAlias = tuple[list[str], list[Draft]]  # with the brands that the files declare, in their order
FileReader: TypeAlias = Callable[[Path, Split | None, Problems], Drafts]


def gather(read: FileReader, files: Mapping[Path, Split | None], problems: Problems) -> Drafts:
    """The drafts of several files, joined by brand name. A reader's ValueError is about its whole file."""
    brands: list[str] = []
    drafts: list[Draft] = []
    for path, split in files.items():
        try:
            own_brands, own_drafts = read(path, split, problems)
        except ValueError as error:
            problems.error(path, str(error))
            continue
        brands += own_brands
        drafts += own_drafts
    return brands, drafts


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


def _checked(draft: Draft, box: DraftBox, frame: Frame, problems: Problems) -> Corners | None:
    """The box in the picture's pixels, corners in order and inside it. None for a sliver."""
    source = f"{draft.source}, {box.place}"
    if box.corners[0] > box.corners[2] or box.corners[1] > box.corners[3]:
        problems.note(source, "the box's corners were in the wrong order")
    left, top, right, bottom = frame.place(box.corners)
    if not draft.relative and max(box.corners) <= 2 and 0 < right - left < 1 and 0 < bottom - top < 1:
        raise ValueError("the numbers look like fractions of the picture's sides, not pixels")
    inside = max(left, 0), max(top, 0), min(right, frame.width), min(bottom, frame.height)
    thickness = min(inside[2] - inside[0], inside[3] - inside[1])
    if thickness < -_SLACK:
        hint = "; YOLO's numbers are fractions of its sides, 0 to 1" if draft.relative else ""
        raise ValueError(f"the box lies outside the {frame.width} × {frame.height} picture{hint}")
    if thickness < _SLIVER:
        problems.note(source, "the box is a sliver, with no area in the picture, and was left out")
        return None
    if min(left, top, frame.width - right, frame.height - bottom) < -_SLACK:
        problems.note(source, "the box ran over the picture's edge and was cut there")
    return inside


def _sample(draft: Draft, frame: Frame, brands: dict[str, int], problems: Problems) -> Sample | None:
    boxes, kept = [], []
    for box in draft.boxes:
        try:
            if corners := _checked(draft, box, frame, problems):
                boxes.append(corners)
                kept.append(box)
        except ValueError as error:
            draft.reject(problems, box.place, str(error))
    if draft.broken:
        return None
    labels = np.array([brands[box.brand] for box in kept], np.intp)
    crowd = np.array([box.crowd for box in kept], bool)
    return Sample(draft.picture, frame.width, frame.height, as_boxes(boxes), labels, crowd, draft.split)


def settle(brands: Iterable[str], drafts: list[Draft], problems: Problems, open_pictures: bool) -> LabelledSet:
    """The sound drafts as samples; what is wrong with the others goes into `problems`."""
    used = sorted({box.brand for draft in drafts for box in draft.boxes})
    index = {brand: label for label, brand in enumerate(dict.fromkeys([*brands, *used]))}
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
