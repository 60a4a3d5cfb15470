"""Following logos from frame to frame, and judging each by the frames around it.

A track has one brand, so a board that changes its advert starts a new track at once. A logo that is misnamed in one
frame leaves a gap in its track: the gap is bridged, and the bridge displaces the stray name.
"""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.boxes import as_boxes, iou, suppress
from logoscope.core.detections import DEFAULT_MIN_SCORE, Detection

CONTEXT_SECONDS = 3.0  # a frame is judged by the frames this near, and so is held back this long
MAX_GAP_SECONDS = 1.1  # a logo hidden for a second, give or take a frame, keeps its track

LONE_SECONDS = 1.1  # one frame that stands for longer than this is no flicker
_UNCONFIRMED = 0.1  # stands in for the second sighting that a flicker lacks
_BRIDGE_RANK = 0.8  # on the same spot, a logo that was seen goes before a bridge of about its score
_MAX_GROWTH = 2.0  # of a box's side, between two sightings


@dataclass(frozen=True)
class SampledFrame:
    """What one sampled frame showed."""

    time: float
    end: float
    detections: tuple[Detection, ...]
    shift: Floats | None  # pixels that the scene moved right and down since the frame before; None where a shot starts


@dataclass(frozen=True)
class _Sighting:
    time: float
    end: float
    found: Detection
    camera: Floats  # the sum of the shifts so far, once for each corner of a box


@dataclass
class _Track:
    number: int
    sightings: deque[_Sighting]

    def cost(self, new: _Sighting) -> float:
        """How far a sighting is from where this track expects it, in box sizes; infinite where it can't belong."""
        last = self.sightings[-1]
        if new.found.brand != last.found.brand:
            return math.inf
        old_box, new_box = np.array(last.found.box), np.array(new.found.box)
        old_size, new_size = (np.maximum(box[2:] - box[:2], 1) for box in (old_box, new_box))
        growth = abs(math.log(new_size.prod() / old_size.prod())) / 2
        expected = [old_box, old_box + new.camera - last.camera]  # an overlay; a board in the scene
        if len(self.sightings) > 1:  # something that moves by itself
            earlier = self.sightings[-2]
            expected.append(
                old_box + (old_box - earlier.found.box) * (new.time - last.time) / (last.time - earlier.time)
            )
        offsets = (new_box - expected).reshape(-1, 2, 2).mean(axis=1)
        distance = float(np.hypot(*(offsets / np.maximum(old_size, new_size)).T).min())
        # Between samples, a shirt or a car may cross the screen. Only two sure sightings in a row are linked so far.
        sure = last.end >= new.time and min(last.found.score, new.found.score) >= DEFAULT_MIN_SCORE
        return distance + growth if growth <= math.log(_MAX_GROWTH) and (distance <= 1 or sure) else math.inf

    def at(self, frame: SampledFrame, camera: Floats, whole_shot: bool) -> tuple[Detection, bool] | None:
        """The track's detection in a frame, and whether it was seen there."""
        if not self.sightings[0].time <= frame.time <= self.sightings[-1].time:
            return None
        before = next(seen for seen in reversed(self.sightings) if seen.time <= frame.time)
        after = next(seen for seen in self.sightings if seen.time >= frame.time)
        box = before.found.box if before is after else _bridge(before, after, frame.time, camera)
        scores = [seen.found.score for seen in self.sightings if abs(seen.time - frame.time) <= CONTEXT_SECONDS]
        if len(scores) > 1:
            best = sorted(scores, reverse=True)[: max(2, len(scores) // 4)]
            score = math.prod(one ** (1 / len(best)) for one in best)
        elif whole_shot or frame.end - frame.time > LONE_SECONDS or len(self.sightings) > 1:
            score = before.found.score
        else:
            score = min(before.found.score, math.sqrt(before.found.score * _UNCONFIRMED))
        return Detection(before.found.brand, round(score, 4), box, self.number, before.found.basis), before is after


def _bridge(before: _Sighting, after: _Sighting, time: float, camera: Floats) -> tuple[float, float, float, float]:
    """The box of a hidden logo. It follows the camera if that explains its two ends better than standing still."""
    first, last = np.array(before.found.box), np.array(after.found.box)
    if np.abs(last - after.camera - first + before.camera).sum() < np.abs(last - first).sum():
        first, last = first + camera - before.camera, last + camera - after.camera
    left, top, right, bottom = (first + (last - first) * (time - before.time) / (after.time - before.time)).tolist()
    return left, top, max(left, right), max(top, bottom)


class _Shot:
    """The tracks between two cuts."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self._numbers = numbers
        self._tracks: list[_Track] = []
        self._waiting: deque[tuple[SampledFrame, Floats]] = deque()
        self._camera = np.zeros(4)
        self._frames = 0

    def add(self, frame: SampledFrame) -> None:
        if frame.shift is not None:
            self._camera = self._camera + np.tile(frame.shift, 2)
        self._waiting.append((frame, self._camera))
        self._frames += 1
        fresh = {
            index: _Sighting(frame.time, frame.end, found, self._camera) for index, found in enumerate(frame.detections)
        }
        live = {t.number: t for t in self._tracks if frame.time - t.sightings[-1].end <= MAX_GAP_SECONDS}
        pairs = [(track.cost(new), number, index) for number, track in live.items() for index, new in fresh.items()]
        for cost, number, index in sorted(pairs):
            if cost < math.inf and number in live and index in fresh:
                live.pop(number).sightings.append(fresh.pop(index))
        self._tracks += [_Track(next(self._numbers), deque([new])) for new in fresh.values()]

    def settle(self, until: float) -> Iterator[tuple[Detection, ...]]:
        """Gives up the frames before a time, and forgets what no later frame needs."""
        while self._waiting and self._waiting[0][0].time < until:
            frame, camera = self._waiting.popleft()
            whole_shot = until == math.inf and self._frames == 1
            yield _one_name_a_spot([at for track in self._tracks if (at := track.at(frame, camera, whole_shot))])
            self._tracks = [track for track in self._tracks if frame.end - track.sightings[-1].end <= MAX_GAP_SECONDS]
            for track in self._tracks:
                while len(track.sightings) > 2 and track.sightings[1].time < frame.time - CONTEXT_SECONDS:
                    track.sightings.popleft()


def _one_name_a_spot(tracked: list[tuple[Detection, bool]]) -> tuple[Detection, ...]:
    boxes = as_boxes([found.box for found, _ in tracked])
    seen = np.array([seen for _, seen in tracked], bool)
    ranks = np.array([found.score for found, _ in tracked]) * np.where(seen, 1, _BRIDGE_RANK)
    kept = suppress((iou(boxes, boxes) > 0.5) & ~(seen[:, None] & seen), ranks)
    return tuple(sorted((tracked[index][0] for index in kept), key=lambda found: -found.score))


def follow(frames: Iterable[SampledFrame], first_track: int = 1) -> Iterator[tuple[Detection, ...]]:
    """Each frame's detections, best first, with track numbers and with scores that rest on several frames."""
    numbers = count(first_track)
    shot = _Shot(numbers)
    for frame in frames:
        if frame.shift is None:
            yield from shot.settle(math.inf)
            shot = _Shot(numbers)
        shot.add(frame)
        yield from shot.settle(frame.time - CONTEXT_SECONDS)
    yield from shot.settle(math.inf)
