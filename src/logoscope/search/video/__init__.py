"""Searching one video."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Result
from logoscope.core.errors import UnreadableFileError
from logoscope.core.parallel import core_count
from logoscope.core.written import Written
from logoscope.media.video import Frame, read_frames
from logoscope.media.video.annotation import annotating
from logoscope.search.folder.pictures import annotated_name
from logoscope.search.photos import split
from logoscope.search.spotter import Spotter
from logoscope.search.video.examined import Examined
from logoscope.search.video.examiner import Examiner
from logoscope.search.video.thumbnails import ThumbnailKeeper
from logoscope.search.video.tracking import SampledFrame, follow


def search_video(
    spotter: Spotter,
    path: Path,
    name: str,
    min_score: float = DEFAULT_MIN_SCORE,
    fps: float = DEFAULT_FPS,
    folder: Written | None = None,
    annotate: bool = False,
    threads: int | None = None,
    every_sample: bool = False,
) -> Iterator[Result]:
    """A result for each sampled frame, in order; a damaged file ends with a result that has an `error`.

    The run's `folder` gets thumbnails for the report and, with `annotate`, a copy of the video with its boxes drawn.
    Unless `every_sample` is to be searched in full, hits are carried over the frames that show nothing new.
    """
    if annotate and folder is None:
        raise ValueError("an annotated video needs a folder to go in")
    thumbnails = ThumbnailKeeper(folder, name, min_score) if folder is not None else None
    faults: list[str] = []
    frames = _readable_frames(path, fps, faults)
    examiner = Examiner(spotter, name, min_score, folder is not None)
    end = None
    with ExitStack() as stack:
        examined = stack.enter_context(closing(examiner.examine(frames, every_sample, threads or core_count())))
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
