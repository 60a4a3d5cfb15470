"""False alarms as a gallery grows, and logos that find themselves: python benchmarks/gallery_size.py DATA"""

import argparse
from pathlib import Path

import numpy as np

import logoscope
from logoscope.core.parallel import ordered_map
from logoscope.media.artwork import read_artwork
from logoscope.media.discovery import photo_files
from logoscope.recognition.networks import shipped_networks
from logoscope.search.open_set import GallerySpotter
from logoscope.search.self_test import NOT_FOUND, finds_itself
from logoscope.synthesis import invent


def _logos(data: Path, count: int) -> list[Path]:
    files = sorted(data.glob("pool/*"))
    return [files[at] for at in np.random.default_rng(0).permutation(len(files))[:count]]


def _brand(path: Path) -> str:
    """Its name without the source, so that the reader looks for what a user would call it."""
    return path.stem.partition("-")[2]


def pool_gallery(data: Path, count: int, cache: Path) -> logoscope.Gallery:
    """Random logos of the pool and, past its size, made-up ones. A smaller gallery is the start of a larger."""
    path = cache / f"{shipped_networks().digest}-{count}.gallery"
    if not path.exists():
        references = [logoscope.Reference(_brand(file), read_artwork(file)) for file in _logos(data, count)]
        rng = np.random.default_rng(1)
        while len(references) < count:
            references.append(logoscope.Reference(f"#{len(references)}", invent.any_logo(rng, [None]).rgba))
        logoscope.Gallery().extended(references).save(path)
    return logoscope.Gallery.load(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--brands", type=int, nargs="+", default=[8, 500, 5000])
    parser.add_argument("--themselves", type=int, default=1000, help="how many logos are tried on their own picture")
    parser.add_argument("--out", type=Path, default=Path("runs"))
    arguments = parser.parse_args()
    largest = pool_gallery(arguments.data, max(arguments.brands), arguments.out / "peers")
    photos = photo_files(arguments.data / "no-logo")
    for count in arguments.brands:
        gallery = logoscope.Gallery(largest.entries[:count])
        alarms = sum(bool(result.detections) for result in logoscope.find(gallery, photos))
        print(f"{len(gallery.brands):,} brands: false alarms in {alarms} of {len(photos)} photos", flush=True)
    pairs = list(zip(largest.entries, _logos(arguments.data, arguments.themselves), strict=False))
    found = ordered_map(lambda pair: finds_itself(GallerySpotter(logoscope.Gallery(pair[:1])), pair[0]), pairs)
    missed = [pair for pair, hit in zip(pairs, found, strict=True) if not hit]
    print(f"{len(pairs) - len(missed):,} of {len(pairs):,} logos find themselves. `enroll` names the others:")
    for entry, file in missed:
        print(f"  {file.stem}: {'; '.join(entry.appearance.faults) or NOT_FOUND}")


if __name__ == "__main__":
    main()
