"""Searching one video."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Detection, Result, Seen
from logoscope.core.errors import UnreadableFileError
from logoscope.core.parallel import core_count, threaded_map
from logoscope.core.written import Written
from logoscope.media.photos import Photo
from logoscope.media.video import Frame, read_frames
from logoscope.media.video.annotation import annotating
from logoscope.search.folder.pictures import annotated_name
from logoscope.search.photos import CANDIDATE_FLOOR, part_mentions, split
from logoscope.search.spotter import Spotter, seen_in
from logoscope.search.video.shots import camera_shift, glance
from logoscope.search.video.thumbnails import ThumbnailKeeper, close_up
from logoscope.search.video.tracking import SampledFrame, follow


@dataclass(frozen=True)
class Examined:
    """What is kept of a frame while the tracker waits for the frames after it."""

    blank: Result  # with its exact time, and no hits yet
    end: float
    likely: tuple[Detection, ...]
    unlikely: tuple[Detection, ...]  # not worth tracking
    mentions: tuple[Detection, ...]
    close_ups: dict[tuple[float, ...], bytes]  # by box
    shift: tuple[float, float] | None = None  # as in `Seen`
    seen: Seen | None = None

    @classmethod
    def of(
        cls, blank: Result, end: float, spotted: list[Detection], min_score: float, photo: Photo | None
    ) -> "Examined":
        """Close-ups are cut from `photo`."""
        found, mentions = part_mentions(spotted, min_score)
        likely = tuple(box for box in found if box.score >= CANDIDATE_FLOOR)
        unlikely = tuple(box for box in found if box.score < CANDIDATE_FLOOR)
        close_ups = {tuple(box.box): close_up(photo, box) for box in likely if photo}
        return cls(blank, end, likely, unlikely, mentions, close_ups, seen=seen_in(spotted))


def search_video(
    spotter: Spotter,
    path: Path,
    name: str,
    min_score: float = DEFAULT_MIN_SCORE,
    fps: float = DEFAULT_FPS,
    folder: Written | None = None,
    annotate: bool = False,
    threads: int | None = None,
) -> Iterator[Result]:
    """A result for each sampled frame, in order; a damaged file ends with a result that has an `error`.

    The run's `folder` gets thumbnails for the report and, with `annotate`, a copy of the video with its boxes drawn.
    """
    if annotate and folder is None:
        raise ValueError("an annotated video needs a folder to go in")
    thumbnails = ThumbnailKeeper(folder, name, min_score) if folder is not None else None
    faults: list[str] = []
    frames = _readable_frames(path, fps, faults)
    examine = partial(_examine, spotter, name, min_score, folder is not None)
    examined = _with_shifts(threaded_map(examine, frames, threads or core_count()))
    end = None
    with ExitStack() as stack:
        draw = None
        if annotate and folder is not None:
            draw = stack.enter_context(annotating(path, folder.claim(annotated_name(name))))
        for result in tracked_results(examined, min_score, thumbnails):
            end = end_of(result)
            if draw:
                draw(result)
            yield result
    for fault in faults:
        yield Result(name, time=end, error=fault)


def end_of(frame: Result) -> float:
    return round((frame.time or 0) + (frame.duration or 0), 4)


def tracked_results(
    examined: Iterable[Examined], min_score: float, thumbnails: ThumbnailKeeper | None, first_track: int = 1
) -> Iterator[Result]:
    """For one video's frames."""
    waiting: deque[Examined] = deque()

    def sampled() -> Iterator[SampledFrame]:
        for frame in examined:
            waiting.append(frame)
            shift = None if frame.shift is None else np.array(frame.shift)
            yield SampledFrame(frame.blank.time or 0, frame.end, frame.likely, shift)

    for tracked in follow(sampled(), first_track):
        frame = waiting.popleft()
        detections, candidates = split(sorted(tracked + frame.unlikely, key=lambda box: -box.score), min_score)
        time, end = round(frame.blank.time or 0, 4), round(frame.end, 4)
        if thumbnails:
            thumbnails.offer(time, tracked, frame.close_ups)
        yield replace(
            frame.blank,
            detections=detections,
            candidates=candidates,
            time=time,
            duration=round(end - time, 4),
            mentions=frame.mentions,
            seen=frame.seen and frame.seen._replace(shift=frame.shift),
        )


def _readable_frames(path: Path, fps: float, faults: list[str]) -> Iterator[Frame]:
    """Ends quietly at a fault, so that the frames still in work are not lost."""
    try:
        yield from read_frames(path, fps)
    except UnreadableFileError as error:
        faults.append(error.cause)


def _examine(
    spotter: Spotter, name: str, min_score: float, with_close_ups: bool, frame: Frame
) -> tuple[Examined, Pixels | None]:
    """Also a glance at the frame, unless it need not continue the one before."""
    photo = frame.photo()
    blank = Result(name, photo.width, photo.height, time=frame.time, page=frame.page)
    examined = Examined.of(blank, frame.end, spotter.spot(photo), min_score, photo if with_close_ups else None)
    return examined, None if frame.stands_alone else glance(photo.pixels)


def _with_shifts(glanced: Iterable[tuple[Examined, Pixels | None]]) -> Iterator[Examined]:
    before, ended = None, None
    for frame, now in glanced:
        size, shift = (frame.blank.width, frame.blank.height), None
        if before is not None and now is not None and ended == (frame.blank.time, size):
            shift = camera_shift(before, now)
        yield frame if shift is None else replace(frame, shift=tuple((shift * size).tolist()))
        before, ended = now, (frame.end, size)
