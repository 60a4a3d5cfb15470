"""Drawing SVG files from strangers: no other file is read, and time and memory are bounded."""

import gzip
import io
import json
import re
import subprocess
import sys
import zlib
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError, tostring

import numpy as np
import resvg_py
from defusedxml import ElementTree
from PIL import Image

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError
from logoscope.media.fonts import font_folder

MAX_BYTES = 32 * 2**20
MAX_ELEMENTS = 200_000
MAX_DEPTH = 200
MAX_SECONDS = 20
MAX_MEMORY = 2**30

_GZIP = b"\x1f\x8b"
_NAMESPACE = "{http://www.w3.org/2000/svg}"
_EMBEDDED = re.compile(r"\s*data:[^,#]*,", re.IGNORECASE)


class SvgError(LogoscopeError):
    """Why an SVG can't be drawn, without the file's name."""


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
            raise SvgError("the compressed SVG is damaged or cut short") from error
    if len(data) > MAX_BYTES:
        raise SvgError(f"the SVG is larger than the limit of {MAX_BYTES >> 20} MB")
    return data


def _parser(references: int) -> ElementTree.DefusedXMLParser:
    """A parser that expands the short, plain entities that Illustrator writes, and no others."""

    def check(name: str, is_parameter: bool, value: str | None, *address: str | None) -> None:
        if value is None:
            raise SvgError("the SVG includes another file, and other files are never read")
        if "&" in value or len(value) * references > MAX_BYTES:
            raise SvgError(f"the SVG's entities are nested, or could expand past the limit of {MAX_BYTES >> 20} MB")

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
                raise SvgError(f"the SVG is nested deeper than the limit of {MAX_DEPTH} levels")
            if count > MAX_ELEMENTS:
                raise SvgError(f"the SVG has more elements than the limit of {MAX_ELEMENTS:,}")
    except (ParseError, ValueError, LookupError) as error:
        raise SvgError(f"the SVG is damaged or cut short: {error}") from error
    if _local_name(events.root.tag) != "svg":
        raise SvgError("it is XML, but not SVG")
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
                raise SvgError(f"the SVG links to {target[:80]!r}, and other files are never read; embed the picture")


class Svg:
    """A checked SVG document. Raises `SvgError`."""

    def __init__(self, data: bytes) -> None:
        root = _parse(_unpacked(data))
        _refuse_links(root)
        if root.tag == "svg":  # Copied out of a web page, where it needs no namespace.
            root.set("xmlns", _NAMESPACE[1:-1])
        self._text = tostring(root, encoding="utf-8")
        self._has_text = any(_local_name(element.tag) == "text" for element in root.iter())

    def _font_options(self) -> dict[str, Any]:
        if not self._has_text:
            return {"skip_system_fonts": True}
        families = dict.fromkeys(("font", "sans_serif", "cursive", "fantasy"), "DejaVu Sans")
        families |= {"serif": "DejaVu Serif", "monospace": "DejaVu Sans Mono"}
        return {"font_dirs": [str(font_folder())], **{f"{kind}_family": name for kind, name in families.items()}}

    def draw(self, long_side: int) -> Pixels:
        """The page as RGBA. resvg runs in a process of its own, since a few bytes of SVG can cost it hours."""
        options = {"width": long_side, "height": long_side, "dpi": 96, **self._font_options()}
        script, packages = Path(__file__).with_name("svg_worker.py"), Path(resvg_py.__file__).parents[1]
        command = [sys.executable, "-I", "-S", str(script), str(packages), str(MAX_MEMORY), json.dumps(options)]
        try:
            done = subprocess.run(command, input=self._text, capture_output=True, timeout=MAX_SECONDS, check=False)
        except subprocess.TimeoutExpired as error:
            raise SvgError(f"the SVG takes longer to draw than the limit of {MAX_SECONDS} seconds") from error
        if done.returncode:
            reason = done.stderr.decode(errors="replace").partition("refused: ")[2].strip()
            raise SvgError(f"the SVG can't be drawn: {reason or 'it is too complex'}")
        return np.array(Image.open(io.BytesIO(done.stdout), formats=["PNG"]).convert("RGBA"))
