"""Telling what is laid over the picture, such as a scoreboard, a channel's mark or a watermark, from what is in it."""

from collections.abc import Sequence

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import area, iou
from logoscope.core.detections import Result
from logoscope.index.discover.clustering import members_of

_SAME_PLACE = 0.6  # IoU
_MOST_PLACES = 40  # that are tested for one group in one video
_MARGINS = 0.25, 0.15  # An overlay's centre is within this share of a frame, or of a photo, from an edge.
_CORNER = 0.25, 0.1, 0.8  # of the width from a side; and of the height, above or below which a corner lies
_LEAST_PHOTOS, _WATERMARKED, _SMALL = 5, 0.6, 0.04


class Screen:
    """Where the pile's pictures lie in their videos, and how the camera moved. Pictures are known by their number."""

    def __init__(self, results: Sequence[Result], shifts: Sequence[tuple[float, float] | None]) -> None:
        self._sizes = np.array([(max(one.width, 1), max(one.height, 1)) * 2 for one in results], np.float32)
        starts = [at == 0 or results[at - 1].source != one.source for at, one in enumerate(results)]
        self._videos = np.where([one.time is None or one.page is not None for one in results], 0, np.cumsum(starts))
        self.in_video = self._videos > 0
        self._lengths = np.bincount(self._videos)
        self._shots = np.cumsum([shift is None for shift in shifts])
        self._camera = np.cumsum([shift or (0, 0) for shift in shifts], axis=0) / self._sizes[:, :2]

    def overlaid(self, pictures: Indices, boxes: Boxes) -> Indices:
        """For each sighting of one group, whether it is an overlay."""
        boxes, found = boxes / self._sizes[pictures], np.zeros(len(pictures), bool)
        centres = (boxes[:, :2] + boxes[:, 2:]) / 2
        outer = np.abs(centres - 0.5).max(axis=1) > 0.5 - np.where(self.in_video[pictures], *_MARGINS)
        for own in members_of(self._videos[pictures]):
            left, is_video = own[outer[own]], self.in_video[pictures[own[0]]]
            for _ in range(_MOST_PLACES):
                if len(left) < 2:
                    break
                box = self._most_held(boxes[left])
                there = iou(boxes[left], box[None])[:, 0] > _SAME_PLACE
                rows, left = left[there], left[~there]
                found[rows] = (
                    self._is_pinned(pictures[rows], box) if is_video else _is_watermark(len(rows), len(own), box)
                )
        return found

    @staticmethod
    def _most_held(boxes: Boxes) -> Boxes:
        sample = boxes[:: len(boxes) // 200 + 1]
        return sample[iou(sample, sample).sum(axis=1).argmax()]

    def _is_pinned(self, frames: Indices, box: Boxes) -> bool:
        """It stays through a cut, or while the scene moves past it. With a still camera, only a corner tells."""
        follows = np.diff(frames) == 1
        if (follows & (np.diff(self._shots[frames]) > 0)).any():
            return True
        for own in members_of(self._shots[frames]):
            if len(own) > 2 and (np.ptp(self._camera[frames[own]], axis=0) > box[2:] - box[:2]).any():
                return True
        return _in_corner((box[:2] + box[2:]) / 2) and len(frames) > 0.3 * self._lengths[self._videos[frames[0]]]


def _in_corner(centre: Floats) -> bool:
    side, top, bottom = _CORNER
    return bool(not side < centre[0] < 1 - side and not top < centre[1] < bottom)


def _is_watermark(there: int, sightings: int, box: Boxes) -> bool:
    return there >= max(_LEAST_PHOTOS, _WATERMARKED * sightings) and bool(area(box[None])[0] < _SMALL)
