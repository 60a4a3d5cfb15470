"""Writing a copy of a video with its detections drawn in."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Detection, Result
from logoscope.core.errors import UnreadableFileError
from logoscope.media.drawing import draw_detections
from logoscope.media.video import Frame, read_frames
from logoscope.media.video.writing import VideoWriter, writing_video

LONG_SIDE = 1280
ENCODING = {"preset": "veryfast", "crf": "23", "bf": "0"}


@contextmanager
def annotating(source: Path, target: Path) -> Iterator[Callable[[Result], None]]:
    """A function to call with the video's results, in order. `target` appears when the block ends without an error.

    The copy is H.264 without sound. It has every frame; between two sampled ones, boxes glide along their tracks.
    """
    with ExitStack() as stack:
        annotator = _Annotator(source, target, stack)
        yield annotator.add
        annotator.finish()


class _Annotator:
    def __init__(self, source: Path, target: Path, stack: ExitStack) -> None:
        self._target, self._stack = target, stack
        self._frames = _frames_until_fault(source)
        self._frame = next(self._frames, None)
        self._result: Result | None = None
        self._writer: VideoWriter | None = None

    def add(self, result: Result) -> None:
        while self._result and self._frame and round(self._frame.time, 4) < (result.time or 0):
            self._write(self._frame, boxes_between(self._result, result, self._frame.time))
            self._frame = next(self._frames, None)
        self._result = result

    def finish(self) -> None:
        while self._result and self._frame:
            self._write(self._frame, list(self._result.detections))
            self._frame = next(self._frames, None)

    def _write(self, frame: Frame, detections: list[Detection]) -> None:
        photo = frame.photo(LONG_SIDE)
        rows, columns = photo.pixels.shape[:2]
        if self._writer is None:
            self._writer = self._stack.enter_context(writing_video(self._target, columns, rows, options=ENCODING))
        self._writer.write(draw_detections(photo.pixels, detections, columns / photo.width), frame.time, frame.end)


def _frames_until_fault(source: Path) -> Iterator[Frame]:
    with suppress(UnreadableFileError):  # The search meets the same fault, and reports it.
        yield from read_frames(source)


def boxes_between(before: Result, after: Result, time: float) -> list[Detection]:
    start, end = before.time or 0, after.time or 0
    goals: dict[int | None, tuple[float, ...]] = {
        found.track: found.box for found in after.detections if found.track is not None
    }
    share = min(max((time - start) / (end - start), 0), 1)

    def moved(found: Detection) -> Detection:
        goal = goals.get(found.track, found.box)
        box = (1 - share) * as_boxes(found.box)[0] + share * as_boxes(goal)[0]
        return replace(found, box=tuple(box.tolist()))

    return [moved(found) for found in before.detections]
