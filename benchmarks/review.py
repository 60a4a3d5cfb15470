"""What ten review decisions a brand do to mAP50 on the other sport10 photos: python benchmarks/review.py DATA

The labels stand in for the reviewer, who picks a brand in the app and goes through its hits as they are offered,
with the confidence at its lowest. A hit that has an IoU of 0.5 with a labelled box is accepted under that box's brand;
any other is rejected. Both galleries are scored on the photos on which no decision was made.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from logoscope.core.boxes import as_boxes, iou
from logoscope.core.detections import Detection, Result
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.read import read_labels
from logoscope.metrics.detection import score_detections
from logoscope.recognition.gallery import Gallery
from logoscope.review.decisions import Decisions
from logoscope.review.learning import improve_gallery
from logoscope.search.folder import Run
from logoscope.search.job import find
from logoscope.search.photos import CANDIDATE_FLOOR
from logoscope.web.index import Filter, ResultIndex

DOUBTFUL_FLOOR = 0.2  # where the app's "Review doubtful first" sets the confidence


def offered(index: ResultIndex, brand: str, count: int, doubtful: bool) -> Iterator[tuple[Result, Detection]]:
    floor = DOUBTFUL_FLOOR if doubtful else CANDIDATE_FLOOR
    for _, result in index.page("hits", Filter(floor, brand, doubtful_first=doubtful), 0, count):
        yield from ((result, found) for found in result.at_least(floor) if found.brand == brand)


def review(run: Run, labelled: LabelledSet, count: int, doubtful: bool) -> Decisions:
    samples = {sample.path.as_posix(): sample for sample in labelled.samples}
    index, decisions = ResultIndex(run), Decisions(run)
    for brand in run.manifest.brands:
        for result, found in islice(offered(index, brand, count, doubtful), count):
            sample = samples[result.source]
            overlaps = iou(as_boxes(found.box), sample.boxes)[0]
            if overlaps.max(initial=0) >= 0.5:
                decisions.accept(result, found, labelled.brands[sample.labels[overlaps.argmax()]])
            else:
                decisions.reject(result, found)
    return decisions


def measure(logos: Path, labelled: LabelledSet, count: int, doubtful: bool) -> str:
    gallery = Gallery.from_logos(logos)
    with tempfile.TemporaryDirectory() as folder:
        before = find(gallery, [sample.path for sample in labelled.samples], folder, min_score=0, pictures=False)
        decisions = review(Run.open(Path(folder)), labelled, count, doubtful)
        improved = improve_gallery(gallery, decisions)
    seen = {decision.source for decision in decisions}
    rest = labelled.with_samples(sample for sample in labelled.samples if sample.path.as_posix() not in seen)
    after = find(improved, [sample.path for sample in rest.samples], min_score=0)
    old, new = (
        map50(rest, [one for one in results if one.source not in seen], gallery.brands) for results in (before, after)
    )
    kinds = Counter(one.verdict if one.brand == one.found.brand else "renamed" for one in decisions)
    change = f"{old:.1%} → {new:.1%} ({100 * (new - old):+.1f} points)"
    return f"{dict(kinds)}; mAP50 on the other {len(rest.samples)} photos {change}"


def map50(labelled: LabelledSet, results: list[Result], brands: tuple[str, ...]) -> float:
    """Over the brands of the first gallery, though renaming may have taught it others."""
    by_brand = score_detections(labelled, [result.detections for result in results]).by_brand
    precisions = [by_brand[brand].ap50 for brand in brands if brand in by_brand]
    return sum(precisions) / len(precisions)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--decisions", type=int, default=10, help="a brand")
    parser.add_argument(
        "--logos", nargs="+", default=["references", "artwork"], help="folders of sport10 to start from"
    )
    parser.add_argument("--every", type=int, default=1, help="use only every nth photo")
    parser.add_argument("--doubtful", action="store_true", help="decide on the hits nearest to 0.5, not the best")
    arguments = parser.parse_args()
    labelled = read_labels(arguments.data / "sport10/test.json")
    labelled = labelled.with_samples(labelled.samples[:: arguments.every])
    for logos in arguments.logos:
        outcome = measure(arguments.data / "sport10" / logos, labelled, arguments.decisions, arguments.doubtful)
        print(f"From {logos}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
