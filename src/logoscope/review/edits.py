"""What a user has done to a gallery by hand, which learning from an earlier search must not take back."""

import hashlib
import io
from collections.abc import Collection
from datetime import UTC, datetime

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field

from logoscope.core.arrays import Pixels
from logoscope.core.brands import known_spelling
from logoscope.core.stored import VersionedFile
from logoscope.recognition.gallery import Entry


def pixels_key(rgb: Pixels) -> str:
    return hashlib.sha256(ascii(rgb.shape).encode() + rgb.tobytes()).hexdigest()[:16]


def picture_of(entry: Entry) -> Image.Image:
    """Its pixels are decoded only when they are used."""
    return Image.open(io.BytesIO(entry.png), formats=["PNG"])


def picture_key(entry: Entry) -> str:
    """The `pixels_key` of the crop that it was made from, whatever its brand is called now."""
    return pixels_key(np.asarray(picture_of(entry).convert("RGB")))


class Move(BaseModel):
    brand: str
    to: str | None  # None where the brand was deleted
    at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Edits(VersionedFile):
    moves: list[Move] = Field(default_factory=list)  # oldest first
    removed: set[tuple[str, bool]] = Field(default_factory=set)  # a `picture_key`, and whether a counter-example

    def since(self, moment: datetime) -> "Edits":
        """As they concern a search that was given the gallery at that moment."""
        return Edits(moves=[move for move in self.moves if move.at >= moment], removed=self.removed)

    def until(self, moment: datetime) -> "Edits":
        return Edits(moves=[move for move in self.moves if move.at < moment], removed=self.removed)

    def name_now(self, brand: str, brands: Collection[str]) -> str | None:
        """What a gallery with these `brands` calls the brand. None if it was deleted, and has not been added again."""
        deleted = False
        for move in self.moves:
            if move.brand.casefold() == brand.casefold():
                brand, deleted = move.to or brand, deleted or move.to is None
            elif deleted and move.to == brand:
                return None  # Another brand has taken its name.
        name = known_spelling(brand, brands)
        return None if deleted and name not in brands else name
