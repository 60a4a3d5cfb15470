"""The names that logos can spell."""

import re
import string
import unicodedata
from itertools import chain

from logoscope.core.errors import LogoscopeError

MAX_LINE = 32  # characters
MARKS = "&'-.!?"
_ACCENTED = map(chr, chain(range(0xC0, 0x180), range(0x1A0, 0x1B1), range(0x218, 0x21C), range(0x1EA0, 0x1EFA)))
_UNDIVIDED = "ÆæÐðØøÞþßĐđĦħıŁłŒœ"  # Unicode does not take these apart into a letter and an accent.
LETTERS = frozenset(string.ascii_letters + string.digits + MARKS + _UNDIVIDED).union(
    letter for letter in _ACCENTED if len(unicodedata.normalize("NFD", letter)) > 1
)

_TYPOGRAPHIC = str.maketrans("‘’‐‑–—", "''----")  # noqa: RUF001
_BREAK = re.compile(r"\\n|[/\n\r]")


def name_lines(text: str) -> tuple[str, ...]:
    """The one or two lines of a name. A slash, a line break or a typed `\\n` starts the second."""
    tidy = unicodedata.normalize("NFC", text).translate(_TYPOGRAPHIC)
    lines = tuple(" ".join(line.split()) for line in _BREAK.split(tidy) if line.strip())
    if strange := list(dict.fromkeys(letter for line in lines for letter in line if letter not in LETTERS | {" "})):
        shown = ", ".join(f"{letter!r} ({unicodedata.name(letter, 'unnamed').lower()})" for letter in strange[:3])
        raise LogoscopeError(
            f"a name can't hold {shown}: only Latin letters, with or without accents, digits and {' '.join(MARKS)}"
        )
    if not lines or not all(any(map(str.isalnum, line)) for line in lines):
        raise LogoscopeError("a name needs a letter or a digit on each line")
    if len(lines) > 2:
        raise LogoscopeError(f"a name has one or two lines, and this one has {len(lines):,}")
    if (longest := max(map(len, lines))) > MAX_LINE:
        raise LogoscopeError(
            f"a line of a name holds up to {MAX_LINE} characters, not {longest:,}; a slash starts a second line"
        )
    return lines
