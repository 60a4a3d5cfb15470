"""The folder that `find` writes, and reading it back."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel

from logoscope.core.detections import Result
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.files import write_text
from logoscope.core.stored import read_versioned
from logoscope.datasets.learnt import Learnt
from logoscope.runtime.device import Device

FORMAT_VERSION = 1
DETECTIONS = "detections.jsonl"
MANIFEST = "run.json"
TABLE = "detections.csv"
HITS = "hits"
PICTURE_FOLDERS = (HITS, "annotated", "thumbnails")


class Manifest(BaseModel):
    """`run.json`: what was looked for, and how."""

    version: int = FORMAT_VERSION
    brands: tuple[str, ...]
    model_version: str
    fingerprint: str
    min_score: float
    fps: float
    explain: bool = False
    pictures: bool = True
    annotate_video: bool = False
    effort: str = DEFAULT_EFFORT
    device: str = Device.CPU
    inputs: tuple[str, ...] = ()  # as they were given
    base: str  # the folder that relative sources start from
    finished: bool = False
    learnt: Learnt | None = None  # a trained model's photos, which `eval` leaves out


@dataclass(frozen=True)
class Run:
    """A `find` on disk."""

    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Run":
        path = folder / MANIFEST
        if not path.is_file():
            raise LogoscopeError(f"{folder} holds no results of `logoscope find`: it has no {MANIFEST}")
        return cls(folder, read_versioned(Manifest, path, "`logoscope find`"))

    def save(self) -> None:
        write_text(self.folder / MANIFEST, json.dumps(self.manifest.model_dump(), indent=2) + "\n")

    def records(self) -> Iterator[dict]:
        """The lines of `detections.jsonl`, less a last one that a killed run left incomplete."""
        path = self.folder / DETECTIONS
        if not path.exists():
            raise UnreadableFileError(path, "it is missing")
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    if line.strip():
                        yield json.loads(line)
                except ValueError as error:
                    if line.endswith(b"\n") or self.manifest.finished:
                        raise UnreadableFileError(path, f"line {number} is not JSON") from error

    def results(self) -> Iterator[Result]:
        """Streams the results; a video's frames are together and in order."""
        return map(Result.from_record, self.records())

    def locate(self, source: str) -> Path:
        """Where a result's file was when it was searched."""
        return Path(self.manifest.base) / source
