"""What each sampled frame showed, by a search of its own or carried over from its neighbours."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import chain

from logoscope.core.detections import Detection, Result, Seen
from logoscope.core.parallel import threaded_map
from logoscope.media.photos import Photo
from logoscope.media.video import Frame
from logoscope.search.photos import CANDIDATE_FLOOR
from logoscope.search.spotter import Spotter, seen_in
from logoscope.search.video.carrying import Carrier
from logoscope.search.video.examined import Examined
from logoscope.search.video.focus import Focus
from logoscope.search.video.scene import Scene
from logoscope.search.video.stretches import MOST_SAMPLES, Sample, Stretch, stretches, with_shifts

_HELD_BYTES = 2**30  # of decoded frames that wait for a thread


def _brands(found: Iterable[Detection]) -> set[str]:
    return {box.brand for box in found if box.score >= CANDIDATE_FLOOR}


@dataclass(frozen=True)
class Examiner:
    """For one video, whose results' source is `name`."""

    spotter: Spotter
    name: str
    min_score: float
    with_close_ups: bool

    def examine(self, frames: Iterator[Frame], every_sample: bool, threads: int) -> Generator[Examined, None, None]:
        if (first := next(frames, None)) is None:
            return
        stretch_bytes = sum(plane.buffer_size for plane in first.picture.planes) * (1 if every_sample else MOST_SAMPLES)
        ahead = max(min(3 * threads if every_sample else threads + 2, _HELD_BYTES // stretch_bytes), 2)
        with (
            closing(threaded_map(Sample, chain([first], frames), threads, threads)) as samples,
            closing(threaded_map(self._stretch, stretches(with_shifts(samples), every_sample), threads, ahead)) as done,
        ):
            yield from chain.from_iterable(done)

    def _stretch(self, stretch: Stretch) -> list[Examined]:
        before, samples = stretch
        last = self._searched(samples[-1])  # First, since another thread may still be at `before`.
        if before is None or len(samples) == 1:
            return [last]
        carried = self._carried([before, *samples])
        frames = [self._searched(before)]
        for at, sample in enumerate(samples, 1):
            if at not in carried:
                frames.append(self._searched(sample))
                continue
            is_start = bool(_brands(carried[at]) - _brands(frames[-1].likely))
            photo = sample.frame.photo() if is_start and self.with_close_ups else None
            frames.append(replace(self._examined(sample, carried[at], photo, True), seen=last.seen and Seen(None)))
        return frames[1:]

    def _carried(self, samples: Sequence[Sample]) -> dict[int, list[Detection]]:
        def search(at: int, focus: Focus | None) -> list[Detection]:
            frame = self._searched(samples[at], focus)
            return [*frame.likely, *(box for box in frame.unlikely if box.score >= self.min_score), *frame.mentions]

        scene = Scene([one.preview for one in samples], [one.shift for one in samples[1:] if one.shift is not None])
        return Carrier(scene, samples[0].size, search).carried(0, len(samples) - 1)

    def _searched(self, sample: Sample, focus: Focus | None = None) -> Examined:
        with sample.lock:
            if sample.searched is None:
                photo = sample.frame.photo()
                spotted = self.spotter.spot(replace(photo, focus=focus.parts) if focus else photo)
                found = focus.completed(spotted) if focus else spotted
                sample.searched = replace(
                    self._examined(sample, found, photo, focus is not None), seen=seen_in(spotted)
                )
            return sample.searched

    def _examined(self, sample: Sample, found: list[Detection], photo: Photo | None, carried: bool) -> Examined:
        frame = sample.frame
        blank = Result(self.name, *sample.size, time=frame.time, page=frame.page, carried=carried)
        examined = Examined.of(blank, frame.end, found, self.min_score, photo if self.with_close_ups else None)
        return (
            examined if sample.shift is None else replace(examined, shift=tuple((sample.shift * sample.size).tolist()))
        )
