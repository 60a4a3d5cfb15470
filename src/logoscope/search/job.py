"""The main job: logos and inputs in, results out."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from logoscope.core.choices import choose
from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Result
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.media.discovery import input_files, is_video
from logoscope.search.folder import Manifest
from logoscope.search.hit_pictures import update_hit_picture
from logoscope.search.journal import file_stamp, is_picture_folder, open_journal
from logoscope.search.logos import Logos, open_spotter
from logoscope.search.photos import look_at
from logoscope.search.spotter import Spotter
from logoscope.search.video import search_video

Inputs: TypeAlias = str | PathLike[str] | Iterable[str | PathLike[str]]
_Stamped: TypeAlias = tuple[Result, str | None]


@dataclass(frozen=True)
class Options:
    min_score: float = DEFAULT_MIN_SCORE
    fps: float = DEFAULT_FPS  # video frames searched a second
    explain: bool = False  # keep each photo's nearest candidates, however far they are
    pictures: bool = True  # draw the hits into the run's folder
    annotate_video: bool = False
    effort: str = DEFAULT_EFFORT

    def __post_init__(self) -> None:
        choose(Effort, self.effort)
        if not 0 <= self.min_score <= 1:
            raise LogoscopeError(f"the minimum score is a probability from 0 to 1, not {self.min_score:g}")
        if not 0 < self.fps < math.inf:
            raise LogoscopeError(f"the frames a second must be a number above 0, not {self.fps:g}")


class Search:
    """A search that is ready to run: its inputs are listed and its logos enrolled."""

    def __init__(
        self, logos: Logos, inputs: Inputs, out: str | PathLike[str] | None = None, options: Options | None = None
    ) -> None:
        self.options = options or Options()
        self.out = None if out is None else Path(out)
        self._inputs = [Path(inputs)] if isinstance(inputs, str | PathLike) else [Path(path) for path in inputs]
        self.sources = [path.as_posix() for path in input_files(self._inputs, is_picture_folder)]
        if not self.sources:
            raise LogoscopeError(f"no photos or videos in {', '.join(map(str, self._inputs)) or 'the inputs'}")
        self.spotter: Spotter = open_spotter(logos, self.options.effort)

    def run(self, overwrite: bool = False) -> Generator[Result, None, None]:
        """Yields results as they come, first those that an earlier run of the same search left in the folder."""
        if self.out is None:
            yield from (result for result, _ in self._search(self.sources))
            return
        with open_journal(self.out, self._manifest(), self.sources, overwrite) as journal:
            yield from journal.run.results()
            for result, stamp in self._search([source for source in self.sources if source not in journal.finished]):
                journal.add(result, stamp)
                yield result

    def _manifest(self) -> Manifest:
        return Manifest(
            brands=self.spotter.brands,
            model_version=self.spotter.model_version,
            fingerprint=self.spotter.fingerprint,
            inputs=tuple(sorted(path.as_posix() for path in self._inputs)),
            base="" if all(path.is_absolute() for path in self._inputs) else str(Path.cwd()),
            **asdict(self.options),
        )

    def _search(self, sources: Sequence[str]) -> Iterator[_Stamped]:
        for videos, group in groupby(sources, lambda source: is_video(Path(source))):
            if videos:
                for source in group:
                    yield from self._video(source)
            else:
                yield from ordered_map(self._photo, group)

    def _photo(self, source: str) -> _Stamped:
        stamp = file_stamp(Path(source))
        result, photo = look_at(self.spotter, Path(source), source, self.options.min_score, self.options.explain)
        if self.out and self.options.pictures and photo:
            update_hit_picture(self.out, result, photo)
        return result, stamp

    def _video(self, source: str) -> Iterator[_Stamped]:
        options, path = self.options, Path(source)
        stamp, annotate = file_stamp(path), options.annotate_video and self.out is not None
        held = None
        for result in search_video(self.spotter, path, source, options.min_score, options.fps, self.out, annotate):
            if held:
                yield held, None
            held = result
        if held:
            yield held, stamp


def find(
    logos: Logos,
    inputs: Inputs,
    out: str | PathLike[str] | None = None,
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    fps: float = DEFAULT_FPS,
    explain: bool = False,
    pictures: bool = True,
    annotate_video: bool = False,
    effort: str = DEFAULT_EFFORT,
    overwrite: bool = False,
) -> list[Result]:
    """Look for `logos` in photos, videos and folders of them. With `out`, also write what `logoscope find` writes.

    Returns a result for each photo and sampled frame. `Search` yields them one at a time instead.
    """
    options = Options(min_score, fps, explain, pictures, annotate_video, effort)
    return list(Search(logos, inputs, out, options).run(overwrite))
