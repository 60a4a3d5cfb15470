"""Photos and galleries of the held-out brands: what the calibration is fitted on, and settings are chosen by."""

import string
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from corpus import HELD_OUT_BRANDS

from logoscope.core.boxes import as_boxes
from logoscope.media.artwork import read_artwork
from logoscope.media.artwork.marks import Mark
from logoscope.media.photos import read_photo
from logoscope.recognition.describe import describe
from logoscope.recognition.gallery import Gallery, Reference
from logoscope.recognition.networks import Networks
from logoscope.recognition.plans import DEFAULT_PLAN, Plan
from logoscope.synthesis import invent, lettered
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import log_uniform, pick
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.scene import Scene
from logoscope.synthesis.warp import Pose
from logoscope.training.open_set.calibration import MISSPELT, Trial
from logoscope.training.open_set.corpus import Corpus

# The kind of each gallery's real brands, and the references for each.
GALLERIES = [
    *[("clothes", 5), ("clothes", 1), ("cars", 5), ("versions", 1)] * 2,
    *[("clothes", 5), ("cars", 1), ("car artwork", 1), ("shelves", 1)],
]
ARTWORK, WORDMARKS = 32, 12  # brands of the scenes
# One model-labelled box for each brand of `shelves/train`.
CARTONS = {
    "arla": ("arla-natural-mild-low-fat-yoghurt_001.jpg", (158, 63, 200, 107)),
    "bravo": ("bravo-apple-juice_010.jpg", (93, 74, 167, 127)),
    "garant": ("garant-ecological-medium-fat-milk_011.jpg", (93, 40, 150, 77)),
    "tropicana": ("tropicana-golden-grapefruit_021.jpg", (113, 225, 206, 256)),
}


def _wordmark(corpus: Corpus, number: int, changed: int = 0) -> tuple[str, Mark]:
    """A made-up name; or, in the same type, that name with one letter changed."""
    rng = np.random.default_rng([7, number])
    name = next(word for word in iter(lambda: invent.word(rng).lower(), None) if len(word) > 3 and word.isalpha())
    case, font, text = pick(rng, (str.upper, str.title, str.lower)), pick(rng, corpus.fonts), name
    if changed:
        at = changed % len(name)
        text = name[:at] + string.ascii_lowercase.replace(name[at], "")[changed * 7 % 25] + name[at + 1 :]
    return name, lettered.text_line(rng, case(text), font)


