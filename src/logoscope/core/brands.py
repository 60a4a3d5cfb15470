"""One spelling for a brand's name, whether it was typed, names a file or stands in a label."""

import unicodedata
from collections.abc import Collection

from logoscope.core.errors import LogoscopeError


def normal_name(text: str) -> str:
    """Composed letters, and single spaces between words. It may be empty."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def brand_name(text: str) -> str:
    """The `normal_name` of a brand, which must have one."""
    if not isinstance(text, str):
        raise LogoscopeError(f"a brand's name is text, not {type(text).__name__}")
    if not (name := normal_name(text)):
        raise LogoscopeError("a brand needs a name")
    return name


def known_spelling(name: str, known: Collection[str]) -> str:
    """The brand among `known` that `name` stands for, whatever its case; or else `name`."""
    if name in known:
        return name
    return next((brand for brand in known if brand.casefold() == name.casefold()), name)
