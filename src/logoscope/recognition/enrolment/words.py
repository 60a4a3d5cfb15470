"""The words that stand for a brand: given, taken from its name, or read in its references."""

import re
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from logoscope.recognition.enrolment import Inscription
from logoscope.recognition.spelling import spelt

_LEGIBLE, _CLEAR = 0.45, 0.8  # clarities
_PROMINENT = 0.5  # of the tallest line's height
# What people add to a file's name, or call a file that has no name.
_FILLER = re.compile(
    r"(logos?|logotype|wordmark|icon|symbol|emblem|badge|brand|sponsor|artwork|image|img|photo|picture|pic|screenshot"
    r"|untitled|unnamed|download|file|copy|crop|ref|reference|query|example|sample|test|final"
    r"|vector|svg|png|jpe?g|pdf|rgb|cmyk|transparent|horizontal|vertical)\d*"
)
_TRAILING = re.compile(r"(black|white|dark|light|colou?r|mono|small|large|new|old|official|primary|main|v|)\d*")


class Word(NamedTuple):
    spelling: str  # without spaces
    share: float  # of the brand's name that it is: 1 for all, and 0 for a slogan or other lettering in a reference
    guessed: bool = False  # taken from the brand's name, and seen in none of its references


def _squeezed(text: str) -> str:
    return text.replace(" ", "")


def name_tokens(brand: str) -> list[str]:
    """The words of a brand's name that the reader can spell, less what is no name in the name of a file."""
    tokens = [spelling for token in brand.replace("-", " ").replace("_", " ").split() if (spelling := spelt(token))]
    tokens = [token for token in tokens if not _FILLER.fullmatch(token)]
    while len(tokens) > 1 and _TRAILING.fullmatch(tokens[-1]):
        tokens.pop()
    return [] if "".join(tokens).isdigit() else tokens


def _alike(first: str, second: str) -> bool:
    return abs(len(first) - len(second)) <= 1 and SequenceMatcher(None, first, second).ratio() >= 0.74


def _headline(lines: Sequence[Inscription]) -> list[Inscription]:
    """The prominent lines of a reference as one, where there are any."""
    main = [line for line in lines if line.height >= _PROMINENT]
    text, clarity = " ".join(line.text for line in main), min((line.clarity for line in main), default=0)
    return [line._replace(text=text, clarity=clarity) for line in main[:1]]


def _shows(text: str, name: str) -> bool:
    """Whether a reference's lettering, however badly read, bears out a name."""
    return name in text or (len(text) > 3 and text in name) or SequenceMatcher(None, text, name).ratio() >= 0.6


def brand_words(brand: str, given: Iterable[str], references: Sequence[Sequence[Inscription]]) -> list[Word]:
    """The brand's own name, and those given. Where the references clearly agree on another, that counts too."""
    own, told = name_tokens(brand), [spelt(name.replace("-", " ")).split() for name in given]
    phrases, own_name = [*told, own], "".join(own)
    names = ["".join(tokens) for tokens in phrases if len("".join(tokens)) > 1]
    every = [_squeezed(line.text) for lines in references for line in (*lines, *_headline(lines))]
    unseen = not (len(own_name) > 1 and any(_shows(text, own_name) for text in every))
    sure = {word for tokens in told for word in ("".join(tokens), *tokens)}
    guessed = {own_name, *own} - sure if unseen else set()

    legible = [[line for line in lines if line.clarity >= _LEGIBLE] for lines in references]
    headlines = [line for lines in legible for line in _headline(lines)]
    lines = [*headlines, *(line for lines in legible for line in lines)]
    clear = [_squeezed(line.text) for line in headlines if line.clarity >= _CLEAR and len(_squeezed(line.text)) > 3]
    if unseen and (agreed := [text for text in dict.fromkeys(clear) if 2 * clear.count(text) >= len(references)]):
        names, phrases = names + agreed, phrases + [line.text.split() for line in headlines]

    def share(text: str) -> float:
        if any(_alike(text, name) for name in names):
            return 1
        return max((1 if text in clear else len(text) / len(name) for name in names if text in name), default=0)

    spellings = [*names, *(_squeezed(line.text) for line in lines if len(_squeezed(line.text)) > 2)]
    spellings += [token for tokens in phrases for token in tokens if len(token) > 3]
    return [Word(one, share(one), one in guessed) for one in dict.fromkeys(spellings)]
