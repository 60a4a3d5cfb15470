"""From a video's sampled frames to the stretches in which each brand is on screen."""

import math
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from logoscope.core.arrays import Floats
from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.exposure import screen
from logoscope.exposure.hits import Hit, decision_of
from logoscope.exposure.screen import Box
from logoscope.exposure.settings import Settings
from logoscope.exposure.spans import ROUNDING, reaches
from logoscope.search.video.thumbnails import thumbnail_name

UNPLACED = "(no placement)"
_LONGEST_FRAME = 86_400  # seconds


def main_zone(appearances: Iterable["Appearance"]) -> str:
    totals: dict[str, float] = defaultdict(float)
    for appearance in appearances:
        for zone, weight in appearance.zones.items():
            totals[zone] += weight
    return max(totals, key=totals.__getitem__, default="")


@dataclass(slots=True)
class Tally:
    """A part of a brand's exposure."""

    seconds: float = 0.0
    share_seconds: float = 0.0  # the covered share of the screen, summed over time
    weighted_seconds: float = 0.0

    def add(self, seconds: float, share_seconds: float, weighted_seconds: float) -> None:
        self.seconds += seconds
        self.share_seconds += share_seconds
        self.weighted_seconds += weighted_seconds


@dataclass
class Appearance:
    """An unbroken stretch of one video in which at least one logo of a brand is on screen."""

    source: str
    brand: str
    start: float
    end: float
    best: Hit  # to picture it by: one that was reviewed, or else the surest
    share_seconds: float = 0.0
    zones: dict[str, float] = field(default_factory=dict)  # box area over time, in each ninth of the screen
    placements: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    periods: defaultdict[int, Tally] = field(default_factory=lambda: defaultdict(Tally))
    best_score: float = 0.0  # as it counts: 1 where a reviewer accepted it
    model_score: float | None = None
    most_logos: int = 0
    thumbnail: str | None = None
    frames: list[Result] = field(default_factory=list)  # kept only for a reel
    _decisions: set[str | None] = field(default_factory=set)
    _bases: set[str | None] = field(default_factory=set)
    _thumbnail_score: float = -1.0

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def weighted_seconds(self) -> float:
        return sum(tally.weighted_seconds for tally in self.placements.values())

    @property
    def screen_share(self) -> float:
        return self.share_seconds / self.seconds

    @property
    def position(self) -> str:
        return main_zone([self])

    @property
    def decision(self) -> str | None:
        made = " and ".join(sorted(filter(None, self._decisions)))
        return made + " in part" * (None in self._decisions) if made else None

    @property
    def basis(self) -> str | None:
        bases = self._bases - {None}
        return "both" if len(bases) > 1 else next(iter(bases), None)

    def extend(self, end: float, frame: Result, logos: Sequence[Detection], boxes: Sequence[Box]) -> None:
        seconds, self.end = end - self.end, end
        self.most_logos = max(self.most_logos, len(boxes))
        for found, box in zip(logos, boxes, strict=True):
            zone = screen.zone_of(box)
            self.zones[zone] = self.zones.get(zone, 0) + seconds * screen.area(box)
            self.best_score = max(self.best_score, found.score)
            if found.model_score is not None:
                self.model_score = max(self.model_score or 0, found.model_score)
            if _merit(found) > _merit(self.best.found):
                self.best = Hit.of(frame, found)
            self._decisions.add(decision_of(found))
            self._bases.add(found.basis)

    def offer_thumbnail(self, name: str, score: float) -> None:
        if score > self._thumbnail_score:
            self.thumbnail, self._thumbnail_score = name, score


def _merit(found: Detection) -> tuple[bool, float]:
    return found.review is not None, found.model_score or 0


class _Shown(NamedTuple):
    """One brand in one frame."""

    appearance: Appearance
    boxes: Sequence[Box]
    placements: Sequence[str]  # of each box


def _by_period(start: float, end: float, length: float) -> Iterator[tuple[int, float]]:
    """The periods that a stretch lies in, and its seconds in each."""
    for period in range(int(start / length), math.ceil(end / length)):
        if (seconds := min(end, (period + 1) * length) - max(start, period * length)) > 1e-9:
            yield period, seconds


