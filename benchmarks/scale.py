"""A large search, timed: python benchmarks/scale.py DATA OUT --photos N [--effort E] [--ray] [--idle]

OUT gets N hard links to copies of the test photos, a thousand to a folder, and the results. The photos are in the
page cache, so the figures leave out the disk. CPU time and memory are sums over the command's processes, with shared
pages counted once. `--ray` repeats the search on a local Ray. `--idle` takes a spotter that does nothing, which
leaves the cost of listing, decoding, writing and Ray.
"""

import argparse
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.files import file_digest
from logoscope.media.discovery import photo_files
from logoscope.search.folder import DETECTIONS, Run
from logoscope.search.folder.pictures import HITS

PER_FOLDER = 1000
IDLE_SEARCH = """
import sys
from logoscope import Options, Search
from logoscope.recognition.plans import PLANS

photos, out, effort, ray = sys.argv[1:]

class Idle:
    brands, model_version, fingerprint, decode_side = ("none",), "idle", "idle", PLANS[effort][-1].decode_side

    def spot(self, photo):
        return []

for _ in Search(Idle(), photos, out, Options(ray=ray or None)).run():
    pass
"""


@dataclass
class Timing:
    seconds: float = 0
    first_result: float = 0
    peak_bytes: int = 0
    cpu_seconds: dict[psutil.Process, float] = field(default_factory=dict)  # as last seen


def link_photos(originals: list[Path], out: Path, count: int) -> Path:
    """Symbolic links would not do: a search takes links to one file for one photo."""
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


def family(process: psutil.Process) -> list[psutil.Process]:
    try:
        return [process, *process.children(recursive=True)]
    except psutil.Error:
        return []


def memory(process: psutil.Process) -> int:
    total = 0
    for one in family(process):
        with suppress(psutil.Error):
            total += one.memory_full_info().pss
    return total


def timed(command: list[str], results: Path) -> Timing:
    timing, started, sampled = Timing(), time.perf_counter(), 0.0
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    processes = [process]
    while process.poll() is None:
        time.sleep(0.1 if timing.first_result else 0.02)
        timing.seconds = time.perf_counter() - started
        if not timing.first_result and results.exists() and results.stat().st_size:
            timing.first_result = timing.seconds
        if timing.seconds - sampled > min(10, timing.seconds / 10):  # A sample costs milliseconds for each process.
            timing.peak_bytes, sampled = max(timing.peak_bytes, memory(process)), timing.seconds
            processes = family(process)
        for one in processes:
            with suppress(psutil.Error):
                timing.cpu_seconds[one] = sum(one.cpu_times()[:2])
    if process.returncode:
        raise SystemExit(f"the search ended with {process.returncode}")
    return timing


def megabytes(path: Path) -> float:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


def measure(command: list[str], run: Path, count: int) -> dict[str, float]:
    search, again = timed(command, run / DETECTIONS), timed(command, run / DETECTIONS)
    sources = [record["source"] for record in Run.open(run).records()]
    if not len(sources) == len(set(sources)) == count:
        raise SystemExit(f"{len(sources):,} lines for {count:,} photos")
    return {
        "seconds": search.seconds,
        "photos a second": count / search.seconds,
        "CPU seconds": sum(search.cpu_seconds.values()),
        "first result, s": search.first_result,
        "peak memory, MB": search.peak_bytes / 1e6,
        f"{DETECTIONS}, MB": megabytes(run / DETECTIONS),
        f"{HITS}/, MB": megabytes(run / HITS),
        "all output, MB": megabytes(run),
        "resuming when finished, s": again.seconds,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a new folder")
    parser.add_argument("--photos", type=int, required=True)
    parser.add_argument("--effort", choices=list(Effort), default=DEFAULT_EFFORT)
    parser.add_argument("--ray", action="store_true")
    parser.add_argument("--idle", action="store_true")
    arguments = parser.parse_args()
    data, out, count, effort = arguments.data, arguments.out, arguments.photos, arguments.effort
    photos = link_photos(photo_files(data / "clothes/test") + photo_files(data / "sport10/test"), out, count)
    columns = {}
    for name, ray in {"one process": "", "a local Ray": "local"}.items() if arguments.ray else [("one process", "")]:
        run = out / (ray or "alone")
        command = ["-m", "logoscope", "find", data / "clothes/references", photos, "--out", run, "--effort", effort]
        command = ["-c", IDLE_SEARCH, photos, run, effort, ray] if arguments.idle else command + ["--ray"] * bool(ray)
        columns[name] = measure([sys.executable, *map(str, command)], run, count)
    print(f"| {count:,} photos, {'idle' if arguments.idle else effort} | {' | '.join(columns)} |")
    print(f"|---{'|--:' * len(columns)}|")
    for figure in columns["one process"]:
        print(f"| {figure} | {' | '.join(f'{column[figure]:,.1f}' for column in columns.values())} |")
    if arguments.ray:
        alone, on_ray = columns.values()
        wall, cpu = (on_ray[figure] / alone[figure] - 1 for figure in ("seconds", "CPU seconds"))
        same = file_digest(out / "alone" / DETECTIONS) == file_digest(out / "local" / DETECTIONS)
        print(f"\nOn Ray: {wall:+.1%} time, {cpu:+.1%} CPU time. The results {'are the same' if same else 'differ'}.")


if __name__ == "__main__":
    main()
