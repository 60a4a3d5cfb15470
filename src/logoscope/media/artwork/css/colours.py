"""CSS colours of every notation, in sRGB."""

import re
from functools import lru_cache

from tinycss2 import color4

from .tokens import Token, parse, significant, split, text_of, unsupported

_SYSTEM = {"canvas": "white", "canvastext": "black", "window": "white", "windowtext": "black", "graytext": "gray"}
_NOT_IN_BROWSERS = ("device-cmyk", "icc-color", "cmyk")


def _written(red: float, green: float, blue: float, alpha: float) -> str:
    channels = (round(255 * min(max(level, 0), 1)) for level in (red, green, blue))
    return f"rgba({','.join(map(str, channels))},{alpha:.4f})"


def _mixed(token: Token, current: str) -> str:
    from coloraide import Color

    groups = [significant(group) for group in split(token.arguments)]
    method = [word.lower_value for word in groups.pop(0)[1:]] if len(groups) == 3 else ["oklab"]
    colours, shares = [], []
    for group in groups:
        own = [text_of([part]) for part in group if part.type != "percentage"]
        colours.append(_exact(parse(" ".join(own))[0], current))
        shares.append(next((part.value / 100 for part in group if part.type == "percentage"), None))
    first = shares[0] if shares[0] is not None else 0.5 if shares[1] is None else 1 - shares[1]
    second = 1 - first if shares[1] is None else shares[1]
    space, hue = "xyz-d65" if method[0] == "xyz" else method[0], method[1] if method[1:] else "shorter"
    mix = Color(colours[0]).mix(colours[1], second / (first + second), space=space, hue=hue)
    return mix.set("alpha", mix["alpha"] * min(first + second, 1)).to_string(color=True, fit=False)


def _exact(token: Token, current: str) -> str:
    """The colour as coloraide reads it."""
    if token.type == "function" and token.lower_name == "color-mix":
        return _mixed(token, current)
    if token.type == "function" and token.lower_name == "light-dark":
        return _exact(significant(token.arguments)[0], current)
    text = token.serialize().lower()
    return current if text == "currentcolor" else _SYSTEM.get(text, text).replace("color(xyz ", "color(xyz-d65 ")


@lru_cache(maxsize=4096)
def colour(value: str, current: str = "black") -> str | None:
    """As `rgba(...)` or `currentColor`. None where a browser would ignore the value."""
    tokens = parse(_SYSTEM.get(value.lower(), value))
    if len(tokens) != 1:
        return None
    (token,) = tokens
    known = color4.parse_color(token)
    if isinstance(known, str):
        return "currentColor"
    if known is not None and known.space in ("srgb", "hsl", "hwb"):
        return _written(*(level or 0 for level in known.to("srgb").coordinates), known.alpha)  # type: ignore[call-arg]
    if token.type != "function" or token.lower_name in _NOT_IN_BROWSERS:
        return None
    from coloraide import Color  # It is slow to import, and few files need it.

    try:
        converted = Color(_exact(token, current)).convert("srgb")
    except (ValueError, LookupError, ArithmeticError, AttributeError):
        raise unsupported(f"the colour {value}") from None
    return _written(*converted.coords(nans=False), converted.alpha(nans=False))  # type: ignore[call-arg]


def is_legacy(value: str) -> bool:
    """Between such colours, a browser blends in sRGB; between any others, in Oklab."""
    return not re.search(r"\b(color|color-mix|(ok)?lab|(ok)?lch)\(", value, re.IGNORECASE)


def blend(first: str, second: str, share: float) -> str | None:
    return colour(f"color-mix(in oklab, {first}, {second} {100 * share}%)")
