"""The record of which photos a model learnt from, so that it is not scored on them."""

from pathlib import Path

from logoscope.core.stored import VersionedFile, read_versioned
from logoscope.datasets.labelled import LabelledSet, Sample

LEARNT = "training-photos.json"


class _Record(VersionedFile):
    sha256: list[str]


def record_learnt(labelled: LabelledSet, folder: Path) -> None:
    """Photos are recorded by digest, which survives moving, renaming and `data convert`."""
    _Record(sha256=sorted(set(map(Sample.digest, labelled.samples)))).save(folder / LEARNT)


def read_learnt(folder: Path) -> frozenset[str]:
    """The digests that a model's folder records; none where it has no record."""
    path = folder / LEARNT
    return frozenset(read_versioned(_Record, path, "`logoscope train`").sha256 if path.is_file() else ())
