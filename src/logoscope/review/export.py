"""Reviewed pictures as a labelled set."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import Sample
from logoscope.datasets.write import write_samples
from logoscope.media.drawing import write_picture
from logoscope.review.decisions import Decisions
from logoscope.review.pictures import reviewed_pictures, searched_picture


def export_coco(decisions: Decisions, out: Path, min_score: float | None = None) -> None:
    """Writes `annotations.json` and `images/`, for each photo or frame on which a decision was made.

    Accepted hits are labels. Undecided ones from `min_score` (by default the search's) are marked as crowds, so that
    they count neither as logo nor as background.
    """
    if not (reviewed := list(reviewed_pictures(decisions))):
        raise LogoscopeError("there is nothing to export yet: accept or reject a hit first")
    run = decisions.run
    brands = sorted({*run.manifest.brands, *(decision.brand for decision in decisions)})
    threshold = run.manifest.min_score if min_score is None else min_score

    def samples(frames: Path) -> Iterator[Sample]:
        for result, _ in reviewed:
            path = run.locate(result.source)
            if result.time is not None:
                path = frames / f"{path.stem[:50]}-{result.time:.3f}s.jpg"
                write_picture(path, searched_picture(run, result.source, result.time).pixels, quality=95)
            yield _sample(decisions, result, path, brands, threshold)

    with TemporaryDirectory() as frames:
        write_samples(samples(Path(frames)), brands, "coco", out)


def _sample(decisions: Decisions, result: Result, path: Path, brands: list[str], min_score: float) -> Sample:
    boxes, labels, undecided = [], [], []
    for found in result.at_least(0):
        decision = decisions.on(result, found)
        if decision.verdict == "accepted" if decision else found.score >= min_score:
            boxes.append(found.box)
            labels.append(brands.index((decision or found).brand))
            undecided.append(decision is None)
    return Sample(
        path, result.width, result.height, as_boxes(boxes), np.array(labels, np.intp), np.array(undecided, bool)
    )
