"""Names that a user gives to groups of tracks, such as board, shirt or screen graphic."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from logoscope.core.brands import normal_name
from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.stored import VersionedFile
from logoscope.review.subjects import same_hit, search_name
from logoscope.search.folder import Run

PLACEMENTS = "placements.json"
_LONGEST_NAME = 100


@dataclass(frozen=True)
class _Placed:
    """A track, by one of its hits."""

    placement: str
    source: str  # the file's name at the time
    sha256: str | None
    time: float
    found: Detection
    search: str  # that numbered the tracks


class _File(VersionedFile):
    placements: list[_Placed]


def track_key(content: str, time: float | None, found: Detection) -> Hashable:
    """The same for all hits of a track, whatever a reviewer calls them. A hit without a track stands alone."""
    return (content, found.track) if found.track is not None else (content, time, found.box)


class Placements:
    """The placements of one run's tracks. Each change is on disk when the call returns.

    Like a decision, a placement belongs to a file's content, a place and a time. It follows a file that is renamed and
    passes into a new search, but not to other footage of the same name.

        placements = Placements(Run.open(folder))
        placements.place([(result, result.detections[0])], "shirt")
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self._path, self._search = run.folder / PLACEMENTS, search_name(run)
        self._keys: dict[_Placed, Hashable | None] = {}  # None where this search doesn't have the track
        self._hold(self._read())

    def names(self) -> list[str]:
        """Those in use."""
        return sorted(set(self._by_track.values()), key=str.casefold)

    def on(self, result: Result, found: Detection) -> str | None:
        """The placement of the hit's track."""
        return self._by_track.get(track_key(result.sha256 or result.source, result.time, found))

    def place(self, hits: Iterable[tuple[Result, Detection]], name: str | None) -> None:
        """Gives each hit's whole track the placement `name`, or with None takes its placement away.

        Names that differ only in case are one placement, spelt as it first was.
        """
        if name is not None and not 0 < len(name := normal_name(name)) <= _LONGEST_NAME:
            raise LogoscopeError(f"a placement needs a name of 1 to {_LONGEST_NAME} characters")
        tracks: dict[Hashable, _Placed] = {}
        for result, found in hits:
            if result.time is None or result.page is not None:
                raise LogoscopeError(f"only logos in videos have a placement, and {result.source} is no video")
            key = track_key(result.sha256 or result.source, result.time, found)
            tracks[key] = _Placed("", result.source, result.sha256, result.time, found, self._search)
        with self.run.decisions_lock():  # Someone else may be working on the same run.
            placed = [one for one in self._read() if self._keys[one] not in tracks]
            if name is not None:
                name = next((one.placement for one in placed if one.placement.casefold() == name.casefold()), name)
                added = {replace(one, placement=name): key for key, one in tracks.items()}
                self._keys |= added
                placed += added
            _File(placements=placed).save(self._path)
            self._hold(placed)

    def _hold(self, placed: list[_Placed]) -> None:
        self._by_track = {key: one.placement for one in placed if (key := self._keys[one])}

    def _read(self) -> list[_Placed]:
        placed = _File.load(self._path).placements if self._path.exists() else []
        sought = defaultdict(list)
        for one in placed:
            if one.search == self._search and one.sha256:
                self._keys[one] = track_key(one.sha256, one.time, one.found)
            elif one not in self._keys:
                self._keys[one] = None
                sought[one.sha256 or one.source].append(one)
        if sought:
            self._find(sought)
        return placed

    def _find(self, sought: dict[str, list[_Placed]]) -> None:
        """Looks for the tracks that were placed in another search, or in a file without a digest."""
        for own in sought.values():
            own.sort(key=lambda one: -one.time)
        for result in self.run.results():
            end = (result.time or 0) + (result.duration or 0)
            for waiting in (sought.get(name) for name in (result.sha256 or "", result.source)):
                while waiting and (waiting[-1].time < round(end, 4) or waiting[-1].time == result.time):
                    one = waiting.pop()
                    if found := same_hit(one.time, one.found, result):
                        self._keys[one] = track_key(result.sha256 or result.source, result.time, found)
