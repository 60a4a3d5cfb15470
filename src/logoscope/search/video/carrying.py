"""Choosing the frames of a stretch to search, and carrying their hits to the others."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.boxes import area, as_boxes, clip, iou
from logoscope.core.detections import DEFAULT_MIN_SCORE, MENTION, Detection
from logoscope.search.video.focus import Focus, merged
from logoscope.search.video.novelty import Novelty
from logoscope.search.video.scene import Scene

# These don't follow `min_score`, so that a report at another threshold equals a search at it.
_HIT = DEFAULT_MIN_SCORE
_DOUBTFUL = 0.25  # Between two such sightings, better ones may make a hit of the track.
_SURE = 0.9  # One such sighting needs no second.
_SAME_PLACE = 0.3  # IoU
_STANDING = 0.8  # IoU with where it was
_AROUND = 12  # pixels of a preview that are searched around a place in doubt
_MOST_IN_DOUBT = 0.6  # of a frame, from which all of it is searched


Search: TypeAlias = Callable[[int, Focus | None], Sequence[Detection]]


def _reaches(found: Detection, score: float) -> bool:
    return found.basis != MENTION and found.score >= score


class _Lead:
    """A box of one searched frame, and where its content is in the frames up to the next searched one."""

    def __init__(self, found: Detection, source: int, box: Floats, path: dict[int, Floats]) -> None:
        self.found, self.source, self.box, self.path = found, source, box, {source: box} | path

    def is_at(self, at: int, brand: str, box: Floats) -> bool:
        if self.found.brand != brand or at not in self.path:
            return False
        return bool(iou(self.path[at][None], box[None])[0, 0] > _SAME_PLACE)


class Carrier:
    """For one stretch of a shot. `search` gives a frame's boxes, in a picture of `size`, and remembers them.

    The stretch's first and last frames are searched. Wherever two searched frames leave a doubt about those between
    them, one of these is searched where the doubt lies, and the same is asked of both halves.
    """

    def __init__(self, scene: Scene, size: tuple[int, int], search: Search) -> None:
        self._scene, self._size, self._search = scene, size, search
        self._scale = np.tile(np.divide(scene.size, size), 2)
        self._novelty = Novelty(scene)
        self._searched: set[int] = set()
        self._followed: dict[tuple[int, bool], list[_Lead]] = {}

    def carried(self, first: int, last: int) -> dict[int, list[Detection]]:
        """The boxes of each frame between the two that needed no search."""
        if last - first < 2:
            return {}
        self._searched |= {first, last}
        others = {
            at: [box for found, box in self._found(at) if _reaches(found, _DOUBTFUL)]
            for at in sorted(self._searched - {first, last})
        }
        leads = self._leads(first, last) + self._leads(last, first)
        at = self._novelty.frame_to_search(first, last, others)
        if at is None and (at := self._unsettled(leads, first, last)) is None:
            return {at: self._boxes(leads, at, first, last) for at in range(first + 1, last)}
        self._search(at, self._focus(leads, at, first, last))
        return self.carried(first, at) | self.carried(at, last)

    def _found(self, at: int) -> list[tuple[Detection, Floats]]:
        return [(found, np.multiply(found.box, self._scale)) for found in self._search(at, None)]

    def _focus(self, leads: list[_Lead], at: int, first: int, last: int) -> Focus | None:
        """What is new in a frame, and the searched frames' boxes but for hits of both. None stands for all of it."""
        hits = [lead for lead in leads if _reaches(lead.found, _HIT) and at in lead.path]
        settled = [
            lead
            for lead in hits
            if any(one.source != lead.source and one.is_at(at, lead.found.brand, lead.path[at]) for one in hits)
        ]
        places = self._novelty.new_things(at, first, last)
        for lead in leads:
            if lead not in settled:
                places += (
                    [lead.path[at]] if at in lead.path else [lead.box, self._scene.expected(lead.box, lead.source, at)]
                )
        parts = merged(clip(as_boxes(places) + _AROUND * np.array([-1, -1, 1, 1]), *self._scene.size))
        parts = parts[(parts[:, 2:] - parts[:, :2]).min(axis=1) >= _AROUND]
        if not 0 < area(parts).sum() <= _MOST_IN_DOUBT * np.prod(self._scene.size):
            return None
        return Focus(as_boxes(parts / self._scale), self._boxes(settled, at, first, last))

    def _leads(self, source: int, goal: int) -> list[_Lead]:
        """A gap only ever narrows, so the paths from its first use serve again."""
        key, step = (source, goal > source), 1 if goal > source else -1
        if key not in self._followed:
            targets = range(source + step, goal + step, step)
            self._followed[key] = [
                _Lead(found, source, box, self._scene.follow(box, source, targets))
                for found, box in self._found(source)
            ]
        return self._followed[key]

    def _unsettled(self, leads: list[_Lead], first: int, last: int) -> int | None:
        for lead in sorted(leads, key=lambda lead: -lead.found.score):
            if _reaches(lead.found, _DOUBTFUL):
                kin = [one for one in leads if one.found.brand == lead.found.brand and _reaches(one.found, _HIT)]
                if (at := self._doubt(lead, kin, first + last - lead.source)) is not None:
                    return at
        return None

    def _doubt(self, lead: _Lead, hits: list[_Lead], goal: int) -> int | None:
        """The frame that would best tell what became of a box on the way to `goal`. `hits` are those of its brand."""
        step = 1 if goal > lead.source else -1
        between, middle = range(lead.source + step, goal, step), (lead.source + goal) // 2
        if lead.found.score < _HIT:
            return None if hits else middle
        at_goal = any(one.source == goal for one in hits)
        for at in between:
            is_hidden_once = at_goal and at - step in lead.path and at + step in lead.path  # The tracker bridges that.
            if at not in lead.path and not is_hidden_once and not self._is_accounted_for(lead, hits, at, goal):
                return at
        if at_goal or any(one.source != goal and one.found.score > lead.found.score for one in hits):
            return None
        if goal in lead.path:  # It is there, and was not found.
            return middle
        return None if lead.found.score >= _SURE else between[-1]

    def _is_accounted_for(self, lead: _Lead, hits: list[_Lead], at: int, goal: int) -> bool:
        """Whether a frame to which a hit can't be followed needs no search for it."""
        nearest = max(
            (seen for seen in lead.path if (seen < at) == (at < goal)), key=lambda seen: abs(seen - lead.source)
        )
        place = self._scene.expected(lead.path[nearest], nearest, at)
        if any(one.is_at(at, lead.found.brand, place) for one in hits):
            return True
        if not self._scene.holds(place):
            return any(at in one.path for one in hits) or not self._scene.shows_half(place)
        # One that stood still has gone if its place looks as in `goal`, and the brand has turned up nowhere else.
        has_moved = any(one.source == goal and lead.source not in one.path for one in hits)
        if has_moved or goal in lead.path or not self._novelty.is_unchanged(place, at, goal):
            return False
        if nearest != lead.source:
            return self._stands(lead, nearest, lead.path[nearest])
        behind = lead.source + (-1 if at < goal else 1)
        path = (
            self._scene.follow(lead.box, lead.source, range(behind, behind + 1)) if behind in self._scene.frames else {}
        )
        return any(self._stands(lead, *step) for step in path.items())

    def _stands(self, lead: _Lead, at: int, box: Floats) -> bool:
        """In the scene, or on the screen."""
        places = np.array([self._scene.expected(lead.box, lead.source, at), lead.box])
        return bool(iou(box[None], places).max() > _STANDING)

    def _boxes(self, leads: list[_Lead], at: int, first: int, last: int) -> list[Detection]:
        """The nearer frame decides about what it shows. The other adds what the nearer does not show."""
        nearer = first if at - first <= last - at else last
        here = sorted((lead for lead in leads if at in lead.path), key=lambda lead: lead.source != nearer)
        kept: list[_Lead] = []
        for lead in here:
            if any(one.is_at(at, lead.found.brand, lead.path[at]) for one in kept):
                continue
            if lead.source == nearer or nearer not in lead.path:
                kept.append(lead)
        boxes = clip(as_boxes([lead.path[at] / self._scale for lead in kept]), *self._size).astype(float).round(1)
        moved = (replace(lead.found, box=tuple(box)) for lead, box in zip(kept, boxes.tolist(), strict=True))
        return sorted(moved, key=lambda found: -found.score)
