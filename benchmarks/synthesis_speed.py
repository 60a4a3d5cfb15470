"""What a scene costs, how it scales with cores, and the memory: python benchmarks/synthesis_speed.py DATA

Runs the `synth` command itself, so start-up, labels and the contact sheet count. Needs Linux and idle cores.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from logoscope.core.parallel import core_count
from logoscope.media.discovery import photo_files


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the peak of the largest process


def plain_seconds(backgrounds: Path) -> float:
    """The CPU time to decode a background with Pillow and write it as a JPEG again."""
    paths = photo_files(backgrounds)
    with tempfile.TemporaryDirectory() as scratch:
        started = time.process_time()
        for index, path in enumerate(paths):
            with Image.open(path) as photo:
                (photo if photo.mode == "RGB" else photo.convert("RGB")).save(f"{scratch}/{index}.jpg", quality=90)
        return (time.process_time() - started) / len(paths)


def synth(logos: Path, backgrounds: Path, preset: str, count: int, cores: int) -> Cost:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, "-m", "logoscope", "synth", str(logos), "--backgrounds", str(backgrounds)]
        command += ["--preset", preset, "--count", str(count), "--out", out]
        started = time.perf_counter()
        child = subprocess.Popen(
            command, stdout=subprocess.DEVNULL, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        )
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        sys.exit("synth failed")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=4000)
    parser.add_argument("--backgrounds", type=Path, help="in place of DATA/backgrounds")
    options = parser.parse_args()
    logos, backgrounds = options.data / "sport10/artwork", options.backgrounds or options.data / "backgrounds"
    count, plain = options.count, plain_seconds(backgrounds)

    print(f"A plain decode and re-encode takes {plain * 1000:.2f} ms.\n")
    print(
        "| preset | scenes | cores | scenes a second | CPU ms a scene | times plain | peak MB |\n|---"
        + "|--:" * 6
        + "|"
    )
    runs = [("real", max(1, count // 10), 1), ("real", count, 1), ("real", count, core_count()), ("random", count, 1)]
    for preset, scenes, cores in runs:
        cost = synth(logos, backgrounds, preset, scenes, cores)
        each = cost.cpu_seconds / scenes
        figures = f"{scenes / cost.seconds:.0f} | {each * 1000:.2f} | {each / plain:.1f} | {cost.megabytes:.0f}"
        print(f"| {preset} | {scenes:,} | {cores} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
