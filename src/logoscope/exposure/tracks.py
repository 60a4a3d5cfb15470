"""Choosing a run's tracks, to list them or to give them a placement."""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from pathlib import PurePath

from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.exposure import screen
from logoscope.exposure.hits import is_frame
from logoscope.exposure.placements import track_key
from logoscope.exposure.settings import Choice
from logoscope.review.decisions import Decisions
from logoscope.search.folder import Run


@dataclass
class Track:
    """One logo from frame to frame."""

    frame: Result  # in which the model was surest of it
    found: Detection  # there, as the search gave it
    brand: str  # as a reviewer may have renamed it
    start: float
    end: float
    score: float  # the best that counts: 1 if a reviewer accepted it

    @property
    def box(self) -> screen.Box:
        return screen.on_screen(self.found, self.frame)


def _all_tracks(run: Run) -> list[Track]:
    """Less those that were rejected."""
    tracks: dict[Hashable, Track] = {}
    decisions = Decisions(run)
    for result in filter(is_frame, run.results()):
        start = result.time or 0.0
        as_found = {track_key(result.source, start, found): found for found in result.at_least(0)}
        for judged in decisions.apply(result).at_least(0):
            found = as_found.get(key := track_key(result.source, start, judged), judged)
            track = tracks.setdefault(key, Track(result, found, judged.brand, start, start, 0))
            track.end, track.score = start + (result.duration or 0), max(track.score, judged.score)
            if found.score > track.found.score:
                track.frame, track.found = result, found
    return list(tracks.values())


def _named(video: str, sources: set[str]) -> str:
    ending = PurePath(video).parts
    alike = {video} & sources or {source for source in sources if PurePath(source).parts[-len(ending) :] == ending}
    if len(alike) != 1:
        which = "more than one video" if alike else "no video"
        raise LogoscopeError(f"{which} with logos in this search is named {video}")
    return alike.pop()


def select_tracks(
    run: Run,
    *,
    video: str | None = None,
    numbers: Iterable[int] = (),
    brands: str | Iterable[str] = (),
    between: tuple[float, float] = (0, math.inf),
    region: screen.Box = (0, 0, 1, 1),
) -> list[Track]:
    """The tracks that meet all conditions, whatever their scores.

    Args:
        video: its name in the results, or the end of that.
        numbers: of tracks. Each video counts from 1, so a run of several needs `video` too.
        brands: in any case.
        between: the seconds in which the middle of a track lies.
        region: x0, y0, x1, y1 as shares of the screen, in which the centre of its best box lies.
    """
    if not (0 <= region[0] < region[2] <= 1 and 0 <= region[1] < region[3] <= 1):
        raise LogoscopeError("a region is x0 y0 x1 y1 as shares of the screen, such as 0 0 0.3 0.2")
    tracks, wanted, chosen = _all_tracks(run), set(numbers), Choice(brands)
    chosen.check({*run.manifest.brands, *(track.brand for track in tracks)})
    sources = {track.frame.source for track in tracks}
    sources = sources if video is None else {_named(video, sources)}
    if wanted and len(sources) > 1:
        raise LogoscopeError("each video numbers its tracks from 1: say which one is meant, with --video")
    tracks = [track for track in tracks if track.frame.source in sources]
    if unknown := wanted.difference(track.found.track for track in tracks):
        raise LogoscopeError(f"there is no track {min(unknown)}, or it was rejected")

    def is_chosen(track: Track) -> bool:
        left, top, right, bottom = track.box
        return (
            (not wanted or track.found.track in wanted)
            and (not chosen or track.brand in chosen)
            and between[0] <= (track.start + track.end) / 2 <= between[1]
            and region[0] <= (left + right) / 2 <= region[2]
            and region[1] <= (top + bottom) / 2 <= region[3]
        )

    return list(filter(is_chosen, tracks))
