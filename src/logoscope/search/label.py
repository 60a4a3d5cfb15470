"""Pre-labelling photos with a trained model or with logo files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import DEFAULT_MIN_SCORE, Result
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.core.written import COPIES, Written
from logoscope.datasets.labelled import Sample
from logoscope.datasets.write import Layout, write_samples
from logoscope.media.discovery import input_files, is_video
from logoscope.search.logos import Logos, open_spotter
from logoscope.search.photos import search_photo


@dataclass
class Labelled:
    photos: int = 0
    boxes: int = 0
    unreadable: list[Result] = field(default_factory=list)  # They are left out of the set.


def _photos(inputs: Sequence[Path], out: Path) -> list[Path]:
    """A video counts only where it is named itself, and is then reported as no photo."""
    if missing := [path for path in inputs if not path.exists()]:
        raise LogoscopeError(f"{missing[0]} does not exist")
    files = input_files(inputs, skip=lambda folder: folder.resolve() == out.resolve())
    photos = [path for path in files if path in inputs or not is_video(path)]
    if not photos:
        raise LogoscopeError(f"there are no photos in {', '.join(map(str, inputs))}")
    return photos


def label_photos(
    logos: Logos,
    inputs: Sequence[Path],
    out: Path,
    layout: Layout = "coco",
    min_score: float = DEFAULT_MIN_SCORE,
    progress: Callable[[int, int], None] | None = None,
    effort: str = DEFAULT_EFFORT,
) -> Labelled:
    """Write a labelled set with copies of the photos, also those without a logo. `progress` gets (done, total)."""
    paths, spotter, summary = _photos(inputs, out), open_spotter(logos, effort), Labelled()
    index = {brand: label for label, brand in enumerate(spotter.brands)}

    def samples() -> Iterator[Sample]:
        results = ordered_map(lambda path: search_photo(spotter, path, str(path), min_score), paths)
        for done, (path, result) in enumerate(zip(paths, results, strict=True), 1):
            if progress:
                progress(done, len(paths))
            if result.error:
                summary.unreadable.append(result)
                continue
            summary.photos += 1
            summary.boxes += len(result.detections)
            labels = np.array([index[found.brand] for found in result.detections], np.intp)
            boxes = as_boxes([found.box for found in result.detections])
            yield Sample(path, result.width, result.height, boxes, labels, np.zeros(len(labels), bool))

    beside = any(out.resolve() in path.resolve().parents for path in inputs)
    write_samples(samples(), spotter.brands, layout, out, Written(out, COPIES if beside else "label"))
    return summary
