"""Sponsors' boards in broadcast clips, beside RapidOCR: python benchmarks/boards.py DATA [--systems ...]"""

import argparse
import time
from collections import Counter
from functools import partial
from pathlib import Path

import peers
from video import THROUGHOUT, UNSCORED

import logoscope
from logoscope.core.effort import Effort
from logoscope.search.logos import open_gallery, open_spotter

# Model-labelled: from 7 to 10 s, five boards stand along the top of `football`, with their middles near these columns.
HISENSE = 339, 530, 714, 907, 1102
SECONDS, REACH, LOWEST = (7, 10), 45, 40


def tennis(find, data: Path) -> str:
    """A pair of brand and clip counts as reported when nine frames in ten have a hit."""
    found, absent, frames, started = 0, [], 0, time.process_time()
    for clip, present in THROUGHOUT.items():
        results = find(data / f"video/{clip}.mp4")
        seen = Counter(brand for result in results for brand in {hit.brand for hit in result.detections})
        found += sum(seen[brand] >= 0.9 * len(results) for brand in present)
        absent += [(clip, brand) for brand in seen.keys() - present if (clip, brand) not in UNSCORED]
        frames += len(results)
    cost = (time.process_time() - started) / frames
    return f"{found} of {sum(map(len, THROUGHOUT.values()))} | {len(absent)} | {cost:.2f}"


def football(find, data: Path) -> str:
    results = [one for one in find(data / "video/football.mp4") if SECONDS[0] <= one.time <= SECONDS[1]]
    found = sum(
        any(abs((hit.box[0] + hit.box[2]) / 2 - middle) < REACH and hit.box[3] < LOWEST for hit in result.detections)
        for result in results
        for middle in HISENSE
    )
    return f"{found} of {len(HISENSE) * len(results)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--systems", nargs="*", default=[*Effort, "rapidocr"])
    parser.add_argument("--every-sample", action="store_true", help="carry no hits over")
    arguments = parser.parse_args()
    galleries = open_gallery(arguments.data / "video/logos"), open_gallery([], "hisense")
    print("| system | tennis pairs | absent brands reported | CPU seconds a sample | Hisense boards |")
    print("|---|--:|--:|--:|--:|")
    for system in arguments.systems:
        spotters = (
            peers.rapid_ocr(one.brands) if system == "rapidocr" else open_spotter(one, system) for one in galleries
        )
        logos, name = (partial(logoscope.find, one, every_sample=arguments.every_sample) for one in spotters)
        print(f"| {system} | {tennis(logos, arguments.data)} | {football(name, arguments.data)} |", flush=True)


if __name__ == "__main__":
    main()
