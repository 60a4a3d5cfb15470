"""A generator's folder, and the card that says how to use its ONNX file."""

from pathlib import Path
from typing import Annotated, NamedTuple, TypeAlias

from pydantic import BaseModel, Field

from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import file_digest, write_text
from logoscope.core.stored import read_versioned
from logoscope.detector.card import WEIGHTS

FORMAT_VERSION = 1
CARD = "generator.json"
ONNX = "generator.onnx"
TRAINABLE = "generator.safetensors"
NAMED = "named"  # the sub-folder with the style for named logos

_Level: TypeAlias = Annotated[int, Field(ge=0, le=255)]
Colour: TypeAlias = tuple[_Level, _Level, _Level]


class Look(NamedTuple):
    """A logo apart from its shapes. Each sample borrows the look of a training logo."""

    aspect: Annotated[float, Field(ge=0.01, le=100)]  # width over height
    ink: Colour
    ground: Colour


class GeneratorCard(BaseModel):
    version: int = FORMAT_VERSION
    size: int  # the side of a sample, unless another is asked for
    looks: tuple[Look, ...] = Field(min_length=1)
    loss_detectors: tuple[str, ...] = ()  # digests of the detectors that it was trained to please

    def save(self, folder: Path) -> None:
        write_text(folder / CARD, self.model_dump_json() + "\n")

    @classmethod
    def load(cls, folder: Path) -> "GeneratorCard":
        path = folder / CARD
        if not path.is_file() and any((folder / NAMED).glob("*.json")):
            raise UnreadableFileError(folder, "it holds only a style for named logos, which needs a name (--text)")
        if not path.is_file():
            raise UnreadableFileError(folder, f"it is not a folder that `logoscope gan train` wrote: it has no {CARD}")
        return read_versioned(cls, path, "`logoscope gan train`")


def detector_digest(detector: Path) -> str:
    """Names a trained detector's weights, given its folder or one of the files in it."""
    weights = (
        detector
        if detector.suffix == ".safetensors"
        else (detector if detector.is_dir() else detector.parent) / WEIGHTS
    )
    return file_digest(weights)[:12]
