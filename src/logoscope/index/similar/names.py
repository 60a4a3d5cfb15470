"""How alike names are, in spelling and in sound."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from logoscope.core.arrays import Floats
from logoscope.recognition.enrolment import Inscription
from logoscope.recognition.enrolment.words import name_tokens
from logoscope.recognition.spelling import in_other_script

_LEGIBLE, _PROMINENT = 0.3, 0.5
_MOST_NAMES = 12
_LEAST_WITHIN = 4  # letters, for a name to count inside a longer one
_WITHIN = 0.7  # the least likeness of such a pair
_BY_SOUND = 0.95
_SOUNDS = [("ph", "f"), ("c(?=[eiy])|z", "s"), ("qu", "kw"), ("ck|c|q", "k"), ("x", "ks"), ("y|ee", "i"), ("oo", "u")]
_RESPELLINGS = [(re.compile(letters), sound) for letters, sound in [*_SOUNDS, (r"([a-z])\1+", r"\1")]]


class Name(NamedTuple):
    spelling: str  # in lower case, without spaces
    trust: float  # that it is the mark's name: 1 where it was given, and less for small or unclear lettering


def _given_spelling(name: str) -> str:
    if in_other_script(name):
        return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", name).casefold()))
    return "".join(name_tokens(name))


def names_of(given: Iterable[str], lines: Sequence[Inscription]) -> list[Name]:
    """The given names, and each legible line and its words."""
    names = [Name(spelling, 1) for spelling in map(_given_spelling, given) if len(spelling) > 1]
    for line in (line for line in lines if line.clarity > _LEGIBLE):
        trust, words = min(0.5 + line.clarity, 1) * (1 if line.height > _PROMINENT else 0.7), line.text.split()
        names += [Name(whole, trust)] if len(whole := "".join(words)) > 2 else []
        names += [Name(word, 0.9 * trust) for word in words if len(word) >= _LEAST_WITHIN]
    return distinct(names)


def distinct(names: Iterable[Name]) -> list[Name]:
    """The most trusted few, each spelling once."""
    best: dict[str, Name] = {}
    for name in sorted(names, key=lambda name: -name.trust):
        best.setdefault(name.spelling, name)
    return list(best.values())[:_MOST_NAMES]


def _sounds(spellings: Sequence[str]) -> list[str]:
    """Respelt so that `Kwik` and `Quick` are the same."""
    text = "\n".join(spellings)
    for letters, sound in _RESPELLINGS:
        text = letters.sub(sound, text)
    return text.split("\n")[: len(spellings)]


def _edit_likeness(asked: Sequence[str], known: Sequence[str]) -> Floats:
    return process.cdist(asked, known, scorer=Levenshtein.normalized_similarity, dtype=np.float32)


class Spellings:
    """Many names, ready to be compared with a few."""

    def __init__(self, spellings: Sequence[str]) -> None:
        self._spellings, self._sounds = spellings, _sounds(spellings)
        self._lengths = np.array([len(spelling) for spelling in spellings], np.float32)

    def likeness(self, asked: Sequence[str]) -> Floats:
        """From 0 to 1, as (asked, known)."""
        alike = _edit_likeness(asked, self._spellings)
        for row, spelling in zip(alike, asked, strict=True):
            # Where one name lies within the other, their edit likeness is just the ratio of their lengths.
            shorter, longer = np.minimum(self._lengths, len(spelling)), np.maximum(self._lengths, len(spelling))
            for at in np.flatnonzero((shorter >= _LEAST_WITHIN) & (row > shorter / longer - 1e-4)).tolist():
                if spelling in self._spellings[at] or self._spellings[at] in spelling:
                    row[at] = _WITHIN + (1 - _WITHIN) * row[at]
        return np.maximum(alike, _BY_SOUND * _edit_likeness(_sounds(asked), self._sounds))
