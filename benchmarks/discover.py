"""The figures of `logoscope discover`.

    python benchmarks/discover.py groups DATA OUT
    python benchmarks/discover.py scale PHOTOS...

`groups` looks through the test photos of four sets together, and scores the groups that are offered as logos. A hit is
of the brand whose labelled box it lies on; in the sets that have no boxes, of its photo's brand. A group is a brand's,
and real, if half of its hits are of that brand. `scale` times the grouping alone, on made-up vectors: three sightings a
photo, of which one is a logo and two are clutter.
"""

import argparse
import json
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from logoscope import discover
from logoscope.core.boxes import as_boxes, containment
from logoscope.index.discover.grouping import find_clusters
from logoscope.index.discover.sightings import Sightings
from logoscope.index.discover.work import usual_reach
from logoscope.recognition.describe import embedder
from logoscope.recognition.name import verifier
from logoscope.recognition.name.calibration import Calibration

ANYWHERE = 0, 0, 1e6, 1e6


def labels_of(data: Path) -> dict[str, list[tuple[str, tuple]]]:
    labels = defaultdict(list)
    for name in ("clothes", "sport10"):
        coco = json.loads((data / name / "test.json").read_text())
        brands = {category["id"]: category["name"] for category in coco["categories"]}
        photos = {image["id"]: labels[(data / name / image["file_name"]).as_posix()] for image in coco["images"]}
        for one in coco["annotations"]:
            x, y, width, height = one["bbox"]
            photos[one["image_id"]].append((brands[one["category_id"]], (x, y, x + width, y + height)))
    for photo in sorted([*data.glob("versions/test/*/*"), *data.glob("shelves/test/*/*")]):
        labels[photo.as_posix()].append((photo.parent.name, ANYWHERE))
    return labels


def groups(data: Path, out: Path) -> None:
    labels, hits = labels_of(data), defaultdict(Counter)
    found = discover(list(labels), out, overwrite=True)
    for result in found.results:
        own = labels[result.source]
        for hit in result.detections:
            overlaps = containment(as_boxes(hit.box), as_boxes([box for _, box in own]))[0]
            hits[hit.brand][own[overlaps.argmax()][0] if overlaps.max(initial=0) > 0.5 else None] += 1
    by_brand = {brand: [] for own in labels.values() for brand, _ in own}
    for name, counts in hits.items():
        ((brand, count),) = counts.most_common(1)
        if brand and count >= counts.total() / 2:
            by_brand[brand].append((name, counts.total(), count / counts.total()))
    for brand, own in by_brand.items():
        print(brand, *("({}: {} hits, {:.1%} pure)".format(*one) for one in own))
    pure = [own for own in by_brand.values() if any(purity >= 0.9 for *_, purity in own)]
    real = sum(map(len, by_brand.values()))
    print(f"{len(labels):,} photos, {len(by_brand)} brands; {len(pure)} have a group that is 90% pure,")
    print(f"{sum(len(own) <= 3 for own in pure)} of them with at most three groups; {real / len(by_brand):.1f} a brand")
    print(f"{real} of {len(hits)} groups are real; {len(found.groups) - len(hits)} more are set apart")


def made_up(rng: np.random.Generator, logos: np.ndarray, dimensions: int) -> np.ndarray:
    """Views of one logo have a similarity from 0.55 to 0.95. Logo -1 is clutter."""
    centres = rng.standard_normal((logos.max() + 2, dimensions), np.float32)
    centres[-1] = 0
    noise = rng.standard_normal((len(logos), dimensions), np.float32) * rng.uniform(0.2, 0.9, (len(logos), 1)).astype(
        "f4"
    )
    vectors = centres[logos] + noise
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float16)


def scale(photos: int) -> None:
    rng, count = np.random.default_rng(0), 3 * photos
    logos, rows = np.full(count, -1), np.arange(count)
    logos[::3] = rng.integers(photos // 100, size=photos)
    portraits, boxes = made_up(rng, logos, verifier.DIMENSIONS), as_boxes(rows[:, None] % 3 * 100 + [0, 0, 50, 50])
    columns = rng.normal(-0.5, 0.5, count), made_up(rng, logos, embedder.DIMENSIONS), np.full(count, "", object)
    sightings, asked = Sightings(rows // 3, boxes, *columns, np.zeros(count, bool)), []

    def verify(rows: np.ndarray) -> np.ndarray:
        asked.extend(rows)
        return portraits[rows].astype(np.float32)

    started = time.process_time()
    clusters = find_clusters(sightings, verify, Calibration.load(), usual_reach(photos))
    print(
        f"{photos:,} photos: {time.process_time() - started:.1f} CPU-s, {len(asked):,} crops for the verifier,"
        f" {len(clusters):,} groups for {photos // 100:,} logos"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    scored = commands.add_parser("groups")
    scored.add_argument("data", type=Path)
    scored.add_argument("out", type=Path)
    commands.add_parser("scale").add_argument("photos", type=int, nargs="+")
    arguments = parser.parse_args()
    if arguments.command == "groups":
        groups(arguments.data, arguments.out)
    for photos in getattr(arguments, "photos", ()):
        scale(photos)
