"""Searching files: logos and inputs in, results out."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.urls import Location, output_folder
from logoscope.core.written import Written
from logoscope.runtime.cluster import check_ray
from logoscope.search.folder import Manifest
from logoscope.search.folder.journal import open_journal
from logoscope.search.inputs import Inputs, Listing
from logoscope.search.logos import Logos, open_spotter
from logoscope.search.on_ray import search_listed
from logoscope.search.options import Options
from logoscope.search.results import SearchOrigin
from logoscope.search.searcher import Stamped


class Search:
    """A search that is ready to run: its inputs are listed and its logos enrolled.

    Args:
        logos, inputs, out: as for `find`.
        options: the other choices of `find`.
    """

    def __init__(
        self, logos: Logos, inputs: Inputs, out: Location | None = None, options: Options | None = None
    ) -> None:
        self.options = options or Options()
        if self.options.expand:
            raise LogoscopeError("--expand needs an index as the input; `logoscope index` makes one")
        if self.options.ray is not None:
            check_ray(self.options.ray)
        self.out = None if out is None else output_folder(out)
        self._listing = Listing(inputs, self.out)
        self.sources, self.passed_over = self._listing.sources, self._listing.passed_over
        self.spotter = open_spotter(logos, self.options.effort, self.options.device)

    def run(self, overwrite: bool = False) -> Generator[Result, None, None]:
        """Yields results as they come, first those that an earlier run of the same search left in the folder.

        Args:
            overwrite: replace another search in the folder, and its report.
        """
        origin = SearchOrigin(self.spotter.brands, self._listing.picture)
        with closing(self._run(overwrite)) as results:
            for result in results:
                result.trace_to(origin)
                yield result

    def _run(self, overwrite: bool) -> Generator[Result, None, None]:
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
        return search_listed(self.spotter, self._listing, sources, self.options, folder)
