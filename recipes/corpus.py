"""The data that the shipped finder and embedder learn from, and the part set aside to choose settings and calibrate.

`docs/data.md` says where each folder comes from. The fonts are the Debian packages in `recipes/fonts.txt`.
"""

import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.datasets.coco import read_coco
from logoscope.media.artwork import read_artwork
from logoscope.media.photos import read_photo
from logoscope.synthesis import invent
from logoscope.synthesis.marks import Mark
from logoscope.training.open_set.corpus import Corpus, LabelledPhoto, MarkLibrary, invented_marks

FONTS = Path("/usr/share/fonts")
NO_LETTERS = ("D050000L", "StandardSymbols", "Symbola", "Math")
FAINT = ("Thin", "Hairline", "ExtraLight", "Initials")
HELD_OUT_BRANDS = {
    *("american_eagle", "kenzo", "napapijri", "obey", "tommy_hilfiger"),
    *("kia", "lexus", "mazda", "opel", "renault", "seat", "subaru", "suzuki"),
}
# Symbola's dingbats, then its pictures of plants, food, sport, animals and vehicles.
PICTOGRAPHS = [*range(0x2600, 0x2700), *range(0x1F330, 0x1F3F0), *range(0x1F400, 0x1F440), *range(0x1F680, 0x1F6C0)]


def is_held_out(path: Path) -> bool:
    """A tenth of the backgrounds and a fortieth of the artwork, by name, and the artwork of the held-out brands."""
    if path.parent.name == "pool" and any(part in HELD_OUT_BRANDS for part in path.stem.split("-")):
        return True
    return zlib.crc32(path.name.encode()) % (10 if path.parent.name == "backgrounds" else 40) == 0


def pool_mark(path: Path) -> Mark:
    return Mark.from_rgba(read_artwork(path))


def band_mark(path: Path) -> Mark:
    """Band logos are drawn on black or white: what differs from the border is ink."""
    grey = cv2.cvtColor(read_photo(path).pixels, cv2.COLOR_RGB2GRAY)
    ink = cv2.absdiff(grey, np.full_like(grey, np.median([grey[0], grey[-1]])))
    return Mark.from_mask(
        cv2.convertScaleAbs(cv2.subtract(ink, np.full_like(ink, ink.max() // 6)), alpha=400 / ink.max())
    )


def glyph_marks() -> list[Callable[[], Mark]]:
    symbola, han = next(FONTS.rglob("Symbola*.ttf")), [*FONTS.rglob("wqy-microhei.ttc"), *FONTS.rglob("ukai.ttc")]

    def han_mark(index: int) -> Mark:
        rng = np.random.default_rng(index)
        text = "".join(map(chr, rng.integers(0x4E00, 0x9FA0, rng.integers(2, 5))))
        return invent.glyph(rng, text, han[index % len(han)])

    pictographs = [partial(invent.glyph, np.random.default_rng(code), chr(code), symbola) for code in PICTOGRAPHS]
    return [*pictographs, *(partial(han_mark, index) for index in range(300))]


def labelled_photos(labels: Path) -> list[LabelledPhoto]:
    data = read_coco(labels)
    return [
        LabelledPhoto(read_photo(sample.path).pixels, sample.boxes, tuple(data.brands[at] for at in sample.labels))
        for sample in data.samples
    ]


def emblem(path: Path) -> LabelledPhoto:
    photo = read_photo(path)
    return LabelledPhoto(photo.pixels, as_boxes([0, 0, photo.width, photo.height]), (path.parent.name,))


def load(data: Path) -> tuple[Corpus, Corpus]:
    """The training corpus and the held-out one. They share no brand and no photo."""
    fonts = sorted(path for path in FONTS.rglob("*.[ot]tf") if not any(map(path.name.count, NO_LETTERS + FAINT)))
    photos = labelled_photos(data / "clothes/train.json") + labelled_photos(data / "cars/train.json")
    emblems = [emblem(path) for path in sorted(data.glob("cars/crops/*/*"))]

    def side(held_out: bool) -> Corpus:
        def files(pattern: str) -> list[Path]:
            return [path for path in sorted(data.glob(pattern)) if is_held_out(path) == held_out]

        def by_brand(pictures: list[LabelledPhoto]) -> list[LabelledPhoto]:
            return [picture for picture in pictures if HELD_OUT_BRANDS.isdisjoint(picture.brands) != held_out]

        marks: list[Callable[[], Mark]] = [partial(pool_mark, path) for path in files("pool/*")]
        marks += invented_marks(60 if held_out else 10_000, fonts, seed=int(held_out))
        if not held_out:
            marks += [partial(band_mark, path) for path in files("bands/*/*")] + glyph_marks()
        backgrounds = [read_photo(path).pixels for path in files("backgrounds/*")]
        return Corpus(MarkLibrary(marks), backgrounds, fonts, by_brand(photos), by_brand(emblems))

    return side(held_out=False), side(held_out=True)
