"""Finding the logos that recur in a pile, with no gallery."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path

from logoscope.core.detections import DEFAULT_FPS
from logoscope.core.effort import DEFAULT_EFFORT
from logoscope.core.errors import LogoscopeError
from logoscope.core.urls import is_url
from logoscope.index.discover.groups import Group, Kind
from logoscope.index.discover.output import open_output, own_folders, write_output
from logoscope.index.discover.pile import Pile
from logoscope.index.discover.work import Discovery, Work
from logoscope.index.store import Index
from logoscope.recognition.networks import shipped_networks
from logoscope.runtime.cluster import check_ray
from logoscope.runtime.device import Device
from logoscope.search.inputs import Inputs
from logoscope.search.logos import Logos, open_spotter
from logoscope.search.options import Options

__all__ = ["Discovery", "Group", "Kind", "discover"]


def discover(
    inputs: Inputs | Index,
    out: str | PathLike[str] | None = None,
    *,
    known: Logos | None = None,
    min_reach: int | None = None,
    fps: float = DEFAULT_FPS,
    effort: str = DEFAULT_EFFORT,
    device: str = Device.CPU,
    ray: str | None = None,
    overwrite: bool = False,
    progress: Callable[[float], None] | None = None,
) -> Discovery:
    """Group the logos that recur in photos and videos.

    Args:
        inputs: what `find` takes, or an index.
        out: a folder that gets what `logoscope discover` writes.
        known: logos, as `find` takes them. Their groups get their brand's name, and stay out of the gallery.
        min_reach: the least number of photos and frames that show a group. By default it grows with the pile, from 3.
        fps, effort, device, ray: as for `find`. An index has its own frame rate and effort.
        overwrite: replace an earlier discovery in `out`.
        progress: called with the share of the work that is done.

    Returns:
        The `groups` by reach, and `results` as from `find`, in which a hit's brand is its group's name.

    Example:
        for group in discover("photos/", known="sponsors/").groups:
            print(group.name, group.kind, group.reach)
    """
    options = Options(fps=fps, effort=effort, device=device, ray=ray)
    if min_reach is not None and min_reach < 2:
        raise LogoscopeError(f"a logo recurs in 2 pictures or more, so the least reach can't be {min_reach}")
    if out is not None and is_url(out):
        raise LogoscopeError("a discovery is written to a local folder, not to a URL")
    if ray is not None:
        check_ray(ray)
    written = None if out is None else open_output(Path(out), overwrite)
    pile = Pile(inputs, None if out is None else Path(out), options)
    spotter = None if known is None else open_spotter(known, device=device)
    work = Work(pile, shipped_networks().on(Device(device)), progress or (lambda share: None))
    found = work.finish(spotter, min_reach, () if written is None else own_folders(written))
    if written is not None:
        write_output(written, found, pile)
    return found
