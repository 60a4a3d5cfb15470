"""The main job: logos and inputs in, results out."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict
from typing import cast

from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Result
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.urls import Location, output_folder
from logoscope.core.written import Written
from logoscope.runtime.cluster import check_ray
from logoscope.runtime.device import Device
from logoscope.search.folder import Manifest
from logoscope.search.folder.journal import open_journal
from logoscope.search.inputs import Inputs, Listing
from logoscope.search.logos import Artwork, Logos, Names, open_gallery, open_spotter
from logoscope.search.on_ray import search_listed
from logoscope.search.options import Options
from logoscope.search.results import Results, SearchOrigin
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


def find(
    logos: Logos,
    inputs: Inputs,
    out: Location | None = None,
    *,
    names: Names = (),
    min_score: float = DEFAULT_MIN_SCORE,
    fps: float = DEFAULT_FPS,
    explain: bool = False,
    pictures: bool = True,
    annotate_video: bool = False,
    effort: str = DEFAULT_EFFORT,
    device: str = Device.CPU,
    ray: str | None = None,
    overwrite: bool = False,
) -> Results:
    """Look for logos in photos and videos.

    Args:
        logos: a logo, as a path, a URL, a PIL image, an RGB or RGBA array, bytes or an open file; a list of logos; a
            dict from each brand to one or several; a folder of logo files; a `Gallery` or its file; or a trained model.
        inputs: a photo, a video or a folder, by path or URL; a picture in memory, as for `logos`; or a list of these.
        out: a folder or URL that gets what `logoscope find` writes. The same search there is resumed.
        names: words to look for by reading: one, a list, or a dict from a brand to the names that spell it. A name that
            is no brand of `logos` is a brand of its own, and `logos` may be `[]`.
        min_score: the lowest probability that counts as a hit; 0 keeps every box.
        fps: video frames to search a second.
        explain: keep each photo's three nearest candidates, however far they are.
        pictures: save the photos that have hits in `out`, with their boxes drawn.
        annotate_video: save the videos in `out`, with their boxes drawn.
        effort: "fast", "balanced" or "thorough". A trained model has one speed.
        device: "cpu" or "cuda".
        ray: "local", or the address of a Ray cluster.
        overwrite: replace another search in `out`, and its report.

    Returns:
        A result for each photo and sampled frame; an unreadable file's has an `error`. `Search` yields them one at a
        time instead.

    Example:
        results = find({"acme": "acme.svg"}, [Image.open("shop.jpg"), "match.mp4"])
        results.table()
    """
    options = Options(min_score, fps, explain, pictures, annotate_video, effort, device, ray)
    logos = open_gallery(cast(Artwork, logos), names) if names else logos
    return Results(Search(logos, inputs, out, options).run(overwrite))
