"""JSON files that carry a format version."""

import json
from pathlib import Path
from typing import Self, TypeVar

from pydantic import BaseModel

from logoscope.core.errors import UnreadableFileError, refuse_newer
from logoscope.core.files import write_text
from logoscope.core.json_text import parse_json

Model = TypeVar("Model", bound=BaseModel)


def read_versioned(model: type[Model], path: Path, writer: str = "Logoscope") -> Model:
    """The file as a `model`, whose default `version` is the newest that can be read. `writer` is named in errors."""
    try:
        content = parse_json(path.read_bytes())
        refuse_newer(path, content["version"], model.model_fields["version"].default)
        return model.model_validate(content)
    except (ValueError, KeyError, TypeError) as error:
        raise UnreadableFileError(path, f"it is damaged, or was not written by {writer}") from error


class VersionedFile(BaseModel):
    """A subclass raises the default of `version` when its format changes."""

    version: int = 1

    @classmethod
    def load(cls, path: Path) -> Self:
        return read_versioned(cls, path)

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(self.model_dump(mode="json")) + "\n")
