"""Working with tinycss2's tokens: lists, variables, lengths and angles."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, TypeAlias
from urllib.parse import unquote

import tinycss2

Token: TypeAlias = Any

_PIXELS = {"px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 4 / 3, "pc": 16, "rem": 16}
_DEGREES = {"deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
_UNITS = _PIXELS | _DEGREES | {"s": 1, "ms": 0.001}
_MATHS = {"calc": sum, "min": min, "max": max, "clamp": lambda terms: max(terms[0], min(terms[1:]))}
_LONGEST_VALUE = 1 << 20


def unsupported(feature: str) -> ValueError:
    return ValueError(f"it uses {feature[:80]}, which only a browser can draw; export it as PNG or PDF")


def significant(tokens: Iterable[Token]) -> list[Token]:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def parse(value: str) -> list[Token]:
    return significant(tinycss2.parse_component_value_list(value))


def text_of(tokens: Iterable[Token]) -> str:
    return tinycss2.serialize(token for token in tokens if token.type not in ("comment", "error")).strip()


def split(tokens: Iterable[Token], separator: str = ",") -> list[list[Token]]:
    groups: list[list[Token]] = [[]]
    for token in tokens:
        if token == separator:
            groups.append([])
        else:
            groups[-1].append(token)
    return groups


def address(token: Token) -> str | None:
    """What `url(...)` names, with quotes or without."""
    if token.type == "function" and token.lower_name == "url":
        return "".join(part.value for part in token.arguments if part.type == "string")
    return token.value if token.type == "url" else None


def safe_id(name: str) -> str:
    """resvg can't refer to an id with spaces or brackets."""
    return name if re.fullmatch(r"[\w.-]*", name) else f"id.{name.encode().hex()}"


def target_id(reference: str) -> str:
    """The id that `#name` stands for."""
    return safe_id(unquote(reference.strip()[1:]))


def substitute(value: str, variables: Mapping[str, str | None]) -> str | None:
    """`value` with each `var()` replaced. None where one has neither a value nor a fallback."""
    if "var(" not in value.lower():
        return value
    pieces: list[str | None] = []
    for token in tinycss2.parse_component_value_list(value):
        if token.type == "function" and token.lower_name == "var":
            name, *fallback = map(text_of, split(token.arguments))
            own = variables.get(name)
            pieces.append(substitute(",".join(fallback), variables) if own is None and fallback else own)
        elif token.type in ("function", "() block"):
            inner = substitute(text_of(token.arguments if token.type == "function" else token.content), variables)
            pieces.append(None if inner is None else f"{getattr(token, 'name', '')}({inner})")
        else:
            pieces.append(token.serialize())
    whole = "".join(piece or "" for piece in pieces)
    return None if None in pieces or len(whole) > _LONGEST_VALUE else whole.strip()


def quantity(token: Token, hundred_percent: float | None = None) -> float:
    """A number, or a length in pixels, an angle in degrees or a time in seconds."""
    if token.type == "number":
        return token.value
    if token.type == "dimension" and token.lower_unit in _UNITS:
        return token.value * _UNITS[token.lower_unit]
    if token.type == "percentage" and hundred_percent is not None:
        return token.value / 100 * hundred_percent
    if token.type == "() block":
        return _sum(significant(token.content), hundred_percent)
    if token.type == "function" and token.lower_name in _MATHS:
        terms = [_sum(significant(term), hundred_percent) for term in split(token.arguments)]
        return _MATHS[token.lower_name](terms)  # type: ignore[operator]
    raise unsupported(f"the value {token.serialize()}")


def _sum(tokens: list[Token], hundred_percent: float | None) -> float:
    terms = [quantity(tokens[0], hundred_percent)]
    for operator, operand in zip(tokens[1::2], tokens[2::2], strict=True):
        number = quantity(operand, hundred_percent)
        if operator in ("*", "/"):
            terms[-1] *= number if operator == "*" else 1 / number
        else:
            terms.append(-number if operator == "-" else number)
    return sum(terms)


@lru_cache(maxsize=4096)
def plain_numbers(value: str, hundred_percent: float | None = None) -> str:
    """`value` with sums worked out, and without the units that resvg lacks."""
    pieces = []
    for token in tinycss2.parse_component_value_list(value):
        if token.type == "dimension" and token.lower_unit in ("em", "ex"):
            pieces.append(f"{token.value}{token.lower_unit}")
        elif token.type in ("dimension", "function"):
            pieces.append(f"{quantity(token, hundred_percent):.9g}")
        else:
            pieces.append(token.serialize())
    return "".join(pieces)
