"""Fonts that an SVG carries in itself."""

import base64
import io
import uuid
from pathlib import Path

from .tokens import address, parse, split, text_of

_NAME_RECORDS = (1, 16)  # the family, and the typographic family
_WEIGHTS = {"normal": 400, "bold": 700}


def families(value: str) -> list[str]:
    return [text_of(name).strip("\"'") for name in split(parse(value))]


def save_font(face: dict[str, str], folder: Path) -> bool:
    """Unpack an `@font-face` rule's font under the name that the rule gives it. False where it is not embedded."""
    sources = filter(None, map(address, parse(face.get("src", ""))))
    embedded = [source for source in sources if source.startswith("data:") and "font-object" not in source[:60]]
    if not embedded:
        return False
    from fontTools.ttLib import TTFont

    family = families(face.get("font-family", ""))[0]
    try:
        font = TTFont(io.BytesIO(base64.b64decode(embedded[-1].partition(",")[2])))
        for record in _NAME_RECORDS:
            font["name"].removeNames(nameID=record)
        for record in (1, 6):  # resvg also wants a PostScript name, which subsets often lack.
            font["name"].setName(family, record, 3, 1, 0x409)
        if "OS/2" in font:
            weight = face.get("font-weight", "normal").split()[0]
            font["OS/2"].usWeightClass = _WEIGHTS.get(weight) or int(weight)
        font.flavor = None
        font.save(folder / f"{uuid.uuid4().hex}.ttf")
    except Exception as error:  # fontTools raises many types on damaged files.
        raise ValueError(f"its embedded font {family!r} is damaged; convert the text to outlines") from error
    return True
