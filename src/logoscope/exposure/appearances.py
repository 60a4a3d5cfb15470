"""From a video's sampled frames to the stretches in which each brand is on screen."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.exposure.spans import ROUNDING, reaches
from logoscope.search.video.thumbnails import thumbnail_name

HEAT_ROWS, HEAT_COLUMNS = 54, 96
_ZONES = (
    ("top left", "top centre", "top right"),
    ("centre left", "centre", "centre right"),
    ("bottom left", "bottom centre", "bottom right"),
)

Box = tuple[float, float, float, float]  # here as shares of the screen's width and height


def covered_share(boxes: Sequence[Box]) -> float:
    """The area of the union of some boxes."""
    edges = sorted({x for box in boxes for x in (box[0], box[2])})
    total = 0.0
    for left, right in pairwise(edges):
        reached = 0.0
        for top, bottom in sorted((box[1], box[3]) for box in boxes if box[0] <= left and right <= box[2]):
            total += (right - left) * max(bottom - max(top, reached), 0)
            reached = max(reached, bottom)
    return total


def _on_screen(found: Detection, frame: Result) -> Box:
    sides = (frame.width, frame.height) * 2
    left, top, right, bottom = (min(max(edge / side, 0.0), 1.0) for edge, side in zip(found.box, sides, strict=True))
    return left, top, right, bottom


def _zone(box: Box) -> str:
    return _ZONES[min(int(1.5 * (box[1] + box[3])), 2)][min(int(1.5 * (box[0] + box[2])), 2)]


def main_zone(appearances: Iterable["Appearance"]) -> str:
    totals: dict[str, float] = defaultdict(float)
    for appearance in appearances:
        for zone, weight in appearance.zones.items():
            totals[zone] += weight
    return max(totals, key=totals.__getitem__, default="")


@dataclass
class Appearance:
    """An unbroken stretch of one video in which at least one logo of a brand is on screen."""

    source: str
    brand: str
    start: float
    end: float
    share_seconds: float = 0.0  # the covered share of the screen, summed over time
    zones: dict[str, float] = field(default_factory=dict)  # the same for each ninth of the screen, by box centre
    best_score: float = -1.0
    best_box: Box = (0, 0, 0, 0)
    most_logos: int = 0
    thumbnail: str | None = None
    _thumbnail_score: float = -1.0

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def screen_share(self) -> float:
        return self.share_seconds / self.seconds

    @property
    def position(self) -> str:
        return main_zone([self])

    def extend(self, end: float, boxes: Sequence[Box], scores: Sequence[float]) -> None:
        seconds, self.end = end - self.end, end
        self.share_seconds += seconds * covered_share(boxes)
        for box in boxes:
            zone = _zone(box)
            self.zones[zone] = self.zones.get(zone, 0) + seconds * (box[2] - box[0]) * (box[3] - box[1])
        self.best_score, self.best_box = max((self.best_score, self.best_box), *zip(scores, boxes, strict=True))
        self.most_logos = max(self.most_logos, len(boxes))

    def offer_thumbnail(self, name: str, score: float) -> None:
        if score > self._thumbnail_score:
            self.thumbnail, self._thumbnail_score = name, score


def empty_heat() -> Floats:
    return np.zeros((HEAT_ROWS, HEAT_COLUMNS), np.float32)


def _covered_cells(boxes: Sequence[Box]) -> Floats:
    cells = empty_heat()
    for left, top, right, bottom in boxes:
        rows = slice(int(top * HEAT_ROWS), math.ceil(bottom * HEAT_ROWS))
        cells[rows, int(left * HEAT_COLUMNS) : math.ceil(right * HEAT_COLUMNS)] = 1
    return cells


class Video:
    """Takes one video's frames in order; after `close`, holds its appearances of at least `min_seconds`.

    For each of those, `heat[brand]` gains the seconds for which each cell of the screen was covered.
    """

    def __init__(
        self, source: str, min_seconds: float, step: float, thumbnails: Collection[str], heat: defaultdict[str, Floats]
    ) -> None:
        self.source = source
        self.appearances: list[Appearance] = []
        self.seconds = 0.0  # that were searched
        self.end = 0.0
        self.width, self.height = 16, 9
        self.fault: str | None = None
        self._min_seconds, self._step, self._thumbnails, self._heat = min_seconds, step, thumbnails, heat
        self._held: tuple[float, Result, Sequence[Detection]] | None = None
        self._open: dict[str, tuple[Appearance, Floats]] = {}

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
        self.appearances.sort(key=lambda appearance: (appearance.start, appearance.brand))

    def _count(self, time: float, frame: Result, detections: Sequence[Detection], next_time: float) -> None:
        """A frame that states no duration lasts until the next; the last one, as long as the one before it."""
        end = time + (frame.duration or self._step)
        end = next_time if reaches(end, next_time) else end
        by_brand: dict[str, list[Detection]] = {}
        for found in detections:
            by_brand.setdefault(found.brand, []).append(found)
        self._end_all_but(by_brand if time == self.end else ())
        for brand, logos in by_brand.items():
            if brand not in self._open:
                self._open[brand] = Appearance(self.source, brand, time, time), empty_heat()
            appearance, heat = self._open[brand]
            boxes = [_on_screen(found, frame) for found in logos]
            appearance.extend(end, boxes, [found.score for found in logos])
            heat += (end - time) * _covered_cells(boxes)
            for found in logos:
                if (name := thumbnail_name(time, found)) in self._thumbnails:
                    appearance.offer_thumbnail(name, found.score)
        self.seconds += end - time
        self.end, self.width, self.height = end, frame.width, frame.height

    def _end_all_but(self, brands: Collection[str]) -> None:
        for brand in [brand for brand in self._open if brand not in brands]:
            appearance, heat = self._open.pop(brand)
            if appearance.seconds >= self._min_seconds - ROUNDING:
                self.appearances.append(appearance)
                self._heat[brand] += heat
