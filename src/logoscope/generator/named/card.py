"""A named style's files, and what it remembers of the logos that it learnt from."""

from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, field_validator

from logoscope.core.errors import UnreadableFileError
from logoscope.core.stored import VersionedFile, read_versioned
from logoscope.generator.card import NAMED, Look
from logoscope.generator.named.faces import FACES
from logoscope.generator.named.traits import LOWEST, Traits

CARD, ONNX, TRAINABLE = "style.json", "wear.onnx", "wear.safetensors"
EYE = "eye.onnx"  # Only the shipped folder has it: it serves every style.
TEXTURE_SIZE, NOISE_MAPS = 12, 4  # what the network takes besides a field


class Muse(BaseModel, frozen=True, allow_inf_nan=False):
    """One logo as a few numbers, with none of its shapes. Each sample takes after one."""

    look: Look
    faces: dict[str, Annotated[float, Field(gt=0, le=1)]] = Field(min_length=1)  # the nearest fonts, with their odds
    traits: Traits
    texture: tuple[float, ...] = Field(min_length=TEXTURE_SIZE, max_length=TEXTURE_SIZE)  # the network's condition

    @field_validator("faces")
    @classmethod
    def _shipped(cls, faces: dict[str, float]) -> dict[str, float]:
        if not faces.keys() <= set(FACES):
            raise ValueError("an unknown font")
        return faces

    @field_validator("traits")
    @classmethod
    def _in_range(cls, traits: Traits) -> Traits:
        if not all(low <= value <= 1 for low, value in zip(LOWEST, traits, strict=True)):
            raise ValueError("a trait out of range")
        return traits


class StyleCard(VersionedFile):
    muses: tuple[Muse, ...] = Field(min_length=1)

    @classmethod
    def of_generator(cls, folder: Path) -> "StyleCard":
        path = folder / NAMED / CARD
        if not path.is_file():
            raise UnreadableFileError(
                folder,
                "it holds no style for named logos; `logoscope gan train LOGOS --learn named --out RUN` learns one",
            )
        return read_versioned(cls, path, "`logoscope gan train`")
