"""`logoscope index`: inputs in, an index out."""

from collections.abc import Generator, Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from logoscope.core.detections import DEFAULT_FPS, Result
from logoscope.core.effort import Effort
from logoscope.core.errors import LogoscopeError
from logoscope.core.urls import Location, output_folder
from logoscope.index.described import Described, describe_listed, recipe_of
from logoscope.index.store import CATALOGUE, Catalogue, DamagedIndexError, Index, given_inputs, parse_catalogue
from logoscope.index.store.shelf import Shelf
from logoscope.index.store.writer import Writer, open_writer
from logoscope.recognition.networks import shipped_networks
from logoscope.runtime.cluster import check_ray
from logoscope.runtime.device import Device
from logoscope.search.folder.identity import place_of
from logoscope.search.inputs import Inputs, Listing
from logoscope.search.options import Options


@contextmanager
def writing(shelf: Shelf, listing: Listing, options: Options, overwrite: bool) -> Iterator[Writer]:
    recipe = recipe_of(shipped_networks(), options.effort)
    wanted = Catalogue(recipe=recipe, effort=Effort(options.effort), fps=options.fps, base=listing.base)
    with open_writer(shelf, wanted, listing, overwrite) as writer:
        yield writer


def fill(writer: Writer, listing: Listing, options: Options) -> Generator[Result, None, None]:
    """Describes what the index lacks, and yields a result with no hits for each picture."""
    with closing(describe_listed(listing, writer.remaining, options)) as results:
        for result, stamp in results:
            writer.add(result, stamp)
            yield Described.of(result).result


def complete(folder: Path, listing: Listing, options: Options) -> Index:
    """The index in `folder`, once it holds just these inputs."""
    with writing(Shelf(folder), listing, options, overwrite=True) as writer:
        for _ in fill(writer, listing, options):
            pass
    return Index(folder)


class Indexing:
    """An update of an index that is ready to run: its inputs are listed. The arguments are those of `build_index`."""

    def __init__(
        self,
        inputs: Inputs | None,
        out: Location,
        fps: float | None = None,
        device: str = Device.CPU,
        ray: str | None = None,
    ) -> None:
        self.shelf, earlier = Shelf(output_folder(out)), None
        if isinstance(self.shelf.place, Path) and self.shelf.place.is_file():
            raise LogoscopeError(f"{self.shelf} is a file; an index needs a folder")
        try:
            earlier = parse_catalogue(self.shelf, self.shelf.read(CATALOGUE) or b"")
        except DamagedIndexError:
            if inputs is None:
                raise LogoscopeError(f"give the photos or videos to index: {self.shelf} has none on record") from None
        if inputs is None and earlier:
            here = earlier.base in ("", str(Path.cwd()))
            inputs = [one if here else place_of(earlier.base, one) for one in given_inputs(self.shelf)]
        if fps is None:
            fps = earlier.fps if earlier else DEFAULT_FPS
        self.options = Options(fps=fps, device=device, ray=ray)
        if ray is not None:
            check_ray(ray)
        self.listing = Listing([] if inputs is None else inputs, self.shelf.place)
        if self.listing.in_memory:
            raise LogoscopeError("an index follows files, so it can't take pictures in memory; save them first")

    def open(self, overwrite: bool = False) -> AbstractContextManager[Writer]:
        return writing(self.shelf, self.listing, self.options, overwrite)


def build_index(
    inputs: Inputs | None,
    out: Location,
    *,
    fps: float | None = None,
    device: str = Device.CPU,
    ray: str | None = None,
    overwrite: bool = False,
) -> Index:
    """Describe photos and videos once, so that `find` can ask about any logo without searching them again.

    Args:
        inputs: a photo, a video or a folder, by path or URL, or a list of these; None for those that `out` was made of.
        out: the index's folder or URL. One that exists is extended, and follows its inputs' changes.
        fps: video frames to describe a second; by default the index's own, or 2.
        device: "cpu" or "cuda".
        ray: "local", or the address of a Ray cluster.
        overwrite: drop what the index holds of other inputs, and of those that can't be reached.

    Example:
        pile = build_index("photos/", "pile.index")
        results = find("acme.svg", pile)
    """
    job = Indexing(inputs, out, fps, device, ray)
    with job.open(overwrite) as writer:
        for _ in fill(writer, job.listing, job.options):
            pass
    return Index(out)
