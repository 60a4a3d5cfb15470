"""Open-set accuracy beside SIFT + RANSAC: python benchmarks/accuracy.py DATA [--systems ...] [--float-weights DIR]

Each system's mAP50 is also kept in OUT/accuracy.json, for `effort_plot.py`.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import numpy as np
import peers

import logoscope
from logoscope.core.detections import DEFAULT_MIN_SCORE
from logoscope.core.effort import Effort
from logoscope.core.files import write_text
from logoscope.evaluation.evaluate import evaluate
from logoscope.recognition.networks import Networks
from logoscope.search.logos import open_spotter
from logoscope.search.open_set import GallerySpotter
from logoscope.search.spotter import Spotter

TASKS = (("clothes", "references"), ("sport10", "references"), ("sport10", "artwork"))


BY_PHOTO = "versions", "shelves"


def in_32_bits(floats: Path, logos: Path) -> GallerySpotter:
    return GallerySpotter(logoscope.Gallery.from_logos(logos, Networks(floats)))


def by_photo(spotter: Spotter, folder: Path) -> tuple[float, float, float]:
    """For a folder a brand: the mean AP and recall of photos ranked by their best score, and the precision."""
    results = logoscope.find(spotter, folder, min_score=0)
    truth, figures, hits = np.array([Path(result.source).parent.name for result in results]), [], []
    for brand in spotter.brands:
        scores = np.array(
            [max((one.score for one in found.detections if one.brand == brand), default=0) for found in results]
        )
        order = np.lexsort((truth == brand, -scores))  # A tie goes against the brand.
        right = (truth == brand)[order]
        precision = right.cumsum() / np.arange(1, len(right) + 1) * (scores[order] > 0)
        figures.append((precision[right].mean(), (scores[truth == brand] >= DEFAULT_MIN_SCORE).mean()))
        hits += (truth == brand)[scores >= DEFAULT_MIN_SCORE].tolist()
    return (*np.mean(figures, axis=0), np.mean(hits))


def main() -> None:
    systems = {effort.value: partial(open_spotter, effort=effort) for effort in Effort} | {"sift": peers.sift}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--systems", nargs="*", choices=systems, default=list(systems))
    parser.add_argument("--float-weights", type=Path, help="where recipes/package.py left the 32-bit models")
    parser.add_argument("--out", type=Path, default=Path("runs"))
    arguments = parser.parse_args()
    data, record = arguments.data, arguments.out / "accuracy.json"

    chosen = {name: systems[name] for name in arguments.systems}
    if arguments.float_weights:
        chosen["balanced in 32 bits"] = partial(in_32_bits, arguments.float_weights)
    figures = json.loads(record.read_bytes()) if record.exists() else {}
    for system, build in chosen.items():
        for name, logos in TASKS:
            scores = evaluate(build(data / name / logos), data / name / "test.json").scores
            sizes = ", ".join(f"{size} {average.ap50:.1%}" for size, average in scores.by_size.items())
            brands = ", ".join(f"{brand} {average.ap50:.0%}" for brand, average in scores.by_brand.items())
            default = scores.at_threshold
            print(
                f"{system}, {name} from {logos}: mAP50 {scores.map50:.2%}, mAP50:95 {scores.map50_95:.2%}"
                f" ({sizes}; {brands});"
                f" at the default threshold, recall {default.recall:.1%}, precision {default.precision:.1%}",
                flush=True,
            )
            figures.setdefault(system, {})[f"{name} from {logos}"] = 100 * scores.map50
        write_text(record, json.dumps(figures))
        for name in BY_PHOTO:
            average, recall, precision = by_photo(build(data / name / "references"), data / name / "test")
            print(
                f"{system}, {name}: photo mAP {average:.1%}, recall {recall:.1%}, precision {precision:.1%}", flush=True
            )


if __name__ == "__main__":
    main()
