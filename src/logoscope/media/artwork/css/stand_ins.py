"""What resvg lacks, in terms of what it has."""

import math
import re
from collections.abc import Mapping
from itertools import pairwise
from xml.etree.ElementTree import Element

from .colours import blend, colour
from .tokens import parse, quantity, unsupported
from .transforms import numbers

_BLENDS = 8  # steps between two stops of a gradient


def shows_html(element: Element) -> bool:
    """Whether a `<foreignObject>` draws anything. Illustrator's and Figma's are often empty."""
    if element.get("requiredExtensions", "xhtml").rpartition("/")[2] != "xhtml":
        return False
    parts = [part for part in element.iter() if part.tag.startswith("{http://www.w3.org/1999/xhtml}")]
    return any(
        (part.text or "").strip() or part.tag.endswith("}img") or re.search("background|border:", part.get("style", ""))
        for part in parts
    )


def blended_stops(stops: list[Element]) -> list[Element]:
    blended = stops[:1]
    for pair in pairwise(stops):
        first, second = (stop.get("stop-color", "black") for stop in pair)
        ends = {
            name: [quantity(parse(stop.get(name) or default)[0], 1) for stop in pair]
            for name, default in (("offset", "0"), ("stop-opacity", "1"))
        }
        for share in (step / _BLENDS for step in range(1, _BLENDS)):
            values = {name: str(start + share * (end - start)) for name, (start, end) in ends.items()}
            blended.append(Element(pair[0].tag, {**values, "stop-color": blend(first, second, share) or first}))
        blended.append(pair[1])
    return blended


def set_background(style: dict[str, str]) -> None:
    for name in ("background", "background-image"):
        if re.search(r"gradient\(|url\(", style.get(name, "")):
            raise unsupported("a CSS picture as its background")
    colours = (colour(token.serialize()) for token in parse(style.get("background", "")))
    if found := next(filter(None, colours), None):
        style.setdefault("background-color", found)


def adapt_stroke(style: dict[str, str], attributes: dict[str, str], inherited: Mapping[str, str], scale: float) -> None:
    width = numbers(inherited.get("stroke-width", "1"))
    if style.get("vector-effect") == "non-scaling-stroke" and any(width):
        if not 0 < scale < math.inf:
            raise unsupported("a non-scaling stroke on a stretched shape")
        style["stroke-width"] = str(width[0] / scale)
    dashes = numbers(inherited.get("stroke-dasharray", ""))
    if dashes and (length := numbers(attributes.get("pathLength", ""))):
        if dashes[0] < length[0] or any(numbers(inherited.get("stroke-dashoffset", ""))):
            raise unsupported("dashes measured by pathLength")
        style["stroke-dasharray"] = "none"
