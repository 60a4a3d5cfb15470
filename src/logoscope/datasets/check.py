"""Looking for everything that is wrong with a set, including what reading it would not show."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from logoscope.core.parallel import ordered_map
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.problems import Problems
from logoscope.datasets.read import decoding_fault, inspect_labels
from logoscope.datasets.tree import brand_key


def _check_pictures(labelled: LabelledSet, problems: Problems, progress: Callable[[int, int], None] | None) -> None:
    first_of: dict[str, Sample] = {}
    faults = zip(labelled.samples, ordered_map(decoding_fault, labelled.samples), strict=True)
    for done, (sample, fault) in enumerate(faults, 1):
        if fault:
            problems.error(sample.path, fault)
        elif (first := first_of.setdefault(sample.digest(), sample)) is not sample:
            leak = ", which is in another split" if first.split != sample.split else ""
            problems.note(sample.path, f"it is a copy of {first.path}{leak}")
        if progress:
            progress(done, len(labelled.samples))


def _check_boxes(labelled: LabelledSet, problems: Problems) -> None:
    for sample in labelled.samples:
        counts = Counter(zip(sample.labels.tolist(), map(tuple, sample.boxes.tolist()), strict=True))
        for (label, _), count in counts.items():
            if count > 1:
                problems.note(sample.path, f"it has the same {labelled.brands[label]} box {count} times")


def _check_brands(path: Path, labelled: LabelledSet, problems: Problems) -> None:
    used = {label for sample in labelled.samples for label in sample.labels.tolist()}
    first_of: dict[str, str] = {}
    for label, brand in enumerate(labelled.brands):
        if (first := first_of.setdefault(brand_key(brand), brand)) != brand:
            problems.note(path, f"{first} and {brand} count as two brands")
        if label not in used:
            problems.note(path, f"the brand {brand} has no sound boxes")


def check_labels(path: Path, progress: Callable[[int, int], None] | None = None) -> tuple[LabelledSet, Problems]:
    """Like `inspect_labels`, but also decodes every picture, and looks for copies and for two spellings of a brand."""
    labelled, problems = inspect_labels(path)
    _check_pictures(labelled, problems, progress)
    _check_boxes(labelled, problems)
    _check_brands(path, labelled, problems)
    return labelled, problems
