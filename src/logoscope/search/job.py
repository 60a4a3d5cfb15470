"""The main job: logos and inputs in, results out."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict

from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Result
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.urls import Location, output_folder
from logoscope.core.written import Written
from logoscope.runtime.cluster import check_ray
from logoscope.runtime.device import Device
from logoscope.search.folder import Manifest
from logoscope.search.folder.journal import open_journal
from logoscope.search.inputs import Inputs, Listing
from logoscope.search.logos import Logos, open_spotter
from logoscope.search.on_ray import search_on_ray
from logoscope.search.options import Options
from logoscope.search.searcher import Searcher, Stamped


class Search:
    """A search that is ready to run: its inputs are listed and its logos enrolled."""

    def __init__(
        self, logos: Logos, inputs: Inputs, out: Location | None = None, options: Options | None = None
    ) -> None:
        self.options = options or Options()
        if self.options.ray is not None:
            check_ray(self.options.ray)
        self.out = None if out is None else output_folder(out)
        self._listing = Listing(inputs, self.out)
        self.sources, self.passed_over = self._listing.sources, self._listing.passed_over
        self.spotter = open_spotter(logos, self.options.effort, self.options.device)

    def run(self, overwrite: bool = False) -> Generator[Result, None, None]:
        """Yields results as they come, first those that an earlier run of the same search left in the folder."""
        if self.out is None:
            yield from (result for result, _ in self._search(self.sources, None))
            return
        with open_journal(self.out, self._manifest(), self._listing, overwrite) as journal:
            yield from journal.run.results()
            with closing(self._search(journal.remaining, journal.written)) as results:
                for result, stamp in results:
                    journal.add(result, stamp)
                    yield result

    def _manifest(self) -> Manifest:
        return Manifest(
            brands=self.spotter.brands,
            model_version=self.spotter.model_version,
            fingerprint=self.spotter.fingerprint,
            learnt=getattr(self.spotter, "learnt", None),
            inputs=self._listing.given,
            base=self._listing.base,
            **asdict(self.options),
        )

    def _search(self, sources: Sequence[str], folder: Written | None) -> Generator[Stamped, None, None]:
        searcher = Searcher(self.spotter, self.options, self._listing.base, folder)
        inputs = map(self._listing.input, sources)
        if self.options.ray is None:
            yield from searcher.search(inputs)
        else:
            yield from search_on_ray(searcher, list(inputs), self.options.ray)


def find(
    logos: Logos,
    inputs: Inputs,
    out: Location | None = None,
    *,
    min_score: float = DEFAULT_MIN_SCORE,
    fps: float = DEFAULT_FPS,
    explain: bool = False,
    pictures: bool = True,
    annotate_video: bool = False,
    effort: str = DEFAULT_EFFORT,
    device: str = Device.CPU,
    ray: str | None = None,
    overwrite: bool = False,
) -> list[Result]:
    """Look for `logos` in photos, videos and folders of them. With `out`, also write what `logoscope find` writes.

    Returns a result for each photo and sampled frame. `Search` yields them one at a time instead.
    """
    options = Options(min_score, fps, explain, pictures, annotate_video, effort, device, ray)
    return list(Search(logos, inputs, out, options).run(overwrite))
