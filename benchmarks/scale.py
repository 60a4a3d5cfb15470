"""A large search, timed: python benchmarks/scale.py DATA OUT --photos N [--effort E] [--ray]

OUT gets N hard links to copies of the test photos, a thousand to a folder, and the results. The photos are in the
page cache, so the figures leave out the disk. Memory is the sum over the command's processes, with shared pages
counted once.
"""

import argparse
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.media.discovery import photo_files
from logoscope.search.folder import DETECTIONS, Run
from logoscope.search.folder.pictures import HITS

PER_FOLDER = 1000


@dataclass
class Timing:
    seconds: float = 0
    first_result: float = 0
    peak_bytes: int = 0


def link_photos(data: Path, out: Path, count: int) -> Path:
    """Symbolic links would not do: a search takes links to one file for one photo."""
    originals = photo_files(data / "clothes/test") + photo_files(data / "sport10/test")
    step = max(1, len(originals) // count)
    (out / "originals").mkdir(parents=True)
    copies = [
        Path(shutil.copyfile(path, out / "originals" / f"{number}{path.suffix}"))
        for number, path in enumerate(originals[::step])
    ]
    for number in range(count):
        copy, folder = copies[number % len(copies)], out / "photos" / f"{number // PER_FOLDER:05d}"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{number:08d}{copy.suffix}").hardlink_to(copy)
    return out / "photos"


def memory(process: psutil.Process) -> int:
    total = 0
    with suppress(psutil.Error):
        for one in (process, *process.children(recursive=True)):
            with suppress(psutil.Error):
                total += one.memory_full_info().pss
    return total


def timed(command: list[str], results: Path) -> Timing:
    timing, started, sampled = Timing(), time.perf_counter(), 0.0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        time.sleep(0.02)
        timing.seconds = time.perf_counter() - started
        if not timing.first_result and results.exists() and results.stat().st_size:
            timing.first_result = timing.seconds
        if timing.seconds - sampled > min(2, timing.seconds / 10):  # Each sample costs milliseconds.
            timing.peak_bytes, sampled = max(timing.peak_bytes, memory(process)), timing.seconds
    if process.returncode:
        raise SystemExit(f"the search ended with {process.returncode}")
    return timing


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--photos", type=int, required=True)
    parser.add_argument("--effort", choices=list(Effort), default=DEFAULT_EFFORT)
    parser.add_argument("--ray", action="store_true")
    arguments = parser.parse_args()
    count, run = arguments.photos, arguments.out / "run"
    photos, logos = link_photos(arguments.data, arguments.out, count), arguments.data / "clothes/references"
    command = [sys.executable, "-m", "logoscope", "find", str(logos), str(photos), "--out", str(run)]
    command += ["--effort", arguments.effort, *["--ray"] * arguments.ray]
    search, again = timed(command, run / DETECTIONS), timed(command, run / DETECTIONS)
    sources = [record["source"] for record in Run.open(run).records()]
    if not len(sources) == len(set(sources)) == count:
        raise SystemExit(f"{len(sources):,} lines for {count:,} photos")
    figures = {
        "photos": f"{count:,}",
        "effort": arguments.effort + ", on Ray" * arguments.ray,
        "seconds": f"{search.seconds:,.1f}",
        "photos a second": f"{count / search.seconds:.1f}",
        "first result, s": f"{search.first_result:.1f}",
        "peak memory, MB": f"{search.peak_bytes / 1e6:,.0f}",
        f"{DETECTIONS}, MB": f"{megabytes(run / DETECTIONS):,.2f}",
        f"{HITS}/, MB": f"{megabytes(run / HITS):,.1f}",
        "all output, MB": f"{megabytes(run):,.1f}",
        "resuming when finished, s": f"{again.seconds:.1f}",
    }
    print(f"| {' | '.join(figures)} |\n{'|---' * len(figures)}|\n| {' | '.join(figures.values())} |")


if __name__ == "__main__":
    main()
