"""A job on the files of an earlier one starts from that one's descriptions. The earlier one stays as it is."""

import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path, link_or_copy, replace_file, visible_files
from logoscope.core.written import Written
from logoscope.index.build import complete
from logoscope.index.job import OWN_INDEX, Search
from logoscope.index.query.adding import earlier_spotter
from logoscope.index.store import CATALOGUE, Index
from logoscope.search.folder import DETECTIONS, MANIFEST
from logoscope.search.inputs import Listing
from logoscope.search.open_set import GallerySpotter
from logoscope.search.options import Options


def _copy_index(earlier: Path, out: Path) -> None:
    """Its files never change in place, so the two jobs can share them."""
    if not (out / OWN_INDEX / CATALOGUE).exists():
        for name in visible_files(earlier / OWN_INDEX):
            with atomic_path(out / OWN_INDEX / name) as partial:
                link_or_copy(earlier / OWN_INDEX / name, partial)


def index_from(earlier: Path, out: Path, options: Options) -> Index:
    """What the earlier job has not described, or described with other weights, is described first."""
    _copy_index(earlier, out)
    return complete(out / OWN_INDEX, Listing("."), replace(options, expand=False))


def search_of_index(gallery: str, out: Path, options: Options, earlier: Path) -> Search:
    return Search(gallery, index_from(earlier, out, options), out, options)


def _names(run: Path) -> Iterable[str]:
    """The search's own files. Whoever finds `detections.jsonl` takes the others to be there."""
    written = Written(run, "find")
    names = [name for name in (written.path.name, *written) if (run / name).is_file()]
    return sorted(names, key=lambda name: (name == DETECTIONS, name == MANIFEST))


def add_to_earlier(search: Search, out: Path, earlier: Path) -> None:
    """If the gallery has only gained brands, `out` gets the earlier results with those added. Else nothing is done."""
    shutil.rmtree(work := out.with_name(".adding"), ignore_errors=True)
    if (out / MANIFEST).exists() or not isinstance(search.spotter, GallerySpotter):
        return
    with suppress(LogoscopeError):  # The earlier results may be damaged, and a whole search doesn't need them.
        if earlier_spotter(earlier, search.spotter):
            for name in _names(earlier):
                with atomic_path(work / name) as partial:
                    shutil.copyfile(earlier / name, partial)
            _copy_index(earlier, work)
            for _ in Search(search.spotter, ".", work, search.options).run():
                pass
            _copy_index(work, out)
            for name in _names(work):
                (out / name).parent.mkdir(parents=True, exist_ok=True)
                replace_file(work / name, out / name)
    shutil.rmtree(work, ignore_errors=True)
