"""Prices and other amounts, as people in any country type them."""

import re
import unicodedata

from logoscope.core.errors import LogoscopeError

_LARGEST = 1e15
_LONGEST = 40
_PLAIN = re.compile(r"(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.IGNORECASE)
_GROUPED = re.compile(  # in threes, or as in India in twos before the last three
    r"(?P<whole>[1-9]\d{0,2}(?P<mark>[.,'’ _])(\d{2,3}(?P=mark))*\d{3})((?!(?P=mark))[.,](?P<part>\d*))?"
)


def parse_amount(typed: str | float, what: str = "the price", whole: bool = False) -> float:
    """A number from 0 up, such as `99,50`, `1.234,50` or `1 234.50`. `1,234` can be read in two ways, and is refused.

    Args:
        typed: the text. A number is only checked.
        what: names the amount in errors.
        whole: whether it is a count, in which `1,234` can only mean 1234.
    """
    amount = _read(unicodedata.normalize("NFKC", typed).strip(), what, whole) if isinstance(typed, str) else typed
    if amount < 0:
        raise LogoscopeError(f"{what} can't be negative")
    if not amount <= _LARGEST:
        raise LogoscopeError(f"{what} must be a number from 0 to {_LARGEST:,.0f}, not {amount}")
    if whole and amount % 1:
        raise LogoscopeError(f"{what} is a whole number, written out in full, not {typed}")
    return abs(float(amount))


def _read(text: str, what: str, whole: bool) -> float:
    sign, digits = -1 if text.startswith(("-", "−", "–")) else 1, re.sub(r"^[-+−–] ?", "", text)
    grouped, plain = (pattern.fullmatch(digits) if len(digits) <= _LONGEST else None for pattern in (_GROUPED, _PLAIN))
    if grouped and plain and not whole and sign > 0:
        small, large = digits.replace(",", "."), digits.replace(grouped["mark"], "")
        spelt = f"{float(small):g}" if small.endswith("0") else f"{small}0"
        raise LogoscopeError(f"{what} {text} can be read in two ways: write {large} or {spelt}")
    if grouped:
        return sign * float(f"{grouped['whole'].replace(grouped['mark'], '')}.{grouped['part'] or 0}")
    if plain:
        return sign * float(digits.replace(",", "."))
    examples = "250000" if whole else "1200 or 99.50, with no currency or unit"
    raise LogoscopeError(f"{what} must be a number such as {examples}, not '{text[:_LONGEST]}'")
