"""Time and peak memory of `logoscope data stats` on generated labels of LogoDet-3K's size.

    python benchmarks/data_stats.py [--pictures 160000]

The labels go into a temporary folder, once as a COCO file and once in LogoDet-3K's layout, with an XML file and an
empty stand-in for each picture. Needs Linux or macOS.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

BRANDS, GROUPS = 3000, 9
WIDTH, HEIGHT = 520, 390
Box = tuple[int, int, int, int]


def pictures(count: int) -> Iterator[tuple[str, int, list[Box]]]:
    """Each picture's path without a suffix, its brand, and its boxes as x, y, width, height: 1.25 on average."""
    rng = random.Random(0)
    for index in range(count):
        brand = index % BRANDS
        sides = [(rng.randint(10, 400), rng.randint(10, 200)) for _ in range(rng.choice((1, 1, 1, 2)))]
        boxes = [
            (rng.randint(0, WIDTH - across), rng.randint(0, HEIGHT - down), across, down) for across, down in sides
        ]
        yield f"group{brand % GROUPS}/brand{brand}/{index // BRANDS}", brand, boxes


def write_coco(count: int, folder: Path) -> Path:
    images, annotations = [], []
    for key, (name, brand, boxes) in enumerate(pictures(count)):
        images.append({"id": key, "file_name": f"{name}.jpg", "width": WIDTH, "height": HEIGHT})
        for box in boxes:
            annotations.append({"id": len(annotations), "image_id": key, "category_id": brand, "bbox": box})
    categories = [{"id": brand, "name": f"brand{brand}"} for brand in range(BRANDS)]
    path = folder / "coco.json"
    path.write_text(json.dumps({"images": images, "annotations": annotations, "categories": categories}))
    return path


def write_logodet(count: int, folder: Path) -> Path:
    for name, brand, boxes in pictures(count):
        objects = "".join(
            f"<object><name>brand{brand}</name><pose>Unspecified</pose><truncated>0</truncated>"
            f"<difficult>0</difficult><bndbox><xmin>{x}</xmin><ymin>{y}</ymin>"
            f"<xmax>{x + across}</xmax><ymax>{y + down}</ymax></bndbox></object>"
            for x, y, across, down in boxes
        )
        path = folder / "LogoDet-3K" / f"{name}.xml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"<annotation><folder>brand{brand}</folder><filename>{path.stem}.jpg</filename>"
            f"<source><database>Unknown</database></source><size><width>{WIDTH}</width><height>{HEIGHT}</height>"
            f"<depth>3</depth></size><segmented>0</segmented>{objects}</annotation>"
        )
        path.with_suffix(".jpg").touch()
    return folder / "LogoDet-3K"


def measure(name: str, data: Path) -> None:
    start = time.perf_counter()
    command = [sys.executable, "-m", "logoscope", "data", "stats", str(data)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        assert process.stdout
        summary = process.stdout.read().partition("\n")[0]
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`data stats` failed on {name}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    cpu, wall = usage.ru_utime + usage.ru_stime, time.perf_counter() - start
    print(f"{name}: {summary}: {cpu:.1f} s of CPU, {wall:.1f} s in all, {megabytes:,.0f} MB at most", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--pictures", type=int, default=160_000)
    count = parser.parse_args().pictures
    # Another process generates the labels, as a child's peak memory starts from its parent's.
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1) as pool:
        for layout, write in (("COCO", write_coco), ("LogoDet-3K", write_logodet)):
            measure(layout, pool.submit(write, count, Path(scratch)).result())
