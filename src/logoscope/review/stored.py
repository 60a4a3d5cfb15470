"""JSON files that carry a format version."""

import json
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import write_text


class Stored(BaseModel):
    """A subclass raises the default of `version` when its format changes."""

    version: int = 1

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = json.loads(path.read_bytes())
            if content["version"] > cls.model_fields["version"].default:
                raise UnreadableFileError(path, "a newer Logoscope wrote it; upgrade to open it")
            return cls.model_validate(content)
        except (ValueError, KeyError, TypeError) as error:
            raise UnreadableFileError(path, "it is damaged, or was not written by Logoscope") from error

    def save(self, path: Path) -> None:
        write_text(path, json.dumps(self.model_dump(mode="json")) + "\n")
