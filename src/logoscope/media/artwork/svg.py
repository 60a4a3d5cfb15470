"""Drawing SVG files from strangers: no other file is read, and time and memory are bounded."""

import base64
import gzip
import io
import re
import tempfile
import zlib
from typing import Any
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element, ParseError, tostring

import numpy as np
from defusedxml import ElementTree
from PIL import Image

from logoscope.core.arrays import Pixels
from logoscope.core.errors import UnreadableFileError
from logoscope.media.artwork.isolation import MAX_BYTES, DrawingError, check_size, run_worker
from logoscope.media.colour import shown_pixels
from logoscope.media.decoding import decode_picture, picture_format
from logoscope.media.fonts import font_folder

MAX_ELEMENTS = 200_000
MAX_DEPTH = 200
MAX_EMBEDDED_PIXELS = 100_000_000

_GZIP = b"\x1f\x8b"
_NAMESPACE = "{http://www.w3.org/2000/svg}"
_EMBEDDED = re.compile(r"\s*data:([^,#]*),", re.IGNORECASE)
_MOST_NESTED_FILES = 4


def looks_like_svg(head: bytes) -> bool:
    """Whether a file that starts like this is compressed, or XML in UTF-8 or UTF-16 other than a web page."""
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()
    return head.startswith(_GZIP) or (start.startswith(b"<") and not start.startswith((b"<!doctype html", b"<html")))


def _local_name(name: str) -> str:
    return name.rpartition("}")[2]


def _unpacked(data: bytes) -> bytes:
    if data.startswith(_GZIP):
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise DrawingError("the compressed SVG is damaged or cut short") from error
    check_size("SVG", data)
    if re.search(rb"<\?xml-stylesheet[^>]*href=.[^#]", data[:4096]):
        raise DrawingError("the SVG's style sheet is in another file, and other files are never read")
    return data


def _parser(references: int) -> ElementTree.DefusedXMLParser:
    """A parser that expands the short, plain entities that Illustrator writes, and no others."""

    def check(name: str, is_parameter: bool, value: str | None, *address: str | None) -> None:
        if value is None:
            raise DrawingError("the SVG includes another file, and other files are never read")
        if "&" in value or len(value) * references > MAX_BYTES:
            raise DrawingError(f"the SVG's entities are nested, or could expand past the limit of {MAX_BYTES >> 20} MB")

    parser = ElementTree.DefusedXMLParser()
    parser.parser.EntityDeclHandler = check
    parser.parser.specified_attributes = True  # A DOCTYPE's default values would be copied to every element.
    return parser


def _parse(data: bytes) -> Element:
    depth = count = 0
    try:
        events = ElementTree.iterparse(io.BytesIO(data.lstrip()), ("start", "end"), _parser(data.count(b"&")))
        for event, _ in events:
            depth += 1 if event == "start" else -1
            count += event == "start"
            if depth > MAX_DEPTH:
                raise DrawingError(f"the SVG is nested deeper than the limit of {MAX_DEPTH} levels")
            if count > MAX_ELEMENTS:
                raise DrawingError(f"the SVG has more elements than the limit of {MAX_ELEMENTS:,}")
    except (ParseError, ValueError, LookupError) as error:
        raise DrawingError(f"the SVG is damaged or cut short: {error}") from error
    if _local_name(events.root.tag) != "svg":
        raise DrawingError("it is XML, but not SVG")
    return events.root


def _refuse_links(root: Element) -> None:
    """resvg would open whatever a picture's address names; and to drop it would give half a logo."""
    anchors = {f"#{element.get('id')}" for element in root.iter() if re.fullmatch(r"[\w.-]+", element.get("id", ""))}
    for element in root.iter():
        tag = _local_name(element.tag)
        for name, target in element.items():
            if tag not in ("image", "feImage", "use") or _local_name(name) != "href" or not target:
                continue
            if not (_EMBEDDED.match(target) or target in anchors or (tag == "use" and target.strip().startswith("#"))):
                raise DrawingError(
                    f"the SVG links to {target[:80]!r}, and other files are never read; embed the picture"
                )


class Svg:
    """A checked SVG document. Raises `DrawingError`."""

    def __init__(self, data: bytes) -> None:
        self._has_text, self._embedded_pixels = False, 0
        self._text = self._checked(data, 0)

    def _checked(self, data: bytes, depth: int) -> bytes:
        root = _parse(_unpacked(data))
        _refuse_links(root)
        if root.tag == "svg":  # Copied out of a web page, where it needs no namespace.
            root.set("xmlns", _NAMESPACE[1:-1])
        for element in root.iter():
            tag = _local_name(element.tag)
            self._has_text |= tag == "text"
            if tag == "text" and depth:
                raise DrawingError("an SVG inside the SVG has text, which can't be drawn; convert it to outlines")
            for name, target in element.items() if tag in ("image", "feImage") else ():
                if _local_name(name) == "href" and (header := _EMBEDDED.match(target)):
                    element.set(name, self._embedded(header[1], target[header.end() :], depth))
        return tostring(root, encoding="utf-8")

    def _embedded(self, label: str, payload: str, depth: int) -> str:
        """A picture's address in a form that resvg reads. Like a browser, this goes by the content, not the label."""
        try:
            data = unquote_to_bytes(payload)
            data = base64.b64decode(data + b"==") if label.lower().strip().endswith("base64") else data
            if picture_format(data[:1024]) is None and looks_like_svg(data[:1024]) and depth < _MOST_NESTED_FILES:
                kind, data = "svg+xml", self._checked(data, depth + 1)
            else:
                kind, data = "png", decode_picture(data, self._as_png)
        except (UnreadableFileError, ValueError) as error:
            cause = getattr(error, "cause", "its encoding is damaged")
            raise DrawingError(f"a picture inside the SVG can't be read: {cause}") from error
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"

    def _as_png(self, image: Image.Image) -> bytes:
        self._embedded_pixels += image.width * image.height
        if self._embedded_pixels > MAX_EMBEDDED_PIXELS:
            raise DrawingError(f"the SVG's pictures pass the limit of {MAX_EMBEDDED_PIXELS // 10**6} million pixels")
        Image.fromarray(shown_pixels(image)).save(buffer := io.BytesIO(), "PNG", compress_level=1)
        return buffer.getvalue()

    def _font_options(self) -> dict[str, Any]:
        if not self._has_text:
            return {"skip_system_fonts": True}
        families = dict.fromkeys(("font", "sans_serif", "cursive", "fantasy"), "DejaVu Sans")
        families |= {"serif": "DejaVu Serif", "monospace": "DejaVu Sans Mono"}
        files = [str(path) for path in sorted(font_folder().glob("DejaVu*.ttf"))]
        return {"font_files": files, **{f"{kind}_family": name for kind, name in families.items()}}

    def draw(self, long_side: int) -> Pixels:
        """The page as RGBA."""
        with tempfile.TemporaryDirectory(prefix="logoscope-") as own_fonts:
            options = {"width": long_side, "height": long_side, "dpi": 96, "font_dirs": [own_fonts]}
            png = run_worker("SVG", self._text, options | {"languages": ["en"]} | self._font_options())
        return np.array(Image.open(io.BytesIO(png), formats=["PNG"]).convert("RGBA"))
