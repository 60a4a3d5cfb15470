"""Times every command through each interface that it has, on a small and a ten-times input.

    python benchmarks/width.py DATA OUT [--only find report ...] [--through CLI Python HTTP]

Each figure is one run in a new process. CLI is the whole command. Python is the call, after its imports. HTTP is the
requests, to a server that has started and holds the gallery. CPU time and memory are those of that process and its
children, with memory sampled 20 times a second. OUT keeps the inputs for the next run.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import httpx
import psutil
import width_http as http
from http_cost import LOGOSCOPE, serving
from width_inputs import Inputs

PYTHON = [sys.executable, Path(__file__).with_name("width_python.py")]


@dataclass(frozen=True)
class Command:
    """`arguments` gives, for a size, what stands for {0}, {1}... in `cli`. Python and HTTP get the same."""

    name: str
    sizes: tuple[int, ...]
    unit: str
    arguments: Callable[[Inputs, int], tuple]
    cli: str
    python: str  # a function of width_python.py
    http: dict[str, Callable] = field(default_factory=dict)


COMMANDS = (
    Command(
        "find", (10, 100), "photos", lambda given, size: (given.gallery(), given.photos(size) / "images"),
        "find {0} {1} --out {out}", "find", {"HTTP, a job": http.job, "HTTP, photo by photo": http.each_photo},
    ),
    Command(
        "find", (2, 20), "s of 1080p video", lambda given, size: (given.gallery(), given.video(size)),
        "find {0} {1} --out {out}", "find", {"HTTP, a job": http.job},
    ),
    Command(
        "enroll", (10, 100), "logos", lambda given, size: (given.logos(size),),
        "enroll {0} --out {out}", "enroll", {"HTTP": http.enroll},
    ),
    Command(
        "report", (10, 100), "photos", lambda given, size: (given.run(size), given.photos(size) / "images"),
        "report {0} --out {out}", "report", {"HTTP": http.report},
    ),
    Command(
        "synth", (12, 120), "scenes", lambda given, size: (given.logos(10), size),
        "synth {0} --count {1} --size 512 --out {out}", "synth", {"HTTP, previews": http.synthesise},
    ),
    Command(
        "train", (2, 20), "steps", lambda given, size: (given.labels(100), size),
        "train {0} --steps {1} --out {out}", "train",
    ),
    Command("export", (1,), "model", lambda given, _: (given.model(),), "export {0} --out {out}", "export"),
    Command(
        "eval", (10, 100), "photos", lambda given, size: (given.gallery(), given.photos(size)),
        "eval {0} {1} --out {out}", "evaluate",
    ),
    Command(
        "label", (10, 100), "photos", lambda given, size: (given.gallery(), given.photos(size) / "images"),
        "label {0} {1} --out {out}", "label",
    ),
    Command("data stats", (100, 1000), "photos", lambda given, size: (given.labels(size),), "data stats {0}", "stats"),
    Command("data check", (100, 1000), "photos", lambda given, size: (given.labels(size),), "data check {0}", "check"),
    Command(
        "data convert", (100, 1000), "photos", lambda given, size: (given.labels(size),),
        "data convert {0} --to yolo --out {out}", "convert",
    ),
    Command(
        "gan sample", (16, 160), "samples", lambda _, size: (size,),
        "gan sample --count {0} --out {out}", "gan_sample", {"HTTP": http.generate},
    ),
    Command(
        "gan train", (1, 10), "steps", lambda given, size: (given.logos(10), size),
        "gan train {0} --steps {1} --out {out}", "gan_train",
    ),
    Command(
        "gan eval", (10, 100), "samples", lambda given, size: (given.logos(10), size),
        "gan eval {0} --count {1}", "gan_evaluate",
    ),
)  # fmt: skip


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(process: psutil.Process, work: Callable[[], object], from_its_start: bool = False) -> Cost:
    """What `process` and its children use while `work` runs."""
    peak, done = 0, threading.Event()

    def watch() -> None:
        nonlocal peak
        while True:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(recursive=True))))
            if done.wait(0.05):
                return

    started, used = time.perf_counter(), 0 if from_its_start else sum(process.cpu_times()[:4])
    threading.Thread(target=watch, daemon=True).start()
    try:
        work()
    finally:
        done.set()
    return Cost(time.perf_counter() - started, sum(process.cpu_times()[:4]) - used, peak / 2**20)


@contextmanager
def running(command: list, **options: object) -> Iterator[psutil.Popen]:
    """Its messages are shown only if it fails."""
    with tempfile.TemporaryFile("w+") as log, psutil.Popen(command, stderr=log, text=True, **options) as process:
        yield process
        if process.communicate() and process.returncode:
            log.seek(0)
            sys.exit(f"{' '.join(map(str, command))} failed:\n{log.read()}")


def through_cli(command: Command, arguments: tuple, out: Path) -> Cost:
    words = [word.format(*arguments, out=out) for word in command.cli.split()]
    with running([*LOGOSCOPE, *words], stdout=subprocess.DEVNULL) as process:
        # The process is left unreaped, so that its times can still be read.
        return measure(process, lambda: os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT), from_its_start=True)


def through_python(command: Command, arguments: tuple, out: Path) -> Cost:
    words = [*PYTHON, command.python, out, *map(str, arguments)]
    with running(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def call() -> None:
            print(file=process.stdin, flush=True)
            process.stdout.readline()

        return measure(process, call) if process.stdout.readline() else None


def through_http(prepare: Callable, gallery: Path, arguments: tuple, out: Path) -> Cost:
    with serving(out, gallery) as (address, server):
        base, key = address.removesuffix("/find").split("/galleries/")
        hooks = {"response": [httpx.Response.raise_for_status]}
        with httpx.Client(base_url=base, timeout=600, trust_env=False, event_hooks=hooks) as client:
            return measure(server, prepare(client, key, *arguments))


def cost_of(command: Command, interface: str, size: int, given: Inputs) -> Cost:
    arguments = command.arguments(given, size)
    with tempfile.TemporaryDirectory(dir=given.folder) as scratch:
        out = Path(scratch) / "out"
        if interface in command.http:
            return through_http(command.http[interface], given.gallery(), arguments, out)
        return (through_cli if interface == "CLI" else through_python)(command, arguments, out)


def row(command: Command, interface: str, costs: list[Cost]) -> str:
    cells = [
        f"`{command.name}`",
        f"{' → '.join(f'{size:,}' for size in command.sizes)} {command.unit}",
        interface,
        " → ".join(f"{cost.seconds:.2f}" for cost in costs),
        " → ".join(f"{cost.cpu_seconds:.2f}" for cost in costs),
        " → ".join(f"{cost.megabytes:,.0f}" for cost in costs),
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    names = list(dict.fromkeys(command.name for command in COMMANDS))
    interfaces = ["CLI", "Python", "HTTP"]
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--through", nargs="+", choices=interfaces, default=interfaces)
    options = parser.parse_args()
    given = Inputs(options.data.resolve(), options.out.resolve())
    print("| command | input | through | wall time, s | CPU time, s | peak memory, MB |\n|---|---|---|--:|--:|--:|")
    for command in COMMANDS:
        for interface in ("CLI", "Python", *command.http):
            if command.name in options.only and interface.startswith(tuple(options.through)):
                costs = [cost_of(command, interface, size, given) for size in command.sizes]
                print(row(command, interface, costs), flush=True)


if __name__ == "__main__":
    main()
