"""Names as the reader spells them."""

import re
import string
import unicodedata

ALPHABET = "_ &" + string.ascii_lowercase + string.digits  # The first is CTC's blank.
CLASSES = len(ALPHABET)
BLANK, SPACE = 0, 1

_UNACCENTED = str.maketrans({"ø": "o", "æ": "ae", "œ": "oe", "ł": "l", "đ": "d", "ı": "i", "®": "", "™": "", "_": " "})  # noqa: RUF001


def _plain(text: str) -> str:
    return unicodedata.normalize("NFKD", text.casefold().translate(_UNACCENTED)).casefold()


def in_other_script(text: str) -> bool:
    return any(letter.isalpha() and letter not in ALPHABET for letter in _plain(text))


def spelt(text: str) -> str:
    """In the reader's alphabet: no case, accents or punctuation. Empty where it has letters of another script."""
    return "" if in_other_script(text) else " ".join(re.sub(r"[^a-z0-9&\s]", "", _plain(text)).split())


def classes_of(spelling: str) -> list[int]:
    return [ALPHABET.index(letter) for letter in spelling]
