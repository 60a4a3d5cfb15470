"""The main job: logos and inputs in, results out. The inputs may be an index, and a search leaves one of its own."""

import uuid
from collections.abc import Generator, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Result
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.errors import LogoscopeError
from logoscope.core.urls import Location, output_folder
from logoscope.core.written import Written
from logoscope.index.build import complete, writing
from logoscope.index.described import Describer, recipe_of
from logoscope.index.query import Query
from logoscope.index.query.adding import add_brands, earlier_spotter
from logoscope.index.query.expansion import expanded
from logoscope.index.query.listing import IndexListing
from logoscope.index.store import Index, index_among
from logoscope.index.store.shelf import Shelf
from logoscope.recognition.networks import shipped_networks
from logoscope.runtime.device import Device
from logoscope.search import job
from logoscope.search.folder import Manifest
from logoscope.search.inputs import Inputs
from logoscope.search.logos import Artwork, Logos, Names, open_gallery, open_spotter
from logoscope.search.on_ray import search_listed
from logoscope.search.open_set import GallerySpotter
from logoscope.search.options import Options
from logoscope.search.results import Results
from logoscope.search.searcher import Stamped

OWN_INDEX = ".index"  # in a results folder


def _fit_for(index: Index, options: Options) -> Options:
    if options.ray is not None:
        raise LogoscopeError("an index is asked on one machine; --ray is for making it")
    if index.frames and options.fps not in (DEFAULT_FPS, index.catalogue.fps):
        raise LogoscopeError(
            f"the index {index} has {index.catalogue.fps:g} frames a second; for another rate, give --fps to"
            " `logoscope index`"
        )
    return replace(options, fps=index.catalogue.fps)


class Search(job.Search):
    """A search that is ready to run: its logos are enrolled, and its inputs listed or its index scanned.

    Args:
        logos, inputs, out: as for `find`.
        options: the other choices of `find`.
    """

    def __init__(
        self, logos: Logos, inputs: Inputs | Index, out: Location | None = None, options: Options | None = None
    ) -> None:
        inputs, self.index = index_among(inputs)
        self._query: Query | None = None
        if self.index is None:
            super().__init__(logos, inputs, out, options)
            return
        self.options = options = _fit_for(self.index, options or Options())
        self.out = None if out is None else output_folder(out)
        if self.out == self.index.shelf.place:
            raise LogoscopeError(f"{self.out} is the index; the results need a folder of their own")
        spotter = open_spotter(logos, options.effort, options.device)
        if not isinstance(spotter, GallerySpotter):
            raise LogoscopeError(
                "an index answers for logo files, names and galleries; a trained model needs the photos"
            )
        if recipe_of(spotter.networks, self.index.catalogue.effort) != self.index.catalogue.recipe:
            raise LogoscopeError(f"the gallery has other weights than the index {self.index}")
        self._query = Query(spotter, self.index, options)
        if options.expand:
            self._query = Query(spotter.with_gallery(expanded(self._query)), self.index, options)
        self.spotter, self._listing = self._query.spotter, cast(Any, IndexListing(self.index, self._query.sources))
        self.sources, self.passed_over = self._listing.sources, self._listing.passed_over

    def _own_index(self) -> Path | None:
        """Where a search of files keeps its descriptions, for brands that are added later."""
        spotter = self.spotter
        if (
            self.index
            or not isinstance(self.out, Path)
            or type(spotter) is not GallerySpotter
            or self._listing.in_memory
        ):
            return None
        is_usual = spotter.networks.digest == shipped_networks().digest and spotter.effort == self.options.effort
        return self.out / OWN_INDEX if is_usual else None

    def _manifest(self) -> Manifest:
        manifest = super()._manifest()
        return manifest.model_copy(update={"from_index": True, "edition": uuid.uuid4().hex}) if self.index else manifest

    def _run(self, overwrite: bool) -> Generator[Result, None, None]:
        if not overwrite and isinstance(self.out, Path) and (self.index or self._own_index()):
            self._add_brands(self.out, cast(GallerySpotter, self.spotter))
        yield from super()._run(overwrite)

    def _add_brands(self, out: Path, spotter: GallerySpotter) -> None:
        """The earlier search is first finished, and brought in line with the inputs."""
        if not (before := earlier_spotter(out, spotter)):
            return
        earlier = copy(self)
        earlier.spotter, earlier._query = before, None
        for _ in earlier._run(overwrite=False):
            pass
        index = self.index or complete(out / OWN_INDEX, self._listing, self.options)
        add_brands(out, self._manifest().model_copy(update={"edition": uuid.uuid4().hex}), spotter, index, self.options)

    def _search(self, sources: Sequence[str], folder: Written | None) -> Generator[Stamped, None, None]:
        spotter = cast(GallerySpotter, self.spotter)
        if self.index:
            if sources:
                query = self._query or Query(spotter, self.index, self.options)
                yield from query.results(None if len(sources) == len(self.sources) else set(sources), folder)
        elif own := self._own_index():
            describer = Describer(spotter.networks, spotter.effort, spotter)
            with (
                writing(Shelf(own), self._listing, self.options, overwrite=True) as writer,
                closing(search_listed(describer, self._listing, sources, self.options, folder)) as results,
            ):
                for result, stamp in results:
                    writer.add(result, stamp)
                    yield replace(result, seen=None), stamp
        else:
            yield from super()._search(sources, folder)


def find(
    logos: Logos,
    inputs: Inputs | Index,
    out: Location | None = None,
    *,
    names: Names = (),
    min_score: float = DEFAULT_MIN_SCORE,
    fps: float = DEFAULT_FPS,
    every_sample: bool = False,
    explain: bool = False,
    pictures: bool = True,
    annotate_video: bool = False,
    expand: bool = False,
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
            Or one index, by its path or URL or as an `Index`.
        out: a folder or URL that gets what `logoscope find` writes. The same search there is resumed, and
            brands that it lacks are added.
        names: words to look for by reading: one, a list, or a dict from a brand to the names that spell it. A name that
            is no brand of `logos` is a brand of its own, and `logos` may be `[]`.
        min_score: the lowest probability that counts as a hit; 0 keeps every box.
        fps: video frames to sample a second.
        every_sample: search each of those in full, as "thorough" does, and carry no hits over from its neighbours.
        explain: keep each photo's three nearest candidates, however far they are.
        pictures: save the photos that have hits in `out`, with their boxes drawn.
        annotate_video: save the videos in `out`, with their boxes drawn.
        expand: let sure hits in an index act as further references.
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
    options = Options(min_score, fps, explain, pictures, annotate_video, effort, device, ray, expand, every_sample)
    logos = open_gallery(cast(Artwork, logos), names) if names else logos
    return Results(Search(logos, inputs, out, options).run(overwrite))
