"""Labels that a detector can learn from, made by searching photos that have none."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from logoscope.core.boxes import as_boxes, containment
from logoscope.core.detections import Result
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.core.stored import VersionedFile
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.media.discovery import photo_files
from logoscope.search.logos import Logos, open_spotter
from logoscope.search.photos import content_digest, search_photo

MODEL_LABELS = "model-labels.json"
SURE = 0.7

_SAME_LOGO = 0.5  # of the smaller box


class _Searched(VersionedFile):
    fingerprint: str  # the spotter's
    records: dict[str, dict[str, Any]]  # by the photo's digest


def as_sample(path: Path, result: Result, brands: Sequence[str]) -> Sample:
    """Sure hits are labels, and the other boxes crowds, which training hides.

    A name that was only read may not be the logo, so it is never sure. Other boxes on a sure hit are left out: grey
    around a logo would give it away.
    """
    sure = [found for found in result.detections if found.score >= SURE and found.basis != "name"]
    others = [found for found in result.at_least(0) if found not in sure]
    overlap = containment(*(as_boxes([found.box for found in part]) for part in (others, sure)))
    kept = sure + [found for found, own in zip(others, overlap, strict=True) if own.max(initial=0) < _SAME_LOGO]
    labels = np.array([brands.index(found.brand) for found in kept], np.intp)
    crowd = np.arange(len(kept)) >= len(sure)
    return Sample(path, result.width, result.height, as_boxes([found.box for found in kept]), labels, crowd)


def model_labels(
    logos: Logos,
    photos: Path,
    out: Path,
    effort: str = DEFAULT_EFFORT,
    progress: Callable[[int, int], None] | None = None,
) -> LabelledSet:
    """The photos of a folder with what `find` sees in them, as `train_on_artwork` takes them for `found`.

    Args:
        out: the training's folder. The hits are kept in it, so that a run that goes on searches no photo twice.
        progress: gets (done, total).
    """
    if not (paths := photo_files(photos)):
        raise LogoscopeError(f"{photos} holds no photos")
    spotter, file = open_spotter(logos, effort), out / MODEL_LABELS
    searched = _Searched.load(file) if file.exists() else None
    if searched is None or searched.fingerprint != spotter.fingerprint:
        searched = _Searched(fingerprint=spotter.fingerprint, records={})
    records, known = searched.records, len(searched.records)

    def look(path: Path) -> Result:
        try:
            record = records.get(content_digest(path))
        except UnreadableFileError as error:
            return Result(path.name, error=error.cause)
        # Through a record either way, so that a run that goes on gets the same rounding.
        return Result.from_record(record or search_photo(spotter, path, path.name, SURE).to_record())

    samples: dict[str, Sample] = {}
    notes = []
    try:
        for done, (path, result) in enumerate(zip(paths, ordered_map(look, paths), strict=True), 1):
            if result.sha256 is None:
                notes.append(f"passed over {path}: {result.error}")
            else:
                records[result.sha256] = result.to_record()
                samples.setdefault(result.sha256, as_sample(path, result, spotter.brands))
            if progress:
                progress(done, len(paths))
    finally:
        if len(records) > known:
            searched.save(file)
    return LabelledSet(spotter.brands, tuple(samples.values()), tuple(notes))
