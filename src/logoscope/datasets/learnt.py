"""The record of which photos a model learnt from, so that it is not scored on them."""

import json
from pathlib import Path

from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import write_text
from logoscope.datasets.labelled import LabelledSet, Sample

FORMAT_VERSION = 1
LEARNT = "training-photos.json"


def record_learnt(labelled: LabelledSet, folder: Path) -> None:
    """Photos are recorded by digest, which survives moving, renaming and `data convert`."""
    record = {"version": FORMAT_VERSION, "sha256": sorted(set(map(Sample.digest, labelled.samples)))}
    write_text(folder / LEARNT, json.dumps(record, indent=0) + "\n")


def read_learnt(folder: Path) -> frozenset[str]:
    """The digests that a model's folder records; none where it has no record."""
    path = folder / LEARNT
    if not path.is_file():
        return frozenset()
    try:
        record = json.loads(path.read_bytes())
        if record["version"] > FORMAT_VERSION:
            raise UnreadableFileError(path, "a newer Logoscope wrote it; upgrade to open it")
        return frozenset(record["sha256"])
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadableFileError(path, "it is damaged, or was not written by `logoscope train`") from error
