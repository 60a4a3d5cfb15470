"""The misses and false hits at the default threshold, by cause: python benchmarks/misses.py DATA"""

import sys
from collections import Counter
from pathlib import Path

from accuracy import TASKS

from logoscope.core.boxes import as_boxes, iou
from logoscope.datasets.labelled import Sample
from logoscope.evaluation.evaluate import evaluate
from logoscope.media.photos import read_photo
from logoscope.metrics.detection_errors import Outcome
from logoscope.recognition.networks import shipped_networks

CAUSES = {
    "unseen": "missed: the finder put no box there",
    "misplaced": "missed: the finder's best box overlaps it by 0.2 to 0.5",
    "unsure": "missed: boxed well, but scored under 0.5",
    "wrong brand": "named as another brand",
    "loose box": "false hit: the right brand, in too small or too large a box",
    "false alarm": "false hit: elsewhere, which includes unlabelled logos",
}


def cause(mistake: Outcome, sample: Sample) -> str:
    if mistake.kind != "missed":
        return mistake.kind
    proposed = shipped_networks().finder.propose(read_photo(sample.path).pixels).boxes
    overlap = iou(as_boxes(mistake.box), proposed).max(initial=0)
    return "unsure" if overlap >= 0.5 else "misplaced" if overlap >= 0.2 else "unseen"


def main(data: Path) -> None:
    columns = {}
    for name, logos in TASKS:
        evaluation = evaluate(data / name / logos, data / name / "test.json")
        samples, mistakes = evaluation.labelled.samples, evaluation.scores.at_threshold.mistakes
        heading = f"{name} from {logos}, {sum(len(sample.boxes) for sample in samples)} logos"
        columns[heading] = Counter(cause(mistake, samples[mistake.sample]) for mistake in mistakes)
    print(f"| cause | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for key, text in CAUSES.items():
        print(f"| {text} | {' | '.join(str(counts[key]) for counts in columns.values())} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
