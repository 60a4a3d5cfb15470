"""Time to the first result, and memory against the number and size of photos: python benchmarks/startup.py [DATA]

The first row starts with no compiled networks. Without DATA, only the README's first command is timed.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image

from logoscope.media.discovery import photo_files
from logoscope.runtime import compiled

EXAMPLES = Path(__file__).parent.parent / "examples"


def measure(label: str, logos: Path, photos: Path, out: Path, *options: str) -> None:
    command = [sys.executable, "-m", "logoscope", "find", logos, photos, "--out", out, *options]
    started, lines = time.perf_counter(), out / "detections.jsonl"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not (lines.exists() and lines.stat().st_size) and time.perf_counter() - started < 60:
            time.sleep(0.02)
        first = time.perf_counter() - started
        usage = os.wait4(process.pid, 0)[2]
    seconds = (f"{one:.1f} s" for one in (first, time.perf_counter() - started, usage.ru_utime + usage.ru_stime))
    print(f"| {label} | {' | '.join(seconds)} | {usage.ru_maxrss / 1024:.0f} MB |", flush=True)


def measure_piles(data: Path, scratch: Path) -> None:
    photos = photo_files(data / "clothes/test") + photo_files(data / "sport10/test") + photo_files(data / "backgrounds")
    rng = np.random.default_rng(0)
    for count, size in ((200, None), (2000, None), (8, (6000, 4000))):
        (folder := scratch / str(count)).mkdir()
        for number in range(count):
            photo, copy = photos[number * 37 % len(photos)], folder / f"{number}.jpg"
            if size:
                Image.open(photo).convert("RGB").resize(size).save(copy, quality=92)
            elif number % 10 == 0:  # Every new size costs the runtime memory, so a tenth get a size of their own.
                Image.open(photo).convert("RGB").resize(rng.integers(300, 2500, 2).tolist()).save(copy)
            else:
                copy.write_bytes(photo.read_bytes())
        label = f"{count:,} photos" + (" of 24 megapixels" if size else "")
        measure(label, data / "clothes/references", folder, scratch / f"out{count}")


def main() -> None:
    print("| input | first result | in all | CPU time | peak memory |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        scratch, examples = Path(name), (EXAMPLES / "logos", EXAMPLES / "photos")
        os.environ[compiled.VARIABLE] = name
        measure("the examples, the first time", *examples, scratch / "first")
        measure("the examples", *examples, scratch / "again")
        measure("the examples, `fast`", *examples, scratch / "fast", "--effort", "fast")
        if sys.argv[1:]:
            measure_piles(Path(sys.argv[1]), scratch)


if __name__ == "__main__":
    main()
