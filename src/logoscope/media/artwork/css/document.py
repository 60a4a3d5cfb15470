"""Going through a document, and giving each element the style that a browser computes for it."""

import base64
import re
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from .colours import is_legacy
from .fonts import families, save_font
from .motion import SMIL, after_css_animations, after_smil
from .properties import ALIASES, DRAWN, GEOMETRY, IN_STYLE, INITIAL, plain
from .sheets import Declaration, Sheets
from .stand_ins import adapt_stroke, blended_stops, set_background, shows_html
from .tokens import parse, plain_numbers, safe_id, substitute, target_id, unsupported
from .transforms import PROPERTIES, Frame, combined, magnification, numbers

_SVG = "{http://www.w3.org/2000/svg}"
_HREFS = ("href", "{http://www.w3.org/1999/xlink}href")
_EMBEDDED_SVG = "data:image/svg+xml;base64,"
_SHAPES = ("rect", "circle", "ellipse", "image")  # whose geometry CSS can set
_STROKED = ("rect", "circle", "ellipse", "path", "line", "polyline", "polygon", "text")
_TEXT = ("text", "tspan", "textPath")
_PASSED_ON = ["color", "stroke", "stroke-width", "stroke-dasharray", "stroke-dashoffset"]
_PASSED_ON += ["font-family", "text-transform", "text-shadow", "white-space"]
_CASES = {"uppercase": str.upper, "lowercase": str.lower, "capitalize": str.title}
_GLOBAL = ("inherit", "initial", "unset", "revert", "revert-layer")
_NEEDS_CONTEXT = re.compile(r"var\(|non-scaling-stroke|color-mix", re.IGNORECASE)
_MOST_COPIES = 50_000


class _Context(NamedTuple):
    """What an element takes from those around it."""

    variables: Mapping[str, str | None]
    style: Mapping[str, str]
    viewport: Frame
    scale: float
    users: tuple[str, ...] = ()  # the ids that `<use>` elements have led through


def _kind(element: Element) -> str:
    return element.tag.removeprefix(_SVG)


def _variables(declarations: list[Declaration], inherited: Mapping[str, str | None]) -> Mapping[str, str | None]:
    own = {one.name: one.value for one in declarations if one.name.startswith("--") and one.value != "inherit"}
    if not own:
        return inherited
    known = {name: value for name, value in inherited.items() if name not in own}
    while ready := [name for name, value in own.items() if own.keys().isdisjoint(re.findall(r"--[\w-]+", value))]:
        for name in ready:
            value = own.pop(name)
            known[name] = None if value == "initial" else substitute(value, known)
    return known  # Those that are left refer to each other, and so have no value.


def _cascade(declarations: list[Declaration], variables: Mapping[str, str | None], around: _Context) -> dict[str, str]:
    style: dict[str, str] = {}
    for written, text, _ in sorted(declarations, key=lambda one: one.name != "color"):
        name, value = ALIASES.get(written, written), substitute(text, variables)
        keyword = (value or "unset").lower()
        if keyword not in _GLOBAL:
            value = plain(name, value or "", style.get("color") or around.style.get("color", "black"))
            if value is None and "var(" not in text:
                continue
        style.pop(name, None)
        if keyword in _GLOBAL and name != "all":
            value = INITIAL.get(name) if keyword == "initial" else "inherit" if keyword == "inherit" else None
        if value is not None and not (name == "color" and value in ("currentColor", "inherit")):
            style[name] = value
    return style


def _viewport(element: Element, outer: Frame) -> tuple[Frame, float]:
    """The frame that an `<svg>` sets up, and how much it magnifies."""
    stated = [re.fullmatch(r"[\d.]+(px|pt|pc|in|cm|mm)?", element.get(name, "")) for name in ("width", "height")]
    size = [float(plain_numbers(length[0])) if length else None for length in stated]
    box = numbers(element.get("viewBox", ""))
    if len(box) != 4 or min(box[2:]) <= 0:
        return (0, 0, size[0] or outer[2], size[1] or outer[3]), 1
    scales = [side / inner for side, inner in zip(size, box[2:], strict=True) if side]
    return (0, 0, box[2], box[3]), min(scales, default=1)


