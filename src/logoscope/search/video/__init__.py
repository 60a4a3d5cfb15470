"""Searching one video."""

from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from logoscope.core.arrays import Pixels
from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE, Detection, Result
from logoscope.core.errors import UnreadableFileError
from logoscope.core.parallel import core_count, threaded_map
from logoscope.core.written import Written
from logoscope.media.video import Frame, read_frames
from logoscope.media.video.annotation import annotating
from logoscope.search.folder.pictures import annotated_name
from logoscope.search.photos import CANDIDATE_FLOOR, part_mentions, split
from logoscope.search.spotter import Spotter
from logoscope.search.video.shots import camera_shift, glance
from logoscope.search.video.thumbnails import ThumbnailKeeper, close_up
from logoscope.search.video.tracking import SampledFrame, follow


@dataclass(frozen=True)
class _Examined:
    """What is kept of a frame while the tracker waits for the frames after it."""

    time: float
    end: float
    width: int
    height: int
    likely: tuple[Detection, ...]
    unlikely: tuple[Detection, ...]  # not worth tracking
    mentions: tuple[Detection, ...]
    glance: Pixels | None  # None where it need not continue the frame before
    close_ups: dict[tuple[float, ...], bytes]  # by box
    page: int | None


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
    waiting: deque[_Examined] = deque()
    frames = _readable_frames(path, fps, faults)
    examined = threaded_map(partial(_examine, spotter, min_score, folder is not None), frames, threads or core_count())
    end = None
    with ExitStack() as stack:
        draw = None
        if annotate and folder is not None:
            draw = stack.enter_context(annotating(path, folder.claim(annotated_name(name))))
        for tracked in follow(_sampled(examined, waiting)):
            frame = waiting.popleft()
            detections, candidates = split(sorted(tracked + frame.unlikely, key=lambda box: -box.score), min_score)
            time, end = round(frame.time, 4), round(frame.end, 4)
            result = Result(
                name,
                frame.width,
                frame.height,
                detections,
                candidates,
                time,
                round(end - time, 4),
                mentions=frame.mentions,
                page=frame.page,
            )
            if thumbnails:
                thumbnails.offer(time, tracked, frame.close_ups)
            if draw:
                draw(result)
            yield result
    for fault in faults:
        yield Result(name, time=end, error=fault)


def _readable_frames(path: Path, fps: float, faults: list[str]) -> Iterator[Frame]:
    """Ends quietly at a fault, so that the frames still in work are not lost."""
    try:
        yield from read_frames(path, fps)
    except UnreadableFileError as error:
        faults.append(error.cause)


def _examine(spotter: Spotter, min_score: float, with_close_ups: bool, frame: Frame) -> _Examined:
    photo = frame.photo()
    found, mentions = part_mentions(spotter.spot(photo), min_score)
    likely = tuple(box for box in found if box.score >= CANDIDATE_FLOOR)
    unlikely = tuple(box for box in found if box.score < CANDIDATE_FLOOR)
    close_ups = {tuple(box.box): close_up(photo, box) for box in likely if with_close_ups}
    return _Examined(
        frame.time,
        frame.end,
        photo.width,
        photo.height,
        likely,
        unlikely,
        mentions,
        None if frame.stands_alone else glance(photo.pixels),
        close_ups,
        frame.page,
    )


def _sampled(examined: Iterator[_Examined], waiting: deque[_Examined]) -> Iterator[SampledFrame]:
    """The tracker's input. Each frame is also put in `waiting`, to be taken out when the tracker is done with it."""
    before = None
    for frame in examined:
        shift = None
        if before is not None and (before.end, before.width, before.height) == (frame.time, frame.width, frame.height):
            shift = None if before.glance is None or frame.glance is None else camera_shift(before.glance, frame.glance)
        waiting.append(frame)
        yield SampledFrame(
            frame.time, frame.end, frame.likely, None if shift is None else shift * (frame.width, frame.height)
        )
        before = frame
