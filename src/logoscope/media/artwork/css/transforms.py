"""CSS transforms, written as SVG's `transform` attribute."""

import math
import re
from collections.abc import Mapping
from typing import TypeAlias
from xml.etree.ElementTree import Element

from .tokens import Token, parse, quantity, significant, split, unsupported

Frame: TypeAlias = tuple[float, float, float, float]  # left, top, width and height

PROPERTIES = ("translate", "rotate", "scale", "transform", "transform-origin", "transform-box")
_SIDES = {"left": 0, "top": 0, "center": 0.5, "right": 1, "bottom": 1}
_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")


def numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _step(name: str, arguments: list[Token], frame: Frame | None) -> str:
    kind = name.removesuffix("3d")
    axis = kind[-1] if kind[:-1] in ("translate", "scale", "skew", "rotate") else ""
    kind = kind.removesuffix(axis)
    if kind in ("translate", "scale", "skew") and axis != "z":
        wholes = [1.0, 1.0] if kind == "scale" else frame[2:] if frame else [None, None]
        values = [quantity(token, whole) for token, whole in zip(arguments, wholes[axis == "y" :], strict=False)]
        rest = (1 if axis else values[0]) if kind == "scale" else 0
        x, y = (rest, values[0]) if axis == "y" else (*values, rest)[:2]
        if kind == "skew":
            return f"matrix(1 {math.tan(math.radians(y))} {math.tan(math.radians(x))} 1 0 0)"
        return f"{kind}({x} {y})"
    if (name, len(arguments)) in (("rotate", 1), ("rotatez", 1), ("matrix", 6)):
        return f"{kind}({' '.join(str(quantity(token)) for token in arguments)})"
    if kind == "rotate" and axis:
        squeeze = math.cos(math.radians(quantity(arguments[0])))
        return f"scale(1 {squeeze})" if axis == "x" else f"scale({squeeze} 1)"
    if axis == "z":
        return ""
    raise unsupported(f"the transform {name}()")


def _is_css(token: Token) -> bool:
    """Browsers ignore SVG's own notation in a style: lengths and angles need units, and commas between them."""
    if token.type != "function":
        return False
    groups = [significant(group) for group in split(token.arguments)]
    needs_units = token.lower_name.startswith(("translate", "rotate", "skew")) and token.lower_name != "rotate3d"
    return all(len(one) == 1 and not (needs_units and one[0].type == "number" and one[0].value) for one in groups)


def is_valid(value: str) -> bool:
    return value.lower() == "none" or all(map(_is_css, parse(value)))


def _own_frame(element: Element) -> Frame | None:
    """The box of a shape whose attributes state it."""
    kind = element.tag.rpartition("}")[2]

    def length(*names: str) -> float:
        return quantity(parse(next((element.get(name, "") for name in names if element.get(name)), "0"))[0])

    if kind == "rect":
        return length("x"), length("y"), length("width"), length("height")
    if kind in ("circle", "ellipse"):
        across, down = length("r", "rx"), length("r", "ry")
        return length("cx") - across, length("cy") - down, 2 * across, 2 * down
    return None


def _origin(value: str, frame: Frame) -> tuple[float, float]:
    tokens = [*parse(value.lower()), *parse("center")][:2]
    if any(token.type == "ident" and token.value not in _SIDES for token in tokens):
        return frame[:2]
    if tokens[0].serialize() in ("top", "bottom") or tokens[1].serialize() in ("left", "right"):
        tokens.reverse()
    x, y = (
        start + (_SIDES[token.value] * size if token.type == "ident" else quantity(token, size))
        for token, start, size in zip(tokens, frame[:2], frame[2:], strict=True)
    )
    return x, y


def _only_shifts(transform: str) -> bool:
    steps = re.findall(r"(\w+)\s*\(([^)]*)\)", transform)
    neutral = {"scale": [1, 1], "matrix": [1, 0, 0, 1]}
    return all(kind == "translate" or numbers(values)[:4] == neutral.get(kind, [0]) for kind, values in steps)


def combined(element: Element, style: Mapping[str, str], attribute: str, viewport: Frame) -> str:
    """The whole transform that `style` gives an element, whose own `attribute` counts where the style has none."""
    by_own_box = style.get("transform-box", "view-box") != "view-box"
    frame = _own_frame(element) if by_own_box else viewport
    steps = [
        _step(name, parse(style[name]), frame) for name in PROPERTIES[:3] if style.get(name, "none").lower() != "none"
    ]
    if "transform" not in style:
        steps.append(attribute)
    for token in parse(style.get("transform", "")):
        if token.type == "function":
            steps.append(_step(token.lower_name, [one for one in significant(token.arguments) if one != ","], frame))
    transform = " ".join(steps).strip()
    if _only_shifts(transform):
        return transform
    if frame is None:
        raise unsupported("transform-box on a path or group")
    x, y = _origin(style.get("transform-origin", "0 0"), frame)
    return f"translate({x} {y}) {transform} translate({-x} {-y})"


def magnification(transform: str) -> float:
    """NaN where it differs by direction."""
    scale = 1.0
    for kind, text in re.findall(r"(scale|matrix|skew)\w?\s*\(([^)]*)\)", transform):
        values = numbers(text) or [1]
        across, down = (math.hypot(*values[:2]), math.hypot(*values[2:4])) if kind == "matrix" else (values * 2)[:2]
        even = not any(values) if kind == "skew" else math.isclose(abs(across), abs(down), rel_tol=0.1)
        scale *= math.nan if not even else 1 if kind == "skew" else abs(across)
    return scale
