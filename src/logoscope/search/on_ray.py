"""A search on Ray. Results and pictures come back to the driver, which alone writes the run's folder."""

import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

from logoscope.core.files import visible_files, write_files
from logoscope.core.written import Written
from logoscope.runtime.cluster import map_on_ray
from logoscope.search.inputs import Input, Listing
from logoscope.search.options import Options
from logoscope.search.searcher import Searcher, Stamped, is_video_input
from logoscope.search.spotter import Spotter

_LEAST_PHOTOS, _MOST_PHOTOS = 8, 128  # in a task
_TASKS = 1000  # Tasks grow once there are this many.


def _tasks(inputs: Sequence[Input]) -> Iterator[list[Input]]:
    photos = min(max(len(inputs) // _TASKS, _LEAST_PHOTOS), _MOST_PHOTOS)
    for videos, group in groupby(inputs, is_video_input):
        files, size = list(group), 1 if videos else photos
        yield from (files[start : start + size] for start in range(0, len(files), size))


def _work(searcher: Searcher, drawing: bool, inputs: Sequence[Input]) -> tuple[list[Stamped], dict[str, bytes]]:
    with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
        folder = Path(scratch)
        results = list(replace(searcher, out=Written(folder, "find") if drawing else None).search(inputs))
        return results, {name: (folder / name).read_bytes() for name in visible_files(folder)}


def search_on_ray(searcher: Searcher, inputs: Sequence[Input], address: str) -> Iterator[Stamped]:
    """What `searcher.search(inputs)` gives, in the same order."""
    work = partial(_work, replace(searcher, out=None), searcher.out is not None)
    with closing(map_on_ray(work, list(_tasks(inputs)), address)) as outputs:
        for results, pictures in outputs:
            if searcher.out is not None:
                for name in pictures:
                    searcher.out.claim(name)
                write_files(searcher.out.folder, pictures)
            yield from results


def search_listed(
    spotter: Spotter, listing: Listing, sources: Sequence[str], options: Options, folder: Written | None
) -> Generator[Stamped, None, None]:
    """Some of a listing's sources, here or on Ray as the options say."""
    searcher, inputs = Searcher(spotter, options, listing.base, folder), map(listing.input, sources)
    if options.ray is None:
        yield from searcher.search(inputs)
    else:
        yield from search_on_ray(searcher, list(inputs), options.ray)
