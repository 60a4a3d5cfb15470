"""The index's figures.

    python benchmarks/index.py accuracy DATA/SET OUT [--every N]
    python benchmarks/index.py scale INDEX OUT --photos N
    python benchmarks/index.py libraries INDEX OUT

`accuracy` leaves an index in OUT/direct/.index. `scale` repeats an index's descriptions up to N photos, puts an
example with a logo among every 10,000, and times `logoscope find` for that logo, from its file. `libraries` needs
`pip install lancedb usearch`. Files are in the page cache, so the figures leave out the disk.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

import logoscope
from logoscope.core.effort import Effort
from logoscope.core.errors import UnreadableFileError
from logoscope.datasets.read import read_labels
from logoscope.evaluation.evaluate import evaluate
from logoscope.index.query import CHECKS, Checks
from logoscope.index.query.scan import vector_search
from logoscope.index.store import CATALOGUE, Tally, write_given_inputs
from logoscope.index.store.codes import decode_vectors, encode_vectors
from logoscope.index.store.shard import shard_bytes
from logoscope.index.store.shelf import Shelf
from logoscope.index.store.writer import SHARD_PICTURES
from logoscope.search.folder import Run

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
PLANTED, LOGO = EXAMPLES / "photos/wall.jpg", EXAMPLES / "logos/velquo.svg"


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def accuracy(data: Path, out: Path, every: int) -> None:
    """Of one set, with the default options, so boxes from a score of 0.05 count."""
    labelled, gallery = read_labels(data / "test.json"), logoscope.Gallery.from_logos(data / "references")
    labelled, index = replace(labelled, samples=labelled.samples[::every]), out / "direct/.index"

    def score(way: str, inputs: object, expand: bool = False) -> None:
        started = time.process_time()
        logoscope.find(gallery, inputs, out / way, pictures=False, expand=expand, overwrite=True)
        spent, scores = time.process_time() - started, evaluate(out / way, labelled).scores
        print(f"{data.name}, {way}: mAP50 {scores.map50:.1%} in {spent:.1f} CPU-seconds", flush=True)

    score("direct", [sample.path for sample in labelled.samples])
    print(f"{data.name}: {len(labelled.samples)} photos, {size_of(index) / len(labelled.samples):,.0f} bytes each")
    score("index", index)
    with patch("logoscope.index.query.NAMED", 0):  # In a very large pile, the fixed allowances come to nothing.
        with patch.dict(CHECKS, {Effort.BALANCED: CHECKS[Effort.BALANCED]._replace(least=0)}):
            score("as in a large pile", index)
        with patch.dict(CHECKS, {Effort.BALANCED: Checks(0, 0)}):
            score("only hits checked", index)
    with patch.object(logoscope.Index, "picture", side_effect=UnreadableFileError("", "")):
        score("no originals", index)
    score("expanded", index, expand=True)


def repeated(index: logoscope.Index, out: Path, photos: int) -> None:
    """Each shard's originals are one folder of links, under a name of its own."""
    planted = next(logoscope.build_index(PLANTED, out / "planted").shards())
    known = [(item, shard.part(rows)) for shard in index.shards() for item, rows in shard.inputs() if len(rows) == 1]
    known = [(planted.items[0], planted.packed), *(known * SHARD_PICTURES)[:SHARD_PICTURES]]
    (out / "links").mkdir(), (out / "photos").mkdir()
    for number, (item, _) in enumerate(known):
        (out / f"links/{number:04d}.jpg").symlink_to(Path(index.catalogue.base, item.source).resolve())
    shelf, shards = Shelf(out / "pile"), {}
    write_given_inputs(shelf, ["photos"])
    for number, start in enumerate(range(0, photos, SHARD_PICTURES)):
        (out / f"photos/{number:05d}").symlink_to(out.resolve() / "links")
        rows = range(bool(number % 10), SHARD_PICTURES + 1)[: min(SHARD_PICTURES, photos - start)]
        items = [known[row][0]._replace(source=f"photos/{number:05d}/{row:04d}.jpg") for row in rows]
        name = f"shard-00000000-{number:016x}.npz"
        (shelf.place / name).write_bytes(shard_bytes(items, [known[row][1] for row in rows]))
        shards[name] = Tally(photos=len(items))
    catalogue = index.catalogue.model_copy(update={"shards": shards, "base": str(out.resolve())})
    shelf.write(CATALOGUE, json.dumps(catalogue.model_dump()).encode())


