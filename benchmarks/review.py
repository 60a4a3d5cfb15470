"""What ten review decisions a brand do to mAP50 on the other sport10 photos: python benchmarks/review.py DATA

The labels stand in for the reviewer, who picks a brand in the app and goes through its hits as they are offered,
with the confidence at its lowest. A hit that has an IoU of 0.5 with a labelled box is accepted under that box's brand.
One that is on a logo of its own brand, but loosely, has its box adjusted, and any other is rejected. Where a brand has
too few hits, the remaining decisions draw its missed logos. With --plain, no box is adjusted or drawn. Both galleries
are scored on the photos on which no decision was made.
"""

import argparse
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from logoscope import find
from logoscope.core.boxes import as_boxes, containment, iou
from logoscope.core.detections import Detection, Result
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.read import read_labels
from logoscope.metrics.detection import score_detections
from logoscope.recognition.gallery import Gallery
from logoscope.review.decision import Decision
from logoscope.review.decisions import Decisions
from logoscope.review.learning import improve_gallery
from logoscope.search.folder import Run
from logoscope.search.photos import CANDIDATE_FLOOR
from logoscope.web.index import Filter, ResultIndex

DOUBTFUL_FLOOR = 0.2  # where the app's "Review doubtful first" sets the confidence


def floor_of(doubtful: bool) -> float:
    return DOUBTFUL_FLOOR if doubtful else CANDIDATE_FLOOR


def offered(index: ResultIndex, brand: str, count: int, doubtful: bool) -> Iterator[tuple[Result, Detection]]:
    floor = floor_of(doubtful)
    for _, result in index.page("hits", Filter(floor, brand, doubtful_first=doubtful), 0, count):
        yield from ((result, found) for found in result.at_least(floor) if found.brand == brand)


def decide(decisions: Decisions, result: Result, found: Detection, truth: list[Detection], plain: bool) -> None:
    box, boxes = as_boxes(found.box), as_boxes([one.box for one in truth])
    overlaps = iou(box, boxes)[0]
    loose = containment(box, boxes)[0] * [one.brand == found.brand for one in truth]
    if overlaps.max(initial=0) >= 0.5:
        decisions.accept(result, found, truth[overlaps.argmax()].brand)
    elif not plain and loose.max(initial=0) >= 0.5:
        decisions.accept(result, found, box=truth[loose.argmax()].box)
    else:
        decisions.reject(result, found)


def review(run: Run, labelled: LabelledSet, count: int, doubtful: bool, plain: bool) -> Decisions:
    truth = {
        sample.path.as_posix(): [
            Detection(labelled.brands[label], 1, tuple(box))
            for label, box in zip(sample.labels, sample.boxes.tolist(), strict=True)
        ]
        for sample in labelled.samples
    }
    index, decisions = ResultIndex(run), Decisions(run)
    for brand in run.manifest.brands:
        hits = list(islice(offered(index, brand, count, doubtful), count))
        for result, found in hits:
            decide(decisions, result, found, truth[result.source], plain)
        unmatched = index.page("none", Filter(floor_of(doubtful), brand), 0, len(truth))
        logos = (
            (result, next((one for one in truth[result.source] if one.brand == brand), None)) for _, result in unmatched
        )
        for result, logo in islice((pair for pair in logos if pair[1]), 0 if plain else count - len(hits)):
            decisions.add(result, brand, logo.box)
    return decisions


def kind_of(decision: Decision) -> str:
    if decision.missed or decision.box:
        return "drawn" if decision.missed else "adjusted"
    return decision.verdict if decision.brand == decision.found.brand else "renamed"


def measure(logos: Path, labelled: LabelledSet, count: int, doubtful: bool, plain: bool) -> str:
    gallery = Gallery.from_logos(logos)
    with tempfile.TemporaryDirectory() as folder:
        before = find(gallery, [sample.path for sample in labelled.samples], folder, min_score=0, pictures=False)
        decisions = review(Run.open(Path(folder)), labelled, count, doubtful, plain)
        improved = improve_gallery(gallery, decisions)
    seen = {decision.source for decision in decisions}
    rest = labelled.with_samples(sample for sample in labelled.samples if sample.path.as_posix() not in seen)
    after = find(improved, [sample.path for sample in rest.samples], min_score=0)
    old, new = (
        map50(rest, [one for one in results if one.source not in seen], gallery.brands) for results in (before, after)
    )
    kinds = Counter(map(kind_of, decisions))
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
    parser.add_argument("--plain", action="store_true", help="only accept, rename and reject")
    arguments = parser.parse_args()
    labelled = read_labels(arguments.data / "sport10/test.json")
    labelled = labelled.with_samples(labelled.samples[:: arguments.every])
    for logos in arguments.logos:
        outcome = measure(
            arguments.data / "sport10" / logos, labelled, arguments.decisions, arguments.doubtful, arguments.plain
        )
        print(f"From {logos}: {outcome}", flush=True)


if __name__ == "__main__":
    main()
