"""The record of which photos a model learnt from, so that it is not scored on them."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import field_serializer

from logoscope.core.stored import VersionedFile, read_versioned
from logoscope.datasets.labelled import Sample

LEARNT = "training-photos.json"


class Learnt(VersionedFile):
    """Photos are recorded by digest, which survives moving, renaming and `data convert`."""

    sha256: frozenset[str]  # trained on
    validation: frozenset[str] | None = None  # chose the checkpoint and calibrated it; 0.2.0 did not record them

    @field_serializer("sha256", "validation")
    def _in_order(self, digests: frozenset[str] | None) -> list[str] | None:
        return None if digests is None else sorted(digests)


def read_learnt(model: Path) -> Learnt | None:
    """The record in a folder, or beside one of its files; None where there is none."""
    path = (model if model.is_dir() else model.parent) / LEARNT
    return read_versioned(Learnt, path, "`logoscope train`") if path.is_file() else None


def learnt_from(train: Iterable[Sample], validation: Iterable[Sample] = (), start: Learnt | None = None) -> Learnt:
    """A model also knows the photos of the one that it started from."""
    trained, validated = (frozenset(map(Sample.digest, samples)) for samples in (train, validation))
    if start:
        trained, validated = trained | start.sha256, validated.union(start.validation or ())
    return Learnt(sha256=trained, validation=validated - trained)
