"""Single properties: which are drawn, and their values as resvg reads them."""

import re

from .colours import colour
from .tokens import address, parse, plain_numbers, quantity, significant, target_id, text_of, unsupported
from .transforms import is_valid


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_COLOURS = _names("color stop-color flood-color lighting-color background-color")
_OPACITIES = _names("opacity fill-opacity stroke-opacity stop-opacity flood-opacity")
_LINKS = _names("clip-path mask marker marker-start marker-mid marker-end")
_LENGTHS = _names(
    "stroke-width stroke-dasharray stroke-dashoffset stroke-miterlimit font-size letter-spacing word-spacing"
)
GEOMETRY = _names("x y width height cx cy r rx ry")
_KEYWORDS = _names(
    "fill-rule clip-rule stroke-linecap stroke-linejoin paint-order display visibility overflow mask-type isolation "
    "mix-blend-mode text-anchor text-decoration text-transform font-style font-weight font-stretch font-variant "
    "font-kerning dominant-baseline alignment-baseline baseline-shift direction writing-mode unicode-bidi "
    "vector-effect white-space"
)
_VERBATIM = _names("font font-family color-interpolation-filters shape-rendering text-rendering image-rendering")
DRAWN = _COLOURS | _OPACITIES | _LINKS | _LENGTHS | _KEYWORDS | _VERBATIM | {"fill", "stroke", "filter"}
# resvg reads these only in a style, and some of them have shorthands, which count in the order written.
IN_STYLE = re.compile(r"font|marker|mix-blend-mode|isolation|image-rendering")
ALIASES = {"mask-image": "mask", "text-decoration-line": "text-decoration"}
INITIAL = {"fill": "black", "color": "black", "stroke": "none", "stroke-dasharray": "none", "visibility": "visible"}
INITIAL |= dict.fromkeys(("fill-opacity", "stroke-opacity", "stroke-width"), "1") | {"fill-rule": "nonzero"}
_CHOICES = {
    "fill-rule": ("nonzero", "evenodd"),
    "visibility": ("visible", "hidden", "collapse"),
    "stroke-linecap": ("butt", "round", "square"),
    "stroke-linejoin": ("miter", "round", "bevel"),
}


def _paint(value: str, current: str) -> str | None:
    tokens = parse(value)
    if tokens and (target := address(tokens[0])) is not None:
        if not target.startswith("#"):
            raise unsupported(f"a paint in another file, {target}")
        return f"url(#{target_id(target)}) {_paint(text_of(tokens[1:]), current) or 'none'}"
    return value.lower() if value.lower() in ("none", "context-fill", "context-stroke") else colour(value, current)


def _link(name: str, value: str) -> str:
    tokens = parse(value)
    target = address(tokens[0]) if len(tokens) == 1 else None
    if "(" in value and not (target or "").startswith("#"):
        raise unsupported(f"{name}: {value}")
    return f"url(#{target_id(target)})" if target else "none"


def _filter(value: str, current: str) -> str:
    steps = []
    for token in parse(value):
        if address(token) is not None or token.type != "function":
            steps.append(_link("filter", token.serialize()))
        elif token.lower_name == "drop-shadow":
            parts = [(part.type in ("number", "dimension"), part.serialize()) for part in significant(token.arguments)]
            words = (plain_numbers(text) if is_length else colour(text, current) for is_length, text in parts)
            steps.append(f"drop-shadow({' '.join(filter(None, words))})")
        else:
            steps.append(f"{token.lower_name}({text_of(token.arguments)})")
    return " ".join(steps)


def plain(name: str, value: str, current_colour: str) -> str | None:
    """The value for resvg; None where a browser would ignore it."""
    if not value:
        return None
    if name in ("fill", "stroke"):
        return _paint(value, current_colour)
    if name in _COLOURS:
        return colour(value, current_colour)
    if name in _LINKS:
        return _link(name, value)
    if name == "filter":
        return None if "progid:" in value else _filter(value, current_colour)
    if name in _OPACITIES:
        token = parse(value)[0]
        return str(quantity(token, 1)) if token.type in ("number", "percentage", "function") else None
    if name in _LENGTHS:
        return plain_numbers(value)
    if name in _KEYWORDS:
        return value.lower() if value.lower() in _CHOICES.get(name, [value.lower()]) else None
    return None if name == "transform" and not is_valid(value) else value
