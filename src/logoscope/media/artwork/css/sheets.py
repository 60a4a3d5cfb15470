"""Reading style sheets, and the cascade."""

import operator
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import tinycss2

from .tokens import Token, quantity, significant, split, text_of, unsupported

# Artwork is drawn as on a desktop's screen with a light theme, where the reader prefers a picture at rest.
_MEDIA = {"prefers-color-scheme": "light", "prefers-reduced-motion": "reduce", "forced-colors": "none"}
_MEDIA |= {"hover": "hover", "pointer": "fine", "color-gamut": "srgb", "prefers-contrast": "no-preference"}
_MEDIA |= {"orientation": "landscape", "-ms-high-contrast": "none", "inverted-colors": "none"}
_SIZES = {"width": 1024, "height": 1024}
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_NEVER_MATCHES = re.compile(r"::|:(before|after|host|-)")
_UNLAYERED = 1 << 30


class Declaration(NamedTuple):
    name: str
    value: str
    important: bool = False


def _declarations(nodes: list[Token]) -> Iterator[Declaration]:
    for node in nodes:
        if node.type == "declaration":
            name = node.name if node.name.startswith("--") else node.lower_name.removeprefix("-webkit-")
            yield Declaration(name, text_of(node.value), node.important)


def _contents(block: str | list[Token]) -> list[Token]:
    return tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True)


def _size(text: str) -> float:
    return _SIZES[text] if text in _SIZES else quantity(tinycss2.parse_one_component_value(text.replace("em", "rem")))


def _media_feature(text: str) -> bool:
    name, _, wanted = (part.strip() for part in text.lower().replace("rem", "em").partition(":"))
    if name in _MEDIA:
        return _MEDIA[name] == wanted if wanted else _MEDIA[name] not in ("none", "no-preference")
    if name.endswith("min-device-pixel-ratio"):
        return float(wanted) <= 1
    if name[4:] in _SIZES and name[:4] in ("min-", "max-"):
        name = f"{name[4:]} {'>=' if name[:4] == 'min-' else '<='} {wanted}"
    parts = re.split(r"\s*([<>]=?|=)\s*", name)
    if len(parts) == 1 or _SIZES.keys().isdisjoint(parts):
        raise unsupported(f"the media query ({text})")
    sides = pairwise(map(_size, parts[::2]))
    return all(_COMPARISONS[sign](*pair) for sign, pair in zip(parts[1::2], sides, strict=True))


def _holds(tokens: list[Token], media: bool) -> bool:
    """A condition of `@media` or `@supports`."""
    words = [token.lower_value for token in tokens if token.type == "ident"]
    verdicts = [word in ("all", "screen") for word in words if word not in ("not", "only", "and", "or")]
    for block in (significant(token.content) for token in tokens if token.type == "() block"):
        if any(token.type == "() block" for token in block):
            verdicts.append(_holds(block, media))
        else:
            text = " ".join(token.serialize() for token in block).replace("< =", "<=").replace("> =", ">=")
            verdicts.append(_media_feature(text) if media else not text.startswith(("-ms-", "-moz-")))
    return (any(verdicts) if "or" in words else all(verdicts)) != ("not" in words)


def _applies(condition: list[Token], media: bool = True) -> bool:
    return any(_holds(query, media) for query in split(condition))


def _nested(prelude: list[Token], parent: str | None) -> str:
    own = [text_of(selector) for selector in split(prelude)]
    if parent is None:
        return ",".join(own)
    return ",".join((one if "&" in one else f"& {one}").replace("&", f":is({parent})") for one in own)


class Sheets:
    """All of a document's style sheets."""

    def __init__(self, root: Element) -> None:
        self.keyframes: dict[str, list[tuple[float, list[Declaration]]]] = {}
        self.font_faces: list[dict[str, str]] = []
        self.initial_variables: dict[str, str | None] = {}
        self.imports: list[str] = []
        self._rules: list[tuple[str, int, list[Declaration]]] = []  # selector, layer, declarations
        self._layers: dict[object, int] = {}
        for sheet in root.iterfind(".//{*}style"):
            media = tinycss2.parse_component_value_list(sheet.get("media", ""))
            if sheet.get("type", "").lower() in ("", "text/css") and _applies(media):
                self._read(tinycss2.parse_stylesheet("".join(sheet.itertext()), True, True), None, _UNLAYERED)
        self._matches = self._match(root) if self._rules else {}

    def _read(self, nodes: list[Token], selector: str | None, layer: int) -> None:
        for node in nodes:
            if node.type == "qualified-rule":
                self._read(_contents(node.content), _nested(node.prelude, selector), layer)
            elif node.type == "at-rule":
                self._read_at_rule(node, selector, layer)
            elif selector is not None:
                if not self._rules or self._rules[-1][:2] != (selector, layer):
                    self._rules.append((selector, layer, []))
                self._rules[-1][2].extend(_declarations([node]))

    def _read_at_rule(self, rule: Token, selector: str | None, layer: int) -> None:
        kind, name, nodes = rule.lower_at_keyword, text_of(rule.prelude), _contents(rule.content or [])
        if kind in ("media", "supports") and _applies(rule.prelude, kind == "media"):
            self._read(nodes, selector, layer)
        elif kind == "layer":
            ranks = [
                self._layers.setdefault(text_of(one) or object(), len(self._layers)) for one in split(rule.prelude)
            ]
            self._read(nodes, selector, ranks[0])
        elif kind.endswith("keyframes"):
            steps = [
                (
                    float({"from": "0", "to": "100"}.get(at, at.rstrip("%"))),
                    list(_declarations(_contents(step.content))),
                )
                for step in nodes
                if step.type == "qualified-rule"
                for at in (text_of(part).lower() for part in split(step.prelude))
                if re.fullmatch(r"from|to|[\d.]+%", at)
            ]
            self.keyframes[name.strip("\"'")] = steps
        elif kind == "font-face":
            self.font_faces.append({one.name: one.value for one in _declarations(nodes)})
        elif kind == "property":
            self.initial_variables[name] = {one.name: one.value for one in _declarations(nodes)}.get("initial-value")
        elif kind == "import":
            self.imports.append(name)
        elif kind in ("scope", "container"):
            raise unsupported(f"the CSS rule @{kind}")

    def _match(self, root: Element) -> dict[Element, list[Any]]:
        import cssselect2

        matcher = cssselect2.Matcher()
        for selectors, layer, declarations in self._rules:
            try:
                for selector in cssselect2.compile_selector_list(selectors):
                    matcher.add_selector(selector, (layer, declarations))
            except cssselect2.SelectorError as error:
                if "pseudo-class" in str(error) and not _NEVER_MATCHES.search(selectors):
                    raise unsupported(f"the selector {selectors}") from None
        tree = cssselect2.ElementWrapper.from_xml_root(root)
        return defaultdict(list, {node.etree_element: matcher.match(node) for node in tree.iter_subtree()})

    def declarations(self, element: Element) -> list[Declaration]:
        """From the sheets and the element's own `style`, weakest first."""
        matches = [match[3] for match in self._matches.get(element, ()) if match[2] is None]
        if style := element.get("style"):
            matches.append((_UNLAYERED + 1, list(_declarations(_contents(style)))))

        def strength(ranked: tuple[int, Declaration]) -> tuple[bool, bool, int]:
            layer, important = ranked[0], ranked[1].important
            return important, layer > _UNLAYERED, -layer if important else layer

        return [one for _, one in sorted(((layer, one) for layer, own in matches for one in own), key=strength)]
