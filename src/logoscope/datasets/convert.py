"""Copying a set into another layout."""

import tempfile
from dataclasses import replace
from pathlib import Path

from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.read import read_labels
from logoscope.datasets.write import Layout, write_labels
from logoscope.media.strays import is_stray

_CROWDS_BECOME = {"voc": "are marked `difficult`", "yolo": "became ordinary boxes, as YOLO has no mark for them"}


def convert_labels(data: Path, layout: Layout, out: Path, *, skip_broken: bool = False) -> LabelledSet:
    """Writes `data`, pictures included, into a new or empty folder. Returns what was read, with notes on the change."""
    if data.is_dir() and out.resolve().is_relative_to(data.resolve()):
        raise LogoscopeError(f"{out} lies inside {data}, which would then hold two sets; choose another folder")
    if out.exists() and (not out.is_dir() or not all(is_stray(entry.name) for entry in out.iterdir())):
        raise LogoscopeError(f"{out} is not an empty folder; choose another")
    labelled = read_labels(data, skip_broken=skip_broken)
    out.mkdir(parents=True, exist_ok=True)
    # Half a VOC folder looks like a whole one, so the set is built out of sight.
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=out) as partial:
        write_labels(labelled, layout, Path(partial))
        for entry in sorted(Path(partial).iterdir(), reverse=True):
            entry.rename(out / entry.name)
    crowds = sum(int(sample.crowd.sum()) for sample in labelled.samples)
    if crowds and layout in _CROWDS_BECOME:
        note = f"crowd or difficult boxes ({crowds:,}) {_CROWDS_BECOME[layout]}"
        return replace(labelled, notes=(*labelled.notes, note))
    return labelled
