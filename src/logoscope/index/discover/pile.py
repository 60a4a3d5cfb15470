"""What is looked through: inputs, which are described now, or an index."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import tee
from pathlib import Path

from logoscope.core.detections import Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.parallel import ordered_map
from logoscope.core.urls import is_url
from logoscope.index.described import Described, describe_inputs
from logoscope.index.store import Index, given_inputs, index_among
from logoscope.media.photos import Photo
from logoscope.media.remote import LocalCopies
from logoscope.search.hit_pictures import LONG_SIDE
from logoscope.search.inputs import Inputs, Listing
from logoscope.search.options import Options
from logoscope.search.photos import picture_at
from logoscope.search.progress import with_progress


def _frames(path: Path, frames: Sequence[Result]) -> Iterator[Photo]:
    return ordered_map(lambda frame: picture_at(path, frame.time, LONG_SIDE), frames)


class Pile:
    """`options` come back with an index's own frame rate and effort."""

    def __init__(self, inputs: Inputs | Index, out: Path | None, options: Options) -> None:
        given, index = index_among(inputs)
        self._source = source = Listing(given, out) if index is None else index
        if isinstance(source, Listing):
            self.options, self.inputs, self.base = options, source.given, source.base
        else:
            self.options = replace(options, fps=source.catalogue.fps, effort=source.catalogue.effort)
            self.inputs, self.base = given_inputs(source.shelf), source.catalogue.base

    def described(self) -> Iterator[tuple[Described, float]]:
        """Each with the share of the pile that is done."""
        if isinstance(source := self._source, Index):
            return ((one, min(count / len(source), 1)) for count, one in enumerate(source.described(), 1))
        records, counted = tee(describe_inputs(source, self.options))
        shares = with_progress((one.result for one in counted), source.sources, self.options.fps)
        return zip(records, (share for _, share in shares), strict=True)

    def read_again(self, results: Sequence[Result]) -> Iterator[Photo]:
        """Pictures of one file, as far as it can still be read. A video is fetched and checked once."""
        source, first = self._source, results[0]
        with suppress(LogoscopeError, OSError), LocalCopies() as copies:
            if first.time is None:
                yield source.picture(first)
            elif isinstance(source, Index):
                with source.original(first.source, first.sha256) as path:
                    yield from _frames(path, results)
            elif is_url(first.source):
                yield from _frames(copies.path(first.source), results)
            else:
                yield from ordered_map(source.picture, results)