def scale(index: Path, out: Path, photos: int) -> None:
    """A pile that is in `out` already is asked again."""
    if not (pile := out / "pile").exists():
        out.mkdir(parents=True)
        repeated(logoscope.Index(index), out, photos)
    shutil.rmtree(out / "results", ignore_errors=True)
    for path in pile.iterdir():  # into the page cache
        path.read_bytes()
    photos, started = len(logoscope.Index(pile)), time.perf_counter()
    command = subprocess.Popen([sys.executable, "-m", "logoscope", "find", LOGO, pile, "--out", out / "results"])
    usage = os.wait4(command.pid, 0)[2]
    print(
        f"{photos:,} photos, {size_of(pile) / photos:,.0f} bytes each: {time.perf_counter() - started:.1f} s,"
        f" {usage.ru_utime + usage.ru_stime:.1f} CPU-seconds, {usage.ru_maxrss / 1e3:,.0f} MB;"
        f" finished: {Run.open(out / 'results').manifest.finished}"
    )


def libraries(index: Path, out: Path, count: int = 50_000, asked: int = 20, nearest: int = 10) -> None:
    """The vectors are mixtures of an index's."""
    import lancedb
    import pyarrow as pa
    from usearch.index import Index, MetricKind, search

    real = np.concatenate([decode_vectors(shard.packed.codes) for shard in logoscope.Index(index).shards()])
    rng = np.random.default_rng(0)
    vectors = (
        real[rng.integers(len(real), size=count + asked)] + 0.7 * real[rng.integers(len(real), size=count + asked)]
    )
    queries, vectors = np.split(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), [asked])
    right = np.argsort(-queries @ vectors.T)[:, :nearest]
    shutil.rmtree(out / "lance", ignore_errors=True)

    def faiss_scan():
        codes = encode_vectors(vectors)
        return codes.nbytes, lambda: vector_search(codes).search(queries, nearest)[1]

    def usearch_scan():
        stored, own = (np.rint(one / np.abs(vectors).max() * 127).astype(np.int8) for one in (vectors, queries))
        return stored.nbytes, lambda: search(stored, own, nearest, MetricKind.Cos, exact=True, threads=1).keys

    def usearch_graph():
        graph = Index(ndim=vectors.shape[1], metric="cos", dtype="i8")
        graph.add(np.arange(count), vectors, threads=1)
        return graph.serialized_length, lambda: graph.search(queries, nearest, threads=1).keys

    def lance_scan():
        column = pa.FixedSizeListArray.from_arrays(vectors.astype(np.float16).ravel(), vectors.shape[1])
        table = lancedb.connect(out / "lance").create_table(
            "regions", pa.table({"id": np.arange(count), "vector": column})
        )
        return size_of(out / "lance"), lambda: [
            table.search(one)
            .distance_type("dot")
            .select(["id", "_distance"])
            .limit(nearest)
            .to_arrow()["id"]
            .to_numpy()
            for one in queries
        ]

    for build in (faiss_scan, usearch_scan, usearch_graph, lance_scan):
        started = time.process_time()
        size, ask = build()
        built = time.process_time() - started
        ask()
        started, found = time.process_time(), ask()
        spent = time.process_time() - started
        recall = np.mean([np.isin(own, theirs).mean() for own, theirs in zip(right, found, strict=True)])
        print(
            f"{build.__name__}: {size / count:.0f} bytes a vector; stored in {built:.2f} CPU-seconds; {asked} views"
            f" asked in {spent * 1e3:.0f} CPU-ms; {recall:.0%} of the true {nearest} nearest",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("figures", choices=("accuracy", "scale", "libraries"))
    parser.add_argument("source", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take each Nth test photo")
    parser.add_argument("--photos", type=int, default=100_000)
    arguments = parser.parse_args()
    if arguments.figures == "accuracy":
        accuracy(arguments.source, arguments.out, arguments.every)
    elif arguments.figures == "scale":
        scale(arguments.source, arguments.out, arguments.photos)
    else:
        libraries(arguments.source, arguments.out)


if __name__ == "__main__":
    main()
