"""Reviewed pictures as a labelled set."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import Sample
from logoscope.datasets.write import Layout, write_samples
from logoscope.media.drawing import write_picture
from logoscope.review.decisions import Decisions
from logoscope.review.pictures import reviewed_pictures, searched_picture
from logoscope.search.photos import CANDIDATE_FLOOR


def export_labels(decisions: Decisions, layout: Layout, out: Path, min_score: float | None = None) -> None:
    """Writes each photo or frame on which a decision was made, with its labels.

    Accepted hits are labels. Undecided ones are marked as crowds, so that they count neither as logo nor as background.
    That holds for all that a search stores by default, and `min_score` can only reach further down.
    """
    if not (reviewed := list(reviewed_pictures(decisions))):
        raise LogoscopeError("there is nothing to export yet: accept or reject a hit first")
    run = decisions.run
    brands = sorted({*run.manifest.brands, *(decision.brand for decision in decisions)})
    floor = CANDIDATE_FLOOR if min_score is None else min(min_score, CANDIDATE_FLOOR)

    def samples(frames: Path) -> Iterator[Sample]:
        for result, _ in reviewed:
            path = run.locate(result.source)
            if result.time is not None:
                path = frames / f"{path.stem[:50]}-{result.time:.3f}s.jpg"
                write_picture(path, searched_picture(run, result.source, result.time).pixels, quality=95)
            yield _sample(decisions, result, path, brands, floor)

    with TemporaryDirectory() as frames:
        write_samples(samples(Path(frames)), brands, layout, out)


def export_coco(decisions: Decisions, out: Path, min_score: float | None = None) -> None:
    """`export_labels` as `annotations.json` and `images/`."""
    export_labels(decisions, "coco", out, min_score)


def _sample(decisions: Decisions, result: Result, path: Path, brands: list[str], floor: float) -> Sample:
    boxes, labels, undecided = [], [], []
    for found in decisions.hits(result):
        decision = decisions.on(result, found)
        if (counted := decision.judge(found) if decision else found) and counted.score >= floor:
            boxes.append(counted.box)
            labels.append(brands.index(counted.brand))
            undecided.append(decision is None)
    return Sample(
        path, result.width, result.height, as_boxes(boxes), np.array(labels, np.intp), np.array(undecided, bool)
    )