class Video:
    """Takes one video's frames in order; after `close`, holds its appearances of at least `min_seconds`.

    For each of those, `heat[brand]` gains the seconds for which each cell of the screen was covered.
    """

    def __init__(
        self,
        source: str,
        settings: Settings,
        step: float,
        thumbnails: Collection[str],
        heat: defaultdict[str, Floats],
        placement_of: Callable[[Result, Detection], str | None],
    ) -> None:
        self.source = source
        self.appearances: list[Appearance] = []
        self.seconds = 0.0  # that were searched
        self.end = 0.0
        self.width, self.height = 16, 9
        self.fault: str | None = None
        self._settings, self._step, self._thumbnails, self._heat = settings, step, thumbnails, heat
        self._placement_of = placement_of
        self._held: tuple[float, Result, Sequence[Detection]] | None = None
        self._open: dict[str, tuple[Appearance, Floats]] = {}
        self._unweighed: deque[tuple[float, float, list[_Shown]]] = deque()

    def add(self, time: float, frame: Result, detections: Sequence[Detection]) -> None:
        if self._held:
            if time <= self._held[0]:
                raise LogoscopeError(f"the frames of {self.source} are repeated or out of order at {time} s")
            self._step = time - self._held[0]
            self._count(*self._held, next_time=time)
        self._held = time, frame, detections

    def close(self) -> None:
        if self._held:
            self._count(*self._held, next_time=math.inf)
        self._end_all_but(())
        self._weigh_settled()
        self.appearances.sort(key=lambda appearance: (appearance.start, appearance.brand))
        for appearance in self.appearances:
            for tally in (*appearance.placements.values(), *appearance.periods.values()):
                tally.weighted_seconds *= self._settings.weights.for_length(appearance.seconds)

    def _count(self, time: float, frame: Result, detections: Sequence[Detection], next_time: float) -> None:
        """A frame that states no duration lasts until the next; the last one, as long as the one before it."""
        end = time + (frame.duration or self._step)
        end = next_time if reaches(end, next_time) else end
        if detections and end - time > _LONGEST_FRAME:
            raise LogoscopeError(f"the frame of {self.source} at {time} s lasts for more than a day")
        by_brand: dict[str, list[Detection]] = {}
        for found in detections:
            by_brand.setdefault(found.brand, []).append(found)
        self._end_all_but(by_brand if time == self.end else ())
        if by_brand:
            self._unweighed.append((time, end, [self._extend(time, end, frame, logos) for logos in by_brand.values()]))
        self._weigh_settled()
        self.seconds += end - time
        self.end, self.width, self.height = end, frame.width, frame.height

    def _extend(self, time: float, end: float, frame: Result, logos: Sequence[Detection]) -> _Shown:
        brand = logos[0].brand
        if brand not in self._open:
            self._open[brand] = Appearance(self.source, brand, time, time, Hit.of(frame, logos[0])), screen.empty_heat()
        appearance, heat = self._open[brand]
        boxes = [screen.on_screen(found, frame) for found in logos]
        appearance.extend(end, frame, logos, boxes)
        heat += (end - time) * screen.covered_cells(boxes)
        for found in logos:
            if (name := thumbnail_name(time, found)) in self._thumbnails:
                appearance.offer_thumbnail(name, found.score)
        if brand in self._settings.reel:
            appearance.frames.append(replace(frame, detections=tuple(logos), candidates=()))
        return _Shown(appearance, boxes, [self._placement_of(frame, found) or UNPLACED for found in logos])

    def _counts(self, appearance: Appearance) -> bool:
        return appearance.seconds >= self._settings.min_seconds - ROUNDING

    def _is_settled(self, appearance: Appearance) -> bool:
        return self._counts(appearance) or self._open.get(appearance.brand, (None,))[0] is not appearance

    def _weigh_settled(self) -> None:
        """A frame waits until it is known which of its brands count, as only those take from the others."""
        while self._unweighed and all(self._is_settled(one.appearance) for one in self._unweighed[0][2]):
            start, end, shown = self._unweighed.popleft()
            self._weigh(start, end, [one for one in shown if self._counts(one.appearance)])

    def _weigh(self, start: float, end: float, shown: Sequence[_Shown]) -> None:
        weights, seconds = self._settings.weights, end - start
        sizes = [screen.covered_share(one.boxes) for one in shown]
        parts = [screen.area_shares(one.boxes) for one in shown]
        worths = weights.shared(
            [
                weights.prominence(
                    size, sum(part * screen.off_centre(box) for part, box in zip(own, one.boxes, strict=True))
                )
                for one, size, own in zip(shown, sizes, parts, strict=True)
            ]
        )
        for (appearance, boxes, placements), size, own, worth in zip(shown, sizes, parts, worths, strict=True):
            appearance.share_seconds += seconds * size
            for period, within in _by_period(start, end, self._settings.period_seconds):
                appearance.periods[period].add(within, within * size, within * worth)
            for name in dict.fromkeys(placements):
                there = [index for index, placement in enumerate(placements) if placement == name]
                covered = size if len(there) == len(boxes) else screen.covered_share([boxes[index] for index in there])
                part = sum(own[index] for index in there)
                appearance.placements[name].add(seconds, seconds * covered, seconds * worth * part)

    def _end_all_but(self, brands: Collection[str]) -> None:
        for brand in [brand for brand in self._open if brand not in brands]:
            appearance, heat = self._open.pop(brand)
            if self._counts(appearance):
                self.appearances.append(appearance)
                self._heat[brand] += heat
