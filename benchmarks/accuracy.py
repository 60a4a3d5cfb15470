"""Open-set accuracy beside SIFT + RANSAC: python benchmarks/accuracy.py DATA [--sift] [--float-weights DIR]"""

import argparse
from pathlib import Path

import peers

import logoscope
from logoscope.evaluation.evaluate import evaluate
from logoscope.recognition.embedder import Embedder
from logoscope.recognition.finder import Finder
from logoscope.search.open_set import GallerySpotter

TASKS = (("clothes", "references"), ("sport10", "references"), ("sport10", "artwork"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sift", action="store_true")
    parser.add_argument("--float-weights", type=Path, help="where recipes/package.py left the 32-bit models")
    arguments = parser.parse_args()
    data, floats = arguments.data, arguments.float_weights

    systems = {"Logoscope": lambda logos: logos}
    if floats:
        finder, embedder = Finder(floats / "finder.onnx"), Embedder(floats / "embedder.onnx")
        systems["Logoscope in 32 bits"] = lambda logos: GallerySpotter(
            logoscope.Gallery.from_logos(logos, embedder), finder=finder
        )
    if arguments.sift:
        systems["SIFT + RANSAC"] = peers.sift
    for system, build in systems.items():
        for name, logos in TASKS:
            scores = evaluate(build(data / name / logos), data / name / "test.json").scores
            sizes = ", ".join(f"{size} {average.ap50:.1%}" for size, average in scores.by_size.items())
            default = scores.at_threshold
            print(
                f"{system}, {name} from {logos}: mAP50 {scores.map50:.2%} ({sizes});"
                f" at the default threshold, recall {default.recall:.1%}, precision {default.precision:.1%}",
                flush=True,
            )

    others = logoscope.find(data / "clothes/references", [data / "no-logo", data / "sport10/test"])
    alarms = sum(bool(result.detections) for result in others)
    print(f"False alarms in photos without the clothes brands: {alarms} of {len(others)} ({alarms / len(others):.1%})")


if __name__ == "__main__":
    main()
