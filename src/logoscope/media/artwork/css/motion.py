"""Where an animated SVG comes to rest."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

from .sheets import Declaration, Sheets
from .tokens import parse, split, text_of

SMIL = ("set", "animate", "animateTransform", "animateMotion", "animateColor")
_MOVES = ("transform", "translate", "rotate", "scale", "transform-origin", "animation-timing-function")
_LONGHANDS = ("name", "fill-mode", "direction", "iteration-count")


def _restless(reason: str) -> ValueError:
    return ValueError(f"it is animated {reason}, so it has no one look; export a still as PNG or SVG")


def _animations(style: Mapping[str, str]) -> list[list[str]]:
    """Each animation's keywords and numbers."""
    lists = [
        [[text_of([token]).strip("\"'") for token in one] for one in split(parse(style[name]))]
        for name in ("animation", *(f"animation-{part}" for part in _LONGHANDS))
        if name in style
    ]
    count = max(map(len, lists), default=0)
    return [[word for values in lists for word in values[index % len(values)]] for index in range(count)]


def after_css_animations(style: Mapping[str, str], sheets: Sheets) -> list[Declaration]:
    """What finished animations leave behind. A shape that turns or moves for ever stays where the file puts it."""
    held = []
    for words in _animations(style):
        steps = next((sheets.keyframes[word] for word in words if word in sheets.keyframes), [])
        if "infinite" in words and any(one.name not in _MOVES for _, step in steps for one in step):
            raise _restless("without end")
        if "infinite" not in words and ("forwards" in words or "both" in words):
            rounds = next((int(word) for word in words if word.isdecimal()), 1)
            turns_back = any(word.startswith("alternate") for word in words) and rounds % 2 == 0
            end = 0 if any(word.endswith("reverse") for word in words) != turns_back else 100
            held += [one for at, step in steps if at == end for one in step]
    return held


def after_smil(element: Element) -> list[Declaration]:
    """The same for `<animate>` and its kin."""
    held = []
    for child in element:
        kind, begin = child.tag.rpartition("}")[2], child.get("begin", "0")
        if (
            kind not in SMIL
            or not child.attrib
            or any(event in begin for event in ("indefinite", "click", "mouse", "focus"))
        ):
            continue
        name = child.get("attributeName", "")
        if "indefinite" in (child.get("repeatCount"), child.get("repeatDur")):
            if kind not in ("animateTransform", "animateMotion"):
                raise _restless("without end")
        elif child.get("fill") == "freeze" or (kind == "set" and not child.get("dur") and not child.get("end")):
            value = child.get("values", child.get("to", "")).strip("; \n").rpartition(";")[2].strip()
            if not value or kind == "animateMotion" or "href" in name or ".end" in begin or child.get("accumulate"):
                raise _restless("in a way that can't be followed")
            if kind == "animateTransform":
                before = element.get(name, "") if child.get("additive") == "sum" else ""
                element.set(name, f"{before} {child.get('type', 'translate')}({value})")
            else:
                held.append(Declaration(name, value))
    return held
