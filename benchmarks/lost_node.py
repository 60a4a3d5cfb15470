"""A search on two Ray nodes, one of which is killed midway: python benchmarks/lost_node.py [--photos 2000]

The head, which runs no worker, and both nodes are processes of this script on loopback, with no dashboard and no usage
statistics. The search is `logoscope find --ray ADDRESS` on copies of the example photos. It must leave the same files
as a search in one process does.
"""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
from scale import link_photos

from logoscope.core.files import file_digest
from logoscope.media.discovery import photo_files
from logoscope.runtime.cluster import QUIET, confined
from logoscope.search.folder import DETECTIONS, Run

EXAMPLES = Path(__file__).parent.parent / "examples"
PATIENCE = 180  # seconds without a new result


@contextmanager
def two_nodes(scratch: Path) -> Iterator[tuple[str, list[Any]]]:
    """The cluster's address and its worker nodes. Commands that start in the block keep to loopback too."""
    os.environ.update(QUIET, RAY_TMPDIR=str(scratch), RAY_AUTH_TOKEN=secrets.token_hex(), RAY_BACKEND_LOG_LEVEL="fatal")
    with confined():
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            settings = {"node_ip_address": "127.0.0.1", "resources": {"TPU": 0}, "include_dashboard": False}
            _, *nodes = (cluster.add_node(num_cpus=cores, **settings) for cores in (0, 1, 1))
            yield cluster.address, nodes
        finally:
            cluster.shutdown()


def kill(node: Any) -> None:
    """All its processes at once, as when a machine loses power."""
    own = [psutil.Process(one.process.pid) for kind in node.all_processes.values() for one in kind]
    processes = [one for process in own for one in (process, *process.children(recursive=True))]
    if not any(one.name().startswith("ray::MapWorker") for one in processes):
        raise SystemExit("the node has no worker yet; give more --photos")
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def search_and_kill(command: list[str], out: Path, node: Any, after: int) -> float:
    """Returns the longest wait for a result after the kill."""
    lines, count, changed, longest, killed = out / DETECTIONS, 0, time.monotonic(), 0.0, False
    driver = subprocess.Popen([*command, "--out", out], stdout=subprocess.DEVNULL)
    try:
        while driver.poll() is None:
            time.sleep(0.2)
            waited = time.monotonic() - changed
            if waited > PATIENCE:
                raise SystemExit(f"the search is stuck at {count:,} results")
            if (now := lines.read_bytes().count(b"\n") if lines.exists() else 0) > count:
                count, changed, longest = now, time.monotonic(), max(longest, waited * killed)
            if count >= after and not killed:
                kill(node)
                killed = True
                print(f"killed the node {node.node_id[:12]} at {count:,} results", flush=True)
    finally:
        driver.kill()
    if driver.returncode or not killed:
        raise SystemExit(f"the search ended with {driver.returncode}, at {count:,} results")
    return longest


def contents(folder: Path) -> dict[Path, str]:
    return {path.relative_to(folder): file_digest(path) for path in folder.rglob("*") if path.is_file()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=2000)
    count = parser.parse_args().photos
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        photos = link_photos(photo_files(EXAMPLES / "photos"), scratch, count)
        command = [sys.executable, "-m", "logoscope", "find", str(EXAMPLES / "logos"), str(photos), "--effort", "fast"]
        with two_nodes(scratch) as (address, nodes):
            wait = search_and_kill([*command, "--ray", address], scratch / "on-ray", nodes[0], count // 3)
        subprocess.run([*command, "--out", scratch / "alone"], stdout=subprocess.DEVNULL, check=True)
        sources = [record["source"] for record in Run.open(scratch / "on-ray").records()]
        same = contents(scratch / "on-ray") == contents(scratch / "alone")
    print(f"{len(sources):,} lines for {len(set(sources)):,} of {count:,} photos; the longest wait was {wait:.0f} s")
    if not same:
        raise SystemExit("the files differ from those of one process")
    print("every file is the same as from one process")


if __name__ == "__main__":
    main()
