"""A video's sampled frames, in stretches of one shot that threads can search apart."""

import threading
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from logoscope.core.arrays import Floats, Pixels
from logoscope.media.video import Frame
from logoscope.search.video.examined import Examined
from logoscope.search.video.scene import PREVIEW_SIDE, Preview
from logoscope.search.video.shots import camera_shift, glance
from logoscope.search.video.tracking import LONE_SECONDS

MOST_SAMPLES = 8  # from one full search to the next
_MOST_SECONDS = 4.0


class Sample:
    """A sampled frame. One that ends a stretch also begins the next, so it keeps its search for both."""

    def __init__(self, frame: Frame) -> None:
        small = frame.photo(PREVIEW_SIDE)
        self.frame, self.size, self.preview = frame, (small.width, small.height), Preview.of(small.pixels)
        self.glance: Pixels | None = None if frame.stands_alone else glance(small.pixels)
        self.shift: Floats | None = None  # as `camera_shift` gives it; None where a shot starts
        self.searched: Examined | None = None
        self.lock = threading.Lock()


def with_shifts(samples: Iterable[Sample]) -> Iterator[Sample]:
    before, ended = None, None
    for sample in samples:
        if before is not None and sample.glance is not None and ended == (sample.frame.time, sample.size):
            sample.shift = camera_shift(before, sample.glance)
        yield sample
        before, ended = sample.glance, (sample.frame.end, sample.size)


class Stretch(NamedTuple):
    """The last of `samples` is due a full search. So is `before`, the end of the stretch before in the same shot."""

    before: Sample | None
    samples: list[Sample]


def stretches(samples: Iterable[Sample], every_sample: bool) -> Iterator[Stretch]:
    """Only the video decides where they end, so results don't depend on the number of threads."""
    before: Sample | None = None
    waiting: list[Sample] = []
    for sample in samples:
        frame = sample.frame
        if before is None or sample.shift is None or every_sample:
            if waiting:
                yield Stretch(before, waiting)
            yield Stretch(None, [sample])
            before, waiting = sample, []
            continue
        waiting.append(sample)
        is_late = frame.end - before.frame.end > _MOST_SECONDS - (frame.end - frame.time) / 2
        if is_late or len(waiting) == MOST_SAMPLES or frame.end - frame.time > LONE_SECONDS:
            yield Stretch(before, waiting)
            before, waiting = sample, []
    if waiting:
        yield Stretch(before, waiting)
