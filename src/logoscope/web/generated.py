"""Generated logos: how one is asked for, and those that a user keeps."""

import base64
import hashlib
import threading
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, Field

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import write_files
from logoscope.generator.named.card import Muse
from logoscope.generator.named.design import DEFAULT_WILDNESS
from logoscope.generator.named.sampling import NamedGenerator
from logoscope.generator.sampling import NUMBERS_PER_SEED, GeneratedLogo, LogoGenerator, Sampler
from logoscope.web.schemas import Count
from logoscope.web.storage import Record, Shelf

Kind = Literal["png", "svg"]

_KEPT_SIZE = 2048
_unnamed = lru_cache(maxsize=2)(LogoGenerator)


def style_token(muse: Muse) -> str:
    """The style itself as text, so that the server need keep nothing."""
    return base64.urlsafe_b64encode(muse.model_dump_json().encode()).decode()


def _muse(token: str) -> Muse:
    try:
        return Muse.model_validate_json(base64.urlsafe_b64decode(token))
    except ValueError:
        raise LogoscopeError("the style is not one that POST /api/generate/style gave") from None


class Wish(BaseModel):
    """All that a logo depends on, besides its number."""

    text: Annotated[str | None, Field(max_length=200, description="The name to spell.")] = None
    wildness: Annotated[float | None, Field(ge=0, le=1)] = None
    symmetry: bool | None = None
    ornament: bool | None = None
    style: Annotated[str | None, Field(max_length=2000, description="From `POST /generate/style`.")] = None
    variation: Annotated[list[Count], Field(max_length=100, description="Repeated for a variation's variation.")] = []

    def generator(self, size: int | None = None) -> Sampler[Any]:
        if self.text is None:
            if (self.wildness, self.symmetry, self.ornament, self.style) != (None,) * 4:
                raise LogoscopeError("wildness, symmetry, ornament and style need a text")
            return _unnamed(size=size)
        wildness = DEFAULT_WILDNESS if self.wildness is None else self.wildness
        muse = None if self.style is None else _muse(self.style)
        return NamedGenerator(self.text, None, size, wildness, self.symmetry, muse, self.ornament)

    def logo(self, number: int, size: int | None = None) -> GeneratedLogo:
        return self.generator(size).descendant(number, [seed * NUMBERS_PER_SEED for seed in self.variation])

    def link(self, number: int, kind: Kind) -> str:
        query = urlencode(self.model_dump(include=set(Wish.model_fields), exclude_defaults=True), doseq=True)
        return f"/api/generate/{number}.{kind}{'?' * bool(query)}{query}"


class Pick(Wish):
    number: Count


class Favourite(Record):
    pick: Pick


def encoded(logo: GeneratedLogo, kind: Kind, transparent: bool) -> bytes:
    return logo.svg(transparent).encode() if kind == "svg" else logo.png(transparent)


def _file_name(kind: Kind, transparent: bool) -> str:
    return f"{'transparent' if transparent else 'logo'}.{kind}"


class Favourites(Shelf[Favourite]):
    """Each keeps its pictures, since other weights would draw another logo for the same number."""

    def __init__(self, root: Path, scratch: Path) -> None:
        super().__init__(root, scratch, Favourite, "favourite")
        self._lock = threading.Lock()

    def keep(self, pick: Pick) -> Favourite:
        """A logo that is kept twice is there once."""
        logo = pick.logo(pick.number, _KEPT_SIZE)
        kinds: tuple[Kind, ...] = "png", "svg"
        files = {_file_name(kind, clear): encoded(logo, kind, clear) for kind in kinds for clear in (False, True)}
        favourite = Favourite(id=hashlib.sha256(files["logo.svg"]).hexdigest()[:12], name=logo.name, pick=pick)
        with self._lock:
            if not (self._root / favourite.id).is_dir():
                with self.adding(favourite) as folder:
                    write_files(folder, files)
        return self.get(favourite.id)

    def picture(self, key: str, kind: Kind, transparent: bool) -> bytes:
        return (self.folder(key) / _file_name(kind, transparent)).read_bytes()
