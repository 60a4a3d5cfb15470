"""Choosing fonts: DejaVu, which comes with matplotlib, and installed ones for the scripts that it lacks."""

import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path
from typing import NamedTuple


class Font(NamedTuple):
    family: str
    path: Path


@cache
def font_folder() -> Path:
    """Found without importing matplotlib, which is slow."""
    return Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")))


def _default_font() -> Font:
    return Font("DejaVu Sans", font_folder() / "DejaVuSans.ttf")


@cache
def _installed_fonts() -> list[Font]:
    """Upright, regular and sans-serif ones first."""
    from matplotlib import font_manager, ft2font

    ranked = []
    for path in font_manager.findSystemFonts():
        with suppress(OSError, RuntimeError):
            face = ft2font.FT2Font(path)
            name = face.family_name.lower()
            if face.scalable and "lastresort" not in name.replace(" ", ""):  # That one has a box for every letter.
                is_sans = any(word in name for word in ("sans", "hei", "gothic", " ui"))
                rank = face.style_name not in ("Regular", "Book"), not is_sans
                ranked.append((rank, Font(face.family_name, Path(path))))
    return [font for _, font in sorted(ranked)]


def _missing(font: Font, letters: str) -> int:
    from matplotlib.ft2font import FT2Font

    face = FT2Font(str(font.path))
    return sum(not face.get_char_index(ord(letter)) for letter in letters)


@lru_cache(maxsize=1024)
def _best_font(letters: str) -> Font:
    best, fewest = _default_font(), _missing(_default_font(), letters)
    for font in _installed_fonts() if fewest else ():
        if (missing := _missing(font, letters)) < fewest:
            best, fewest = font, missing
        if not fewest:
            break
    return best


@lru_cache(maxsize=4096)
def _script(letter: str) -> str:
    """Empty for what DejaVu has. Otherwise it is the first word of the letter's name, such as THAI or HANGUL."""
    if letter.isascii() or not _missing(_default_font(), letter):
        return ""
    return unicodedata.name(letter, "unknown").split()[0].replace("HIRAGANA", "CJK").replace("KATAKANA", "CJK")


def font_runs(text: str) -> list[tuple[str, Font]]:
    """`text` in stretches, each with a font that has its letters, as far as one is installed."""
    scripts: list[str] = []
    for letter in text:
        joins_on = scripts and unicodedata.category(letter) in ("Mn", "Mc", "Cf")  # accents, vowel signs, joiners
        scripts.append(scripts[-1] if joins_on else _script(letter))
    runs = []
    for script, pairs in groupby(zip(scripts, text, strict=True), lambda pair: pair[0]):
        run = "".join(letter for _, letter in pairs)
        runs.append((run, _best_font(run) if script else _default_font()))
    return runs


def fonts_for(text: str) -> list[Font]:
    """The fonts that `text` needs, DejaVu Sans first: a fallback list for matplotlib or CSS."""
    return list(dict.fromkeys([_default_font(), *(font for _, font in font_runs(text))]))