def _artwork(corpus: Corpus, number: int) -> Mark:
    return corpus.marks[number * len(corpus.marks) // ARTWORK]


def _scenes(corpus: Corpus):
    """Held-out artwork, some of it mirrored or on its side; then made-up names, spelt rightly and wrongly."""
    rng = np.random.default_rng(0)
    for _ in range(96):
        scene, boxes = Scene(any_ground(rng, corpus.backgrounds, 320, 384), rng), {}
        for number in rng.permutation(ARTWORK)[:3].tolist():
            turn = pick(rng, (np.fliplr, np.rot90, *[np.asarray] * 8))
            mark = Mark(np.ascontiguousarray(turn(_artwork(corpus, number).rgba)))
            if placed := scene.add(mark, log_uniform(rng, 30, 150)):
                boxes[f"logo {number}"] = placed.box
        yield "scenes", photograph(scene.picture, rng), tuple(boxes), as_boxes(list(boxes.values()))
    for count in range(WORDMARKS * 10):
        changed = count if count // WORDMARKS % 2 else 0
        name, mark = _wordmark(corpus, count % WORDMARKS, changed)
        scene = Scene(any_ground(rng, corpus.backgrounds, 240, 384, 0.2), rng)
        if placed := scene.add(mark, log_uniform(rng, 100, 280), Pose.random(rng, turned=0)):
            brands = (MISSPELT, f"not {name}") if changed else (name,)
            yield "words", photograph(scene.picture, rng), brands, as_boxes([placed.box] * len(brands))


def _photos(data: Path, corpus: Corpus):
    cars = {brand for photo in corpus.crops for brand in photo.brands}
    for photo in corpus.photos:
        yield "clothes" if cars.isdisjoint(photo.brands) else "cars", photo.pixels, photo.brands, photo.boxes
    for kind in ("versions", "shelves"):
        for folder in sorted((data / kind / "train").iterdir()):
            files = sorted(folder.iterdir())
            for at in np.unique(np.linspace(0, len(files) - 1, 45).astype(int)):
                yield kind, read_photo(files[at]).pixels, (folder.name,), None
    streets = [read_photo(path).pixels for path in sorted(data.glob("scene-text/train/*"))[::2]]
    for pixels in (*corpus.backgrounds, *streets):
        yield "empty", pixels, (), as_boxes([])
    yield from _scenes(corpus)


def trials(data: Path, corpus: Corpus, networks: Networks, plan: Plan = DEFAULT_PLAN) -> dict[str, list[Trial]]:
    """Described photos, by their kind."""
    by_kind = defaultdict(list)
    for kind, pixels, brands, boxes in _photos(data, corpus):
        description = describe(pixels, networks.finder, networks.scout, networks.reader, plan)
        perhaps = frozenset(CARTONS if kind == "shelves" else ())
        by_kind[kind].append(Trial(pixels, description, brands, boxes, perhaps, kind in ("cars", "scenes")))
    return by_kind


def _real_references(data: Path, corpus: Corpus) -> dict[str, dict[str, list[np.ndarray]]]:
    """By kind and brand."""
    cars = {brand for photo in corpus.crops for brand in photo.brands}
    found = defaultdict(lambda: defaultdict(list))
    for brand, crops in replace(corpus, crops=()).real_logos(20).items():
        for pixels, box in crops * (brand in HELD_OUT_BRANDS):
            left, top, right, bottom = box[0].astype(int).clip(0)
            found["cars" if brand in cars else "clothes"][brand].append(pixels[top:bottom, left:right])
    for folder in sorted((data / "versions/train").iterdir()):
        found["versions"][folder.name] = [read_artwork(path) for path in sorted(folder.iterdir())[1::6]]
    for brand, (name, (left, top, right, bottom)) in CARTONS.items():
        found["shelves"][brand] = [read_photo(data / "shelves/train" / brand / name).pixels[top:bottom, left:right]]
    return found


def galleries(data: Path, corpus: Corpus, networks: Networks) -> list[Gallery]:
    """Eight brands each, of one trade as a user's are: real ones from one crop, five or artwork, and made-up ones."""
    rng, real, made = np.random.default_rng(0), _real_references(data, corpus), []
    real["car artwork"] = {
        brand: [read_artwork(path)] for brand in real["cars"] for path in data.glob(f"pool/car-{brand}.png")
    }
    for number, (kind, crops) in enumerate(GALLERIES):
        own = sorted(real[kind].items())[:6]
        references = [
            Reference(brand, pictures[at]) for brand, pictures in own for at in rng.permutation(len(pictures))[:crops]
        ]
        drawn = (at % ARTWORK for at in range(3 * number, 3 * number + 7 - len(own)))
        references += [Reference(f"logo {at}", _artwork(corpus, at).rgba) for at in drawn]
        name, mark = _wordmark(corpus, number % WORDMARKS)
        made.append(Gallery(networks=networks).extended([*references, Reference(name, mark.rgba)]))
    return made


def names_alone(photos: dict[str, list[Trial]], networks: Networks, strangers: int = 120) -> Gallery:
    """The brands whose logos are mostly names, among made-up names that are in no photo."""
    kinds = "clothes", "versions", "shelves", "words"
    names = {
        brand for kind in kinds for trial in photos[kind] if MISSPELT not in trial.brands for brand in trial.brands
    }
    rng = np.random.default_rng(11)
    names |= {invent.word(rng).lower() for _ in range(strangers)}
    return Gallery((), networks, {name: (name,) for name in names if len(name) > 2})
