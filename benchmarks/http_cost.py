"""What HTTP costs, for one client and for many: python benchmarks/http_cost.py DATA [--seconds 300] [--clients 16]"""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from logoscope.media.discovery import photo_files
from logoscope.search.enroll import enroll
from logoscope.search.logos import open_spotter
from logoscope.search.photos import search_photo

LOGOSCOPE = [sys.executable, "-m", "logoscope"]


@contextmanager
def serving(data: Path, gallery: Path) -> Iterator[tuple[str, psutil.Process]]:
    """The address of a server's `find` with that gallery, and its process."""
    with subprocess.Popen(
        [*LOGOSCOPE, "serve", "--port", "0", "--data", data], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            with httpx.Client(
                base_url=f"{server.stdout.readline().split()[-1]}/api", timeout=60, trust_env=False
            ) as client:
                key = client.post("/galleries", json={"name": "benchmark"}).json()["id"]
                client.post(f"/galleries/{key}/logos", files={"files": gallery.read_bytes()}).raise_for_status()
                yield f"{client.base_url}galleries/{key}/find", psutil.Process(server.pid)
        finally:
            server.terminate()


def one_client(address: str, gallery: Path, photos: list[Path]) -> None:
    """Each photo goes both ways in turn, so that a change in the machine's load falls on both."""
    spotter = open_spotter(gallery)
    with httpx.Client(timeout=60, trust_env=False) as client:
        ways = {
            "Python": lambda photo: search_photo(spotter, photo.read_bytes(), photo.name),
            "HTTP": lambda photo: client.post(address, files={"file": photo.read_bytes()}).raise_for_status().json(),
        }
        seconds = {name: [] for name in ways}
        for photo, (name, search) in itertools.product([photos[0], *photos], ways.items()):
            started = time.perf_counter()
            search(photo)
            seconds[name].append(time.perf_counter() - started)
    python, http = (1000 * statistics.mean(times[1:]) for times in seconds.values())
    print(
        f"One photo, mean of {len(photos)}: Python {python:.1f} ms, HTTP {http:.1f} ms ({http / python - 1:+.1%})",
        flush=True,
    )


def command_rate(gallery: Path, photos: list[Path], out: Path) -> float:
    """Photos a second of `logoscope find` from its first result on. Like the API, it draws no pictures."""
    lines = out / "detections.jsonl"
    with subprocess.Popen(
        [*LOGOSCOPE, "find", gallery, *photos, "--out", out, "--no-pictures"], stdout=subprocess.DEVNULL
    ) as command:
        samples = []
        while command.poll() is None:
            if lines.exists() and (size := lines.stat().st_size):
                samples.append((time.perf_counter(), size))
            time.sleep(0.02)
    (started, first), (ended, last) = samples[0], max(samples, key=lambda sample: sample[1])
    return lines.read_bytes()[first:last].count(b"\n") / (ended - started)


def many_clients(address: str, server: psutil.Process, photos: list[Path], clients: int, seconds: float) -> float:
    contents = itertools.cycle([photo.read_bytes() for photo in photos])

    def ask(client: httpx.Client) -> Counter:
        statuses = Counter()
        with client:
            while time.perf_counter() < started + seconds:
                statuses[client.post(address, files={"file": next(contents)}).status_code] += 1
        return statuses

    connections = [httpx.Client(timeout=120, trust_env=False) for _ in range(clients)]
    started, megabytes = time.perf_counter(), []
    with ThreadPoolExecutor(clients) as pool:
        askers = [pool.submit(ask, client) for client in connections]
        while wait(askers, seconds / 10).not_done:
            megabytes.append(f"{server.memory_info().rss / 2**20:.0f}")
    elapsed, statuses = time.perf_counter() - started, sum((asker.result() for asker in askers), Counter())
    faults = sum(count for status, count in statuses.items() if status >= 500)
    print(f"{clients} clients for {elapsed:.0f} s: answers by status {dict(statuses)}, {faults} of them 5xx")
    print(f"The server's memory every {seconds / 10:g} s, in MB: {', '.join(megabytes)}")
    return statuses[200] / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seconds", type=float, default=300)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--photos", type=int, help="use only the first so many of clothes/test")
    arguments = parser.parse_args()
    photos = photo_files(arguments.data / "clothes/test")[: arguments.photos]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        gallery = scratch / "clothes.gallery"
        enroll(arguments.data / "clothes/references", gallery)
        command = command_rate(gallery, photos, scratch / "run")
        with serving(scratch / "data", gallery) as (address, server):
            one_client(address, gallery, photos)
            rate = many_clients(address, server, photos, arguments.clients, arguments.seconds)
    print(f"Photos a second: HTTP {rate:.1f}, the command line {command:.1f} ({rate / command:.0%})")


if __name__ == "__main__":
    main()
