"""Photos a second beside the peers, in one run: python benchmarks/speed.py DATA [--trained DIR]

Every system goes through `logoscope.Search`: listing, decoding, resizing, the networks and writing, on all cores.
Loading the models and enrolling are outside the clock; `startup.py` times those. The medians are also kept in
OUT/speed.json, for `effort_plot.py`.
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import peers

import logoscope
from logoscope.core.effort import Effort
from logoscope.core.files import write_text
from logoscope.media.discovery import photo_files
from logoscope.media.photos import read_photo
from logoscope.search.logos import open_spotter
from logoscope.search.spotter import Spotter

ROUNDS = 3


def photos_a_second(spotter: Spotter, photos: list[Path]) -> float:
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        logoscope.find(spotter, photos, out)
        return len(photos) / (time.perf_counter() - started)


def thousand_brands(data: Path, few: logoscope.Gallery, cache: Path) -> logoscope.Gallery:
    path = cache / f"{few.embedder.digest}.gallery"
    if not path.exists():
        files = sorted(data.glob("pool/*"))[::4][: 1000 - len(few.brands)]
        few.extended(logoscope.Reference(file.stem, peers.read_artwork(file)) for file in files).save(path)
    return logoscope.Gallery.load(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--trained", type=Path, help="a training output to time too")
    parser.add_argument("--out", type=Path, default=Path("runs"), help="also keeps the exported peers")
    arguments = parser.parse_args()
    data, cache = arguments.data, arguments.out / "peers"
    photos = photo_files(data / "clothes/test") + photo_files(data / "sport10/test")
    sample, logos = read_photo(photos[0]).pixels, data / "clothes/references"
    gallery = logoscope.Gallery.from_logos(logos)

    # Each system, and which of the photos it gets: every nth, so that each takes about as long.
    systems = {
        "fast": (open_spotter(gallery, Effort.FAST), 1),
        "balanced": (open_spotter(gallery), 4),
        "balanced, 1,000 brands": (open_spotter(thousand_brands(data, gallery, cache)), 4),
        "thorough": (open_spotter(gallery, Effort.THOROUGH), 9),
        "YOLO26s, OpenVINO INT8": (peers.in_int8("yolo26s", sample, cache), 2),
        "Faster R-CNN R50-FPN, OpenVINO INT8": (peers.in_int8("faster_rcnn", sample, cache), 27),
        "Faster R-CNN R50-FPN, PyTorch": (peers.faster_rcnn_pytorch(sample), 203),
        "SIFT + RANSAC": (peers.sift(logos), 13),
    }
    if arguments.trained:
        systems["Trained model"] = open_spotter(arguments.trained), 2
    rates: dict[str, list[float]] = {name: [] for name in systems}
    for _ in range(ROUNDS):
        for name, (spotter, step) in systems.items():
            rates[name].append(photos_a_second(spotter, photos[::step]))
    medians = {name: statistics.median(rounds) for name, rounds in rates.items()}
    write_text(arguments.out / "speed.json", json.dumps(medians))
    print("| system | photos a second (median, and each round) | fast is | balanced is |\n|---|--:|--:|--:|")
    for name, rate in medians.items():
        rounds = ", ".join(f"{one:.2f}" for one in rates[name])
        print(f"| {name} | {rate:.2f} ({rounds}) | {medians['fast'] / rate:.2f}× | {medians['balanced'] / rate:.2f}× |")


if __name__ == "__main__":
    main()
