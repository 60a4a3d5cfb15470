"""Open-set accuracy beside SIFT + RANSAC: python benchmarks/accuracy.py DATA [--systems ...] [--float-weights DIR]

Each system's mAP50 is also kept in OUT/accuracy.json, for `effort_plot.py`.
"""

import argparse
import json
from functools import partial
from pathlib import Path

import peers

import logoscope
from logoscope.core.effort import Effort
from logoscope.core.files import write_text
from logoscope.evaluation.evaluate import evaluate
from logoscope.recognition.embedder import Embedder
from logoscope.recognition.finder import Finder
from logoscope.search.logos import open_spotter
from logoscope.search.open_set import GallerySpotter

TASKS = (("clothes", "references"), ("sport10", "references"), ("sport10", "artwork"))


def in_32_bits(floats: Path, logos: Path) -> GallerySpotter:
    gallery = logoscope.Gallery.from_logos(logos, Embedder(floats / "embedder.onnx"))
    return GallerySpotter(gallery, finder=Finder(floats / "finder.onnx"))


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
                f"{system}, {name} from {logos}: mAP50 {scores.map50:.2%} ({sizes}; {brands});"
                f" at the default threshold, recall {default.recall:.1%}, precision {default.precision:.1%}",
                flush=True,
            )
            figures.setdefault(system, {})[f"{name} from {logos}"] = 100 * scores.map50
        write_text(record, json.dumps(figures))
        if system in list(Effort):
            others = logoscope.find(build(data / "clothes/references"), [data / "no-logo", data / "sport10/test"])
            alarms = sum(bool(result.detections) for result in others)
            print(f"{system}, false alarms in photos without the clothes brands: {alarms} of {len(others)}", flush=True)


if __name__ == "__main__":
    main()
