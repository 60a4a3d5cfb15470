"""A detection with the picture that it is in."""

from dataclasses import dataclass

from logoscope.core.detections import Detection, Result


def is_frame(result: Result) -> bool:
    """Whether it stands for airtime. A page of a document has a `time` too, and counts as a photo."""
    return result.time is not None and result.page is None


def decision_of(found: Detection) -> str | None:
    return found.review.decision if found.review else None


@dataclass(frozen=True, slots=True)
class Hit:
    picture: Result  # without its detections
    found: Detection

    @classmethod
    def of(cls, result: Result, found: Detection) -> "Hit":
        size = result.width, result.height
        return cls(Result(result.source, *size, time=result.time, sha256=result.sha256, page=result.page), found)
