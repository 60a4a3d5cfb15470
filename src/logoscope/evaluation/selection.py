"""Choosing the pictures of a set that make a fair test."""

from dataclasses import replace
from typing import Literal

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet, Split
from logoscope.datasets.split import own_split


def _part(labelled: LabelledSet, split: Split | Literal["all"]) -> LabelledSet:
    part = labelled if split == "all" else own_split(labelled, split)
    if not part.samples:
        raise LogoscopeError(f"the set has no {split} pictures")
    return part


def select(
    labelled: LabelledSet, split: Split | Literal["all"] | None, learnt: frozenset[str]
) -> tuple[str, LabelledSet]:
    """The name and pictures of a split. By default, those that the set holds out, less any in the digests `learnt`."""
    if split is not None:
        return split, _part(labelled, split)
    present = {sample.split for sample in labelled.samples}
    split = "test" if "test" in present else "val" if "val" in present else "all"
    part = _part(labelled, split)
    unseen = tuple(sample for sample in part.samples if not learnt or sample.digest() not in learnt)
    if len(unseen) == len(part.samples):
        return split, part
    if not unseen:
        note = "the model learnt from every one of these photos, so the scores say nothing about new ones"
        return "train", replace(part, notes=(*part.notes, note))
    note = f"photos left out because the model learnt from them: {len(part.samples) - len(unseen):,}"
    return "held-out" if split == "all" else split, replace(part, samples=unseen, notes=(*part.notes, note))