class _Document:
    def __init__(self, root: Element, font_folder: Path) -> None:
        self._root, self._font_folder, self._sheets = root, font_folder, Sheets(root)
        self._declared = {element: self._declarations(element) for element in root.iter()}
        self._originals = _unique_ids(root)
        for animation in [element for element in root.iter() if _kind(element) in SMIL]:
            for target in self._targets(animation):
                target.append(animation := Element(animation.tag, _taken_attributes(animation)))
                self._declared[animation] = []
        self._changes: list[tuple[Element, dict[str, str]]] = []
        self._copies = Element(f"{_SVG}defs")
        self._copied = 0
        self._linked_fonts: set[str] = set()
        self._depends_on_use: dict[Element, bool] = {}

    def _declarations(self, element: Element) -> list[Declaration]:
        """Attributes come first, as any rule overrides them."""
        if _kind(element) in SMIL:
            return []
        names = DRAWN | {"transform-origin"} | (GEOMETRY if _kind(element) in _SHAPES else set())
        names -= {"font", "marker", "mix-blend-mode", "isolation", "background-color", "text-transform"}
        own = [Declaration(name, element.attrib.pop(name).strip()) for name in list(element.attrib) if name in names]
        return own + self._sheets.declarations(element)

    def _targets(self, element: Element) -> list[Element]:
        names = [target_id(element.get(name, "")) for name in _HREFS if element.get(name, "").strip().startswith("#")]
        return [self._originals[name] for name in names[:1] if name in self._originals]

    def flatten(self) -> None:
        if any("font" not in sheet for sheet in self._sheets.imports):
            raise ValueError("its style sheet is in another file, and other files are never read")
        for face in self._sheets.font_faces if self._root.find(f".//{_SVG}text") is not None else ():
            if not save_font(face, self._font_folder) and "url(" in face.get("src", ""):
                self._linked_fonts.update(families(face.get("font-family", "")))
        self._visit(self._root, _Context(self._sheets.initial_variables, {}, (0, 0, 300, 150), 1))
        for element, attributes in self._changes:  # Not before, since copies are made from the originals.
            element.attrib = attributes
        for gradient, _ in self._changes:
            stops = gradient.findall(f"{_SVG}stop")
            if not all(is_legacy(one.value) for stop in stops for one in self._declared[stop]):
                gradient[:] = blended_stops(stops)
        for sheet in self._root.iterfind(".//{*}style"):
            sheet.clear()
        self._root.append(self._copies)

    def _style(self, element: Element, around: _Context) -> tuple[dict[str, str], Mapping[str, str | None]]:
        declared = self._declared[element]
        variables = _variables(declared, around.variables)
        style = _cascade(declared, variables, around)
        if held := after_smil(element) + after_css_animations(style, self._sheets):
            element.attrib.update({one.name: one.value for one in held if one.name in element.attrib})
            declared = sorted(declared + held, key=lambda one: one.important)
            variables = _variables(declared, around.variables)
            style = _cascade(declared, variables, around)
        return style, variables

    def _visit(self, element: Element, around: _Context) -> None:
        kind = _kind(element)
        if kind.startswith("{") or kind in SMIL or kind in ("metadata", "style"):
            return
        style, variables = self._style(element, around)
        attributes = {name: value for name, value in element.items() if name not in ("style", "class")}
        self._changes.append((element, attributes))
        passed = {
            **around.style,
            **{name: style[name] for name in _PASSED_ON if style.get(name, "inherit") != "inherit"},
        }
        self._place(element, style, attributes, around)
        context = around._replace(variables=variables, style=passed)
        context = context._replace(scale=around.scale * magnification(attributes.get("transform", "")))
        if kind == "svg":
            viewport, scale = _viewport(element, around.viewport)
            context = context._replace(viewport=viewport, scale=context.scale * scale)
        if style.get("display") != "none":
            self._adapt(element, style, attributes, context)
        drawn = {name: value for name, value in style.items() if name in DRAWN}
        attributes.update({name: value for name, value in drawn.items() if not IN_STYLE.match(name)})
        attributes["style"] = ";".join(f"{name}:{value}" for name, value in drawn.items() if IN_STYLE.match(name))
        for child in element:
            self._visit(child, context)

    def _place(self, element: Element, style: dict[str, str], attributes: dict[str, str], around: _Context) -> None:
        """Geometry and transforms."""
        kind = _kind(element)
        if kind in _SHAPES:
            attributes.update({name: plain_numbers(style[name]) for name in GEOMETRY & style.keys()})
        if kind == "path" and style.get("d", "").startswith("path("):
            attributes["d"] = parse(style["d"])[0].arguments[0].value
        if (element is self._root and "transform" in attributes) or not style.keys().isdisjoint(PROPERTIES):
            name = (
                "patternTransform" if kind == "pattern" else "gradientTransform" if "Gradient" in kind else "transform"
            )
            viewport = around.viewport
            if element is self._root:
                viewport = _viewport(element, viewport)[0]
                style.setdefault("transform-origin", "center")
            shape = Element(element.tag, attributes)
            attributes[name] = combined(shape, style, attributes.get(name, ""), viewport)

    def _adapt(self, element: Element, style: dict[str, str], attributes: dict[str, str], context: _Context) -> None:
        """Stand in for what resvg lacks, or refuse it."""
        kind = _kind(element)
        if kind == "foreignObject" and shows_html(element):
            raise unsupported("HTML (a foreignObject)")
        for name in ("offset-path", "all", *(["border-radius"] if element is self._root else [])):
            if style.get(name, "none") not in ("none", "0", "0px"):
                raise unsupported(f"the CSS property {name}")
        if not self._originals.keys() >= set(re.findall(r"url\(#(.*?)\)", style.get("filter", ""))):
            del style["filter"]  # resvg would leave the shape out.
        if kind == "textPath" and "path" in attributes:
            name = f"baseline.{len(self._copies)}"
            attributes["href"] = f"#{SubElement(self._copies, f'{_SVG}path', id=name, d=attributes['path']).get('id')}"
        if element is self._root:
            set_background(style)
        if kind in _STROKED and context.style.get("stroke", "none") != "none":
            adapt_stroke(style, attributes, context.style, context.scale)
        if kind in _TEXT:
            self._adapt_text(element, attributes, context.style)
        for name in (name for name in _HREFS if name in attributes):
            target = attributes[name].strip()
            if target.startswith("#"):
                attributes[name] = f"#{self._used(target_id(target), context) if kind == 'use' else target_id(target)}"
            elif target.startswith(_EMBEDDED_SVG):
                inner = flatten(base64.b64decode(target.removeprefix(_EMBEDDED_SVG)), self._font_folder)
                attributes[name] = _EMBEDDED_SVG + base64.b64encode(inner.encode()).decode()

    def _adapt_text(self, element: Element, attributes: dict[str, str], style: Mapping[str, str]) -> None:
        if style.get("text-shadow", "none") != "none":
            raise unsupported("text-shadow")
        family = families(style.get("font-family", ""))[0]
        imported = any(family and family in sheet.replace("+", " ") for sheet in self._sheets.imports)
        if imported or family in self._linked_fonts:
            raise ValueError(f"its font {family!r} is in another file, which is never read; convert text to outlines")
        if style.get("white-space", "").startswith("pre"):
            attributes["{http://www.w3.org/XML/1998/namespace}space"] = "preserve"
        if case := _CASES.get(style.get("text-transform", "")):
            element.text = case(element.text or "")
            for child in element:
                child.tail = case(child.tail or "")

    def _used(self, name: str, context: _Context) -> str:
        """The id that a `<use>` is to draw: that of a copy, where the look depends on the place of use."""
        original = self._originals.get(name)
        if original is None or name in context.users or not self._is_context_bound(original):
            return name
        copy = deepcopy(original)
        for part, twin in zip(original.iter(), copy.iter(), strict=True):
            self._declared[twin] = self._declared[part]
            twin.attrib.pop("id", None)
            self._copied += 1
        if self._copied > _MOST_COPIES:
            raise ValueError("it is too complex")
        copy.set("id", new_name := f"{name}.copy.{self._copied}")
        SubElement(self._copies, f"{_SVG}g").append(copy)
        self._visit(copy, context._replace(users=(*context.users, name)))
        return new_name

    def _is_context_bound(self, element: Element) -> bool:
        if element not in self._depends_on_use:
            self._depends_on_use[element] = False  # for a circle of references
            parts = [*element, *self._targets(element)]
            own = any(_NEEDS_CONTEXT.search(one.value) for one in self._declared[element])
            self._depends_on_use[element] = own or any(map(self._is_context_bound, parts))
        return self._depends_on_use[element]


def _unique_ids(root: Element) -> dict[str, Element]:
    """Of elements that share an id, a browser uses the first, and resvg the last."""
    elements: dict[str, Element] = {}
    for element in root.iterfind(".//*[@id]"):
        if elements.setdefault(name := safe_id(element.attrib.pop("id")), element) is element:
            element.set("id", name)
    return elements


def _taken_attributes(element: Element) -> dict[str, str]:
    """Empties an element, and gives what it held but for its link."""
    attributes, element.attrib = element.attrib, {}
    return {name: value for name, value in attributes.items() if name not in _HREFS}


def flatten(svg: bytes, font_folder: Path) -> str:
    """A checked document without its CSS. The fonts that it carries are saved in `font_folder`."""
    root = fromstring(svg)
    _Document(root, font_folder).flatten()
    return tostring(root, encoding="unicode")
