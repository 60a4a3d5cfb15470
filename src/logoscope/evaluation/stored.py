"""Detections that are already on disk, and which labelled picture each line is about."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from logoscope.core.detections import Result
from logoscope.datasets.labelled import Sample
from logoscope.datasets.tree import fold, path_parts
from logoscope.search.folder import DETECTIONS, MANIFEST, Manifest, Run
from logoscope.search.folder.reader import read_lines


def is_stored(path: Path) -> bool:
    """Whether `path` is a folder that `find` wrote, or a file of detections."""
    return path.suffix.lower() == ".jsonl" or (path / DETECTIONS).is_file()


def _read_results(path: Path) -> Iterator[Result]:
    return (result for line in read_lines(path) if (result := line.result()).time is None)


def _tails(path: str) -> Iterator[tuple[str, ...]]:
    """Longest first."""
    parts = tuple(path_parts(fold(path)))
    return (parts[start:] for start in range(len(parts)))


@dataclass(frozen=True)
class StoredResults:
    path: Path
    results: tuple[Result, ...]  # of photos; frames of videos are left out
    manifest: Manifest | None

    @classmethod
    def open(cls, path: Path) -> "StoredResults":
        path = path / DETECTIONS if path.is_dir() else path
        from_find = path.name == DETECTIONS and path.with_name(MANIFEST).is_file()
        return cls(path, tuple(_read_results(path)), Run.open(path.parent).manifest if from_find else None)

    @property
    def brands(self) -> tuple[str, ...]:
        """Those that were looked for or, where that isn't recorded, those that were detected."""
        if self.manifest:
            return self.manifest.brands
        return tuple(sorted({found.brand for result in self.results for found in result.at_least(0)}))

    def results_for(self, samples: Sequence[Sample]) -> Iterator[Result]:
        """A result for each sample, with an `error` where it has none, or none for certain.

        Lines are matched by the file's digest, which survives moving and renaming. Those without one are matched by
        the longest common end of the two paths, where each side is the other's only best match.
        """
        by_digest = {result.sha256: result for result in self.results if result.sha256}
        lines, pictures = defaultdict(list), defaultdict(list)
        for result in self.results:
            if not result.sha256:
                for tail in _tails(result.source):
                    lines[tail].append(result)
        for sample in samples:
            for tail in _tails(str(sample.path.absolute())):
                pictures[tail].append(sample)
        for sample in samples:
            name = str(sample.path)
            tail = next((end for end in _tails(str(sample.path.absolute())) if end in lines), ())
            if by_digest and (same := by_digest.get(sample.digest())):
                yield same
            elif not tail:
                yield Result(name, error=f"{self.path} has no line for it, or it has changed since")
            elif len(pictures[tail]) > 1:
                yield Result(name, error=f"{self.path} has no line that is about it for certain")
            elif len(lines[tail]) > 1:
                yield Result(name, error=f"{self.path} has {len(lines[tail])} lines that may be about it")
            else:
                yield lines[tail][0]
