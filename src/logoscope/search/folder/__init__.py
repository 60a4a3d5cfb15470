"""The folder that `find` writes. Everything that reads or changes one does so through this package."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from pydantic import BaseModel, Field

from logoscope.core.detections import DEFAULT_FPS, Result
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import write_text
from logoscope.core.stored import read_versioned
from logoscope.datasets.learnt import Learnt
from logoscope.runtime.device import Device
from logoscope.search.folder.reader import Line, read_lines

FORMAT_VERSION = 1
DETECTIONS = "detections.jsonl"
MANIFEST = "run.json"
TABLE = "detections.csv"
DECISIONS = "decisions.json"


class Manifest(BaseModel):
    """`run.json`: what was looked for, and how."""

    version: int = FORMAT_VERSION
    brands: tuple[str, ...]
    model_version: str
    fingerprint: str
    min_score: float
    fps: float = Field(gt=0)
    explain: bool = False
    pictures: bool = True
    annotate_video: bool = False
    every_sample: bool = True  # as in each search that does not say
    effort: str = DEFAULT_EFFORT
    device: str = Device.CPU
    inputs: tuple[str, ...] = ()  # as they were given
    base: str  # the folder that relative sources start from
    finished: bool = False
    learnt: Learnt | None = None  # a trained model's photos, which `eval` leaves out
    from_index: bool = False
    edition: str = ""  # Tells apart searches of one fingerprint whose boxes may differ, as those from an index do.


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

    @classmethod
    def open_detections(cls, folder: Path) -> "Run":
        """A run, or a folder with only a `detections.jsonl`, for which nothing is known about the search."""
        if (folder / MANIFEST).exists() or not (folder / DETECTIONS).is_file():
            return cls.open(folder)
        unknown = Manifest(
            brands=(), model_version="", fingerprint="", min_score=0, fps=DEFAULT_FPS, base=".", finished=True
        )
        return cls(folder, unknown)

    def save(self) -> None:
        write_text(self.folder / MANIFEST, json.dumps(self.manifest.model_dump(), indent=2) + "\n")

    def lines(self) -> Iterator[Line]:
        """Those of `detections.jsonl`, less a last one that a killed run left incomplete."""
        return read_lines(self.folder / DETECTIONS, whole=self.manifest.finished)

    def records(self) -> Iterator[dict]:
        return (line.record for line in self.lines())

    def results(self) -> Iterator[Result]:
        """Streams the results; a video's frames are together and in order."""
        return map(Line.result, self.lines())

    def locate(self, source: str) -> Path:
        """Where a result's file was when it was searched."""
        return Path(self.manifest.base) / source

    def decisions_lock(self) -> FileLock:
        """Held by whoever changes `decisions.json`."""
        return FileLock(self.folder / f".{DECISIONS}.lock")
