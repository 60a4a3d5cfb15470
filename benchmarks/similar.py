"""The figures of `logoscope similar`.

    python benchmarks/similar.py accuracy DATA [--every N]
    python benchmarks/similar.py scale [--marks N]

`accuracy` hides `versions/references` among the pool, and asks about each picture of `versions/test` with no name.
`--every` takes only each Nth logo of the pool.
`scale` times one logo, from its file, against made-up marks that each have three vectors and two names.
"""

import argparse
import string
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from logoscope import LogoscopeError, Register, similar
from logoscope.index.similar.names import Name
from logoscope.index.similar.register import Marks, Registered
from logoscope.index.similar.traits import Part, Traits
from logoscope.recognition.name.verifier import DIMENSIONS
from logoscope.recognition.networks import shipped_networks

LOGO = Path(__file__).resolve().parent.parent / "examples/logos/velquo.svg"


def accuracy(data: Path, every: int) -> None:
    """A picture that can't be read counts as a miss."""
    pool = sorted((data / "pool").iterdir())[::every]
    files = [(file.stem.partition("-")[2], file) for file in pool]  # less the source's prefix
    files += [(file.stem, file) for file in (data / "versions/references").iterdir()]
    with tempfile.TemporaryDirectory() as folder:
        for brand, file in files:
            Path(folder, brand).mkdir(exist_ok=True)
            Path(folder, brand, file.name).symlink_to(file.resolve())
        started = time.process_time()
        register = Register(folder)
    print(f"{len(register):,} marks, {1000 * (time.process_time() - started) / len(register):.0f} CPU-ms each")
    places = defaultdict(list)
    for picture in sorted((data / "versions/test").glob("*/*")):
        try:
            brands = [mark.brand for mark in similar(picture, register, top=5)]
        except LogoscopeError:
            brands = []
        brand = picture.parent.name
        for row in (brand, "all"):
            places[row].append((brands[:1] == [brand], brand in brands))
    for brand, own in places.items():
        print("{}: {} pictures, first {:.1%}, in the top five {:.1%}".format(brand, len(own), *np.mean(own, axis=0)))


def scale(count: int) -> None:
    rng, parts = np.random.default_rng(0), np.array(list(Part), np.int8)
    vectors = (rng.standard_normal((count, len(parts), DIMENSIONS), np.float32) / DIMENSIONS**0.5).astype(np.float16)
    words = [
        "".join(letters[: 4 + at % 9])
        for at, letters in enumerate(rng.choice([*string.ascii_lowercase], (2 * count, 12)).tolist())
    ]
    marks = [
        Registered(words[at], "", None, Traits(own, parts, [Name(words[at], 1), Name(words[count + at], 0.9)]))
        for at, own in enumerate(vectors)
    ]
    register, started = Register(LOGO), time.process_time()
    register.marks = Marks(marks, shipped_networks())
    print(f"{count:,} marks made ready in {time.process_time() - started:.1f} CPU-s")
    for _ in range(3):
        started, wall = time.process_time(), time.perf_counter()
        similar(LOGO, register, names="Velquo Sports")
        print(f"answered in {time.perf_counter() - wall:.2f} s, {time.process_time() - started:.2f} CPU-s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    commands = parser.add_subparsers(dest="command", required=True)
    scored = commands.add_parser("accuracy")
    scored.add_argument("data", type=Path)
    scored.add_argument("--every", type=int, default=1)
    commands.add_parser("scale").add_argument("--marks", type=int, default=100_000)
    arguments = parser.parse_args()
    accuracy(arguments.data, arguments.every) if arguments.command == "accuracy" else scale(arguments.marks)
