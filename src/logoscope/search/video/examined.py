"""One sampled frame's boxes, before they are tracked."""

from dataclasses import dataclass

from logoscope.core.detections import Detection, Result, Seen
from logoscope.media.photos import Photo
from logoscope.search.photos import CANDIDATE_FLOOR, part_mentions
from logoscope.search.spotter import seen_in
from logoscope.search.video.thumbnails import close_up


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
