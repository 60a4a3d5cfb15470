"""Label files as text, JSON and XML. Each function raises a ValueError whose message is for the user."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

_XML_ENCODING = re.compile(rb"\s*<\?xml[^>]*encoding=[\"']([\w.-]+)")


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ValueError(error.strerror) from error


def _decoded(content: bytes, declared: str | None = None, errors: str = "strict") -> str:
    try:
        return content.decode(declared or json.detect_encoding(content), errors)
    except (UnicodeError, LookupError) as error:
        raise ValueError(f"its encoding is not {declared or 'UTF-8'}; save it as UTF-8") from error


def read_text(path: Path, errors: str = "strict") -> str:
    """UTF-8, or UTF-16 as Notepad and PowerShell write it."""
    return _decoded(_content(path), errors=errors)


def mentions(path: Path, pattern: str) -> bool:
    """Tells a damaged label file from some other program's. A file that can't be opened may be either."""
    try:
        return re.search(pattern, read_text(path, "replace")) is not None
    except ValueError:
        return True


def read_json(path: Path, objects: Callable[[list[tuple[str, Any]]], Any] | None = None) -> Any:
    text = read_text(path)
    try:
        return json.loads(text, object_pairs_hook=objects)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid JSON ({error})") from error


def objects_in(value: object, name: str) -> list[dict[str, Any]]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise ValueError(f'it has no "{name}" list of objects')
    return value


def read_xml(path: Path) -> ElementTree.Element:
    content = _content(path)
    declared = _XML_ENCODING.match(content)  # The parser itself knows no Chinese, Japanese or Korean encoding.
    text = _decoded(content, declared[1].decode() if declared else None)
    try:  # ElementTree reads no external entity, and expat limits the growth of internal ones.
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(f"it is not valid XML ({error})") from error
