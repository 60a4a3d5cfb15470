"""Copying a set into another layout."""

from dataclasses import replace
from pathlib import Path

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.read import read_labels
from logoscope.datasets.write import Layout, write_labels
from logoscope.media.staging import require_empty, staged

_CROWDS_BECOME = {
    "voc": "are marked `difficult`",
    "yolo": "were greyed out, as YOLO has no mark for them",
}


def convert_labels(data: Path, layout: Layout, out: Path, *, skip_broken: bool = False) -> LabelledSet:
    """Writes `data`, pictures included, into a new or empty folder. Returns what was read, with notes on the change."""
    if data.is_dir() and out.resolve().is_relative_to(data.resolve()):
        raise LogoscopeError(f"{out} lies inside {data}, which would then hold two sets; choose another folder")
    require_empty(out, "convert")
    labelled = read_labels(data, skip_broken=skip_broken)
    with staged(out, "convert") as stage:  # Half a VOC folder would look like a whole one.
        write_labels(labelled, layout, stage)
    crowds = sum(int(sample.crowd.sum()) for sample in labelled.samples)
    if crowds and layout in _CROWDS_BECOME:
        note = f"crowd or difficult boxes ({crowds:,}) {_CROWDS_BECOME[layout]}"
        return replace(labelled, notes=(*labelled.notes, note))
    return labelled
