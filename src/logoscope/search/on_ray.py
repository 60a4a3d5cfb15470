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
from logoscope.runtime.cluster import AHEAD, connected, map_on_ray, worker_count
from logoscope.search.inputs import Input, Listing
from logoscope.search.options import Options
from logoscope.search.searcher import Searcher, Stamped, is_video_input
from logoscope.search.spotter import Spotter

_LEAST_PHOTOS, _MOST_PHOTOS = 8, 128  # in a task


def _tasks(inputs: Sequence[Input], workers: int) -> Iterator[Sequence[Input]]:
    """Large tasks cost least. The first are small, for an early result, and the last, so that all end together."""
    done = 0
    for videos, group in groupby(inputs, is_video_input):
        end = done + len(list(group))
        while done < end:
            share = min(done // 2, (len(inputs) - done) // (2 * AHEAD)) // workers
            size = 1 if videos else min(max(share, _LEAST_PHOTOS), _MOST_PHOTOS, end - done)
            yield inputs[done : done + size]
            done += size


def _work(searcher: Searcher, drawing: bool, inputs: Sequence[Input]) -> tuple[list[Stamped], dict[str, bytes]]:
    with tempfile.TemporaryDirectory(prefix="logoscope-") as scratch:
        folder = Path(scratch)
        results = list(replace(searcher, out=Written(folder, "find") if drawing else None).search(inputs))
        return results, {name: (folder / name).read_bytes() for name in visible_files(folder)}


def search_on_ray(searcher: Searcher, inputs: Sequence[Input], address: str) -> Iterator[Stamped]:
    """What `searcher.search(inputs)` gives, in the same order."""
    if not inputs:
        return
    work = partial(_work, replace(searcher, out=None), searcher.out is not None)
    with connected(address):
        tasks = list(_tasks(inputs, worker_count()))
        # A video in one worker's reserve could wait for hours while another worker is free.
        ahead = 1 if 2 * sum(map(is_video_input, inputs)) >= len(tasks) else AHEAD
        with closing(map_on_ray(work, tasks, address, ahead)) as outputs:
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
