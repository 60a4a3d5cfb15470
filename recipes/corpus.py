"""The data that the search's networks learn from, and the part set aside to choose settings and calibrate.

`docs/data.md` says where each folder comes from. The fonts are the Debian packages in `recipes/fonts.txt`.
"""

import zlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.datasets.coco import read_coco
from logoscope.media.artwork import read_artwork
from logoscope.media.artwork.marks import Mark
from logoscope.media.photos import read_photo
from logoscope.synthesis import invent
from logoscope.synthesis.lettered import guess_lettering, lettered_logo
from logoscope.synthesis.typesetting import has_alphabet
from logoscope.training.open_set.corpus import Corpus, LabelledPhoto, MarkLibrary, invented_marks, on_paper, seeded

FONTS = Path("/usr/share/fonts")
NO_LETTERS = ("D050000L", "StandardSymbols", "Symbola", "Math")
FAINT = ("Thin", "Hairline", "ExtraLight", "Initials")
HELD_OUT_BRANDS = {
    *("american_eagle", "kenzo", "napapijri", "obey", "tommy_hilfiger"),
    *("kia", "lexus", "mazda", "opel", "renault", "seat", "subaru", "suzuki"),
    *("bravo", "disney", "sony", "tesla"),  # They are in `shelves/train` or `versions/train`, which are held out whole.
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


def wordmarks(data: Path) -> list[tuple[Mark, str]]:
    """The pool's logos with a line of as many shapes as their file's name has letters, or as one of its words has."""
    found = []
    for path in sorted(data.glob("pool/*")):
        source, *words = path.stem.split("-")
        words = words[:-1] if source == "tv" else words  # The last is a country.
        if is_held_out(path):
            continue
        mark = pool_mark(path)
        lines = guess_lettering(mark.ink)
        for line in lines[:2]:
            left, top, right, bottom = (line * (mark.ink.shape[::-1] * 2)).round().astype(int)
            shapes = cv2.connectedComponentsWithStats((mark.ink[top:bottom, left:right] > 127).view(np.uint8))[2][1:]
            letters = (shapes[:, cv2.CC_STAT_HEIGHT] > 0.4 * (bottom - top)).sum()
            names = [name for name in {" ".join(words), *words} if len(name.replace(" ", "")) == letters]
            if len(names) == 1 and (line[3] - line[1]) == (lines[:, 3] - lines[:, 1]).max():
                found.append((Mark(mark.rgba, line[None]), names[0]))
    return found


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


def car_artwork(data: Path, corpus: Corpus, copies: int = 6) -> list[LabelledPhoto]:
    """The pool's artwork of the cars that `corpus` has photos of, often enough to be paired with them."""
    brands = sorted({brand for photo in corpus.crops for brand in photo.brands})
    files = {brand: data / f"pool/car-{brand.replace('_', '-')}.png" for brand in brands}
    return [
        LabelledPhoto(*on_paper(pool_mark(path)), (brand,)) for brand, path in files.items() if path.exists()
    ] * copies


def latin_fonts() -> list[Path]:
    """Each family stands about equally often, however many styles it has."""
    families = defaultdict(list)
    for path in sorted(FONTS.rglob("*.[ot]tf")):
        if not any(map(path.name.count, NO_LETTERS + FAINT)) and has_alphabet(path):
            families[path.parent, path.name[:4].lower()].append(path)
    return [styles[at * len(styles) // 12] for styles in families.values() for at in range(12)]


def with_display_fonts(corpus: Corpus, out: Path) -> Corpus:
    """Half of its fonts are then those of `recipes/display_fonts.txt`, installed in `out`: they are more like logos."""
    families = [sorted(own.glob("*-latin-[3-9]00-*.woff")) for own in sorted(out.glob("node_modules/*/*/files"))]
    if not families:
        raise SystemExit(f"first run: xargs npm install --prefix {out} < recipes/display_fonts.txt")
    each = len(corpus.fonts) // len(families)
    fonts = [styles[at * len(styles) // each] for styles in families for at in range(each)]
    return replace(corpus, fonts=[*corpus.fonts, *filter(has_alphabet, fonts)])


def load(data: Path, badges: int = 0) -> tuple[Corpus, Corpus]:
    """The training corpus and the held-out one. They share no brand and no photo.

    The first gets so many made-up `badges` and lockups as well.
    """
    fonts = latin_fonts()
    photos = labelled_photos(data / "clothes/train.json") + labelled_photos(data / "cars/train.json")
    emblems = [emblem(path) for path in sorted(data.glob("cars/crops/*/*"))]

    def side(held_out: bool) -> Corpus:
        def files(pattern: str) -> list[Path]:
            return [path for path in sorted(data.glob(pattern)) if is_held_out(path) == held_out]

        def by_brand(pictures: list[LabelledPhoto]) -> list[LabelledPhoto]:
            return [picture for picture in pictures if HELD_OUT_BRANDS.isdisjoint(picture.brands) != held_out]

        marks: list[Callable[[], Mark]] = [partial(pool_mark, path) for path in files("pool/*")]
        marks += invented_marks(60 if held_out else 4000, fonts, seed=int(held_out))
        if not held_out:
            marks += [partial(band_mark, path) for path in files("bands/*/*")] + glyph_marks()
            marks += seeded(partial(lettered_logo, fonts=fonts), badges, seed=6)
        backgrounds = [read_photo(path).pixels for path in files("backgrounds/*")]
        return Corpus(MarkLibrary(marks), backgrounds, fonts, by_brand(photos), by_brand(emblems))

    return side(held_out=False), side(held_out=True)
