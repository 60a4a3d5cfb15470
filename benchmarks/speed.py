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

import numpy as np
import peers
from gallery_size import pool_gallery
from PIL import Image

import logoscope
from logoscope.core.effort import Effort
from logoscope.core.files import write_text
from logoscope.media.crops import resize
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


def phone_photos(photos: list[Path], folder: Path) -> list[Path]:
    """Mosaics of 12 megapixels. Enlarged photos would be smoother than a phone's, and so quicker to decode."""
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(0)
    for number in range(12):
        if not (path := folder / f"{number}.jpg").exists():
            tiles = [resize(read_photo(photos[at]).pixels, 1000, 750) for at in rng.permutation(len(photos))[:16]]
            mosaic = np.vstack([np.hstack(tiles[row::4]) for row in range(4)]) + rng.normal(0, 2, (3000, 4000, 1))
            Image.fromarray(mosaic.clip(0, 255).astype(np.uint8)).save(path, quality=92)
    return sorted(folder.glob("*.jpg"))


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

    plain = photo_files(data / "no-logo") + photo_files(data / "backgrounds")[::6]
    sparse = [one for at, path in enumerate(plain) for one in [path, *photos[at : at + (at % 9 == 0)]]]
    piles = {"logos": photos, "one in ten": sparse, "12 megapixels": phone_photos(plain, arguments.out / "phone")}

    # Each system, and which photos of each pile it gets: every nth, so that each takes about as long; 0 for none.
    systems = {
        "fast": (open_spotter(gallery, Effort.FAST), 2, 1, 1),
        "balanced": (open_spotter(gallery), 4, 1, 1),
        "balanced, 500 brands": (open_spotter(gallery.merged(pool_gallery(data, 492, cache))), 8, 0, 0),
        "thorough": (open_spotter(gallery, Effort.THOROUGH), 21, 0, 0),
        "YOLO26n, OpenVINO INT8": (peers.in_int8("yolo26n", sample, cache), 2, 1, 1),
        "YOLO26s, OpenVINO INT8": (peers.in_int8("yolo26s", sample, cache), 4, 1, 1),
        "Faster R-CNN R50-FPN, OpenVINO INT8": (peers.in_int8("faster_rcnn", sample, cache), 45, 0, 0),
        "SIFT + RANSAC": (peers.sift(logos), 21, 0, 0),
    }
    if arguments.trained:
        systems["Trained model"] = open_spotter(arguments.trained), 4, 0, 0
    rates = {
        name: {pile: [] for pile, step in zip(piles, steps, strict=True) if step}
        for name, (_, *steps) in systems.items()
    }
    for _ in range(ROUNDS):
        for name, (spotter, *steps) in systems.items():
            for (pile, paths), step in zip(piles.items(), steps, strict=True):
                if step:
                    rates[name][pile].append(photos_a_second(spotter, paths[::step]))
    medians = {name: {pile: statistics.median(rounds) for pile, rounds in own.items()} for name, own in rates.items()}
    write_text(arguments.out / "speed.json", json.dumps({name: own["logos"] for name, own in medians.items()}))
    print(f"| photos a second | {' | '.join(piles)} |\n|---|{'--:|' * len(piles)}")
    for name, own in medians.items():
        print(f"| {name} | {' | '.join(f'{own[pile]:.1f}' if pile in own else '' for pile in piles)} |")


if __name__ == "__main__":
    main()
