"""Pairing the brands that were looked for with the brands that are labelled."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.tree import brand_key

_NAMES_SHOWN = 12


@dataclass(frozen=True)
class SharedBrands:
    labelled: LabelledSet  # every picture, with the shared brands' boxes, under the names that detections use
    not_sought: tuple[str, ...]  # labelled, but not looked for
    not_labelled: tuple[str, ...]  # looked for, but unknown to the set


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


def _partners(names: Sequence[str], sought: Sequence[str]) -> dict[str, str]:
    """The same name or, failing that, the same but for case, spaces, `_` and `-`."""
    spellings = defaultdict(list)
    for brand in sought:
        spellings[brand_key(brand)].append(brand)
    partners = {}
    for name in names:
        alike = spellings[brand_key(name)]
        if name not in alike and len(alike) > 1:
            raise LogoscopeError(f"the labelled brand {name} may be any of {listed(alike)}; give those one name")
        if alike:
            partners[name] = name if name in alike else alike[0]
    return partners


def share_brands(labelled: LabelledSet, sought: Sequence[str], keep_all: bool = False) -> SharedBrands:
    """With `keep_all`, a labelled brand is scored even if `sought` lacks it."""
    partners = _partners(labelled.brands, sought)
    if not partners and (sought or not keep_all):
        raise LogoscopeError(
            f"no brand is on both sides: the labels have {listed(labelled.brands)}, and the search {listed(sought)}"
        )
    if keep_all:
        partners = {name: partners.get(name, name) for name in labelled.brands}
    index = {brand: label for label, brand in enumerate(dict.fromkeys(partners.values()))}
    new_labels = np.array([index[partners[name]] if name in partners else -1 for name in labelled.brands], np.intp)

    def narrowed(sample: Sample) -> Sample:
        labels = new_labels[sample.labels]
        kept = labels >= 0
        return replace(sample, boxes=sample.boxes[kept], labels=labels[kept], crowd=sample.crowd[kept])

    return SharedBrands(
        LabelledSet(tuple(index), tuple(map(narrowed, labelled.samples))),
        not_sought=tuple(name for name in labelled.brands if name not in partners),
        not_labelled=tuple(brand for brand in sought if brand not in index),
    )
