"""A trained model's folder, and the card that says how to use its ONNX files. Needs no PyTorch."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import write_text
from logoscope.core.stored import read_versioned
from logoscope.detector.framing import Framing

FORMAT_VERSION = 1
CARD = "model.json"
WEIGHTS = "model.safetensors"
ONNX = "model.onnx"
ONNX_INT8 = "model.int8.onnx"
EXAMPLES = "examples"  # a few training pictures, on which `export` calibrates and checks


class ModelCard(BaseModel):
    version: int = FORMAT_VERSION
    brands: tuple[str, ...]  # the columns of the `scores` output
    framing: Framing
    precision: Literal["float32", "int8"]  # the file that searches use

    def save(self, folder: Path) -> None:
        write_text(folder / CARD, self.model_dump_json(indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> "ModelCard":
        path = folder / CARD
        if not path.is_file():
            raise UnreadableFileError(folder, f"it has no {CARD}; `logoscope export` writes one for a trained model")
        return read_versioned(cls, path, "`logoscope export`")
