"""Choosing the pictures of a set that make a fair test."""

from dataclasses import replace
from typing import Literal

from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.datasets.labelled import LabelledSet, Sample, Split
from logoscope.datasets.learnt import Learnt
from logoscope.datasets.split import own_split


def _part(labelled: LabelledSet, split: Split | Literal["all"]) -> LabelledSet:
    part = labelled if split == "all" else own_split(labelled, split)
    if not part.samples:
        raise LogoscopeError(f"the set has no {split} pictures")
    return part


def _noted(part: LabelledSet, *notes: str) -> LabelledSet:
    return replace(part, notes=(*part.notes, *notes))


def _by_use(part: LabelledSet, learnt: Learnt) -> tuple[list[Sample], list[Sample], list[Sample]]:
    """The photos that the model was trained on, those that it was validated on, and the others."""
    uses: tuple[list[Sample], list[Sample], list[Sample]] = [], [], []
    for sample, digest in zip(part.samples, ordered_map(Sample.digest, part.samples), strict=True):
        uses[0 if digest in learnt.sha256 else 1 if digest in (learnt.validation or ()) else 2].append(sample)
    return uses


def _fairest(name: str, part: LabelledSet, learnt: Learnt) -> tuple[str, LabelledSet]:
    trained, validated, unseen = _by_use(part, learnt)
    if not trained and not validated:
        return name, part
    if not unseen and not validated:
        note = "the model learnt from every one of these photos, so the scores say nothing about new ones"
        return "train", _noted(part, note)
    notes = [f"photos left out because the model learnt from them: {len(trained):,}"] if trained else []
    if not unseen:
        notes.append("these photos chose and calibrated the model, so new ones will score a little lower")
        return "val", _noted(part.with_samples(validated), *notes)
    if validated:
        notes.append(f"photos left out because they chose and calibrated the model: {len(validated):,}")
    if name == "all" and learnt.validation is None:
        notes.append("the model does not record its validation photos, which are probably among these")
        name = "val"
    return "held-out" if name == "all" else name, _noted(part.with_samples(unseen), *notes)


def select(
    labelled: LabelledSet, split: Split | Literal["all"] | None, learnt: Learnt | None
) -> tuple[str, LabelledSet]:
    """The name and pictures of a split. By default, those that the set holds out, less any that the model knows."""
    present = {sample.split for sample in labelled.samples}
    name = split or ("test" if "test" in present else "val" if "val" in present else "all")
    part = _part(labelled, name)
    if learnt is None or not (learnt.sha256 or learnt.validation):
        return name, part
    if split is None:
        return _fairest(name, part, learnt)
    known = len(part.samples) - len(_by_use(part, learnt)[2])
    return name, _noted(part, f"photos that the model was trained or validated on: {known:,}") if known else part
