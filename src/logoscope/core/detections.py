"""What a search finds, and its line in `detections.jsonl`."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Protocol, TypeAlias, get_args

from logoscope.core.errors import LogoscopeError

if TYPE_CHECKING:
    from PIL import Image

DEFAULT_MIN_SCORE = 0.5
DEFAULT_FPS = 2.0

# What a hit rests on: the logo's shape, the brand's name as it was read, or both. A mention is the plain word in
# running text, and no logo.
Basis: TypeAlias = Literal["shape", "name", "both", "mention"]
MENTION: Basis = "mention"
_BASES = (None, *get_args(Basis))


class Review(NamedTuple):
    """What a reviewer did with a hit, and the model's own score, which a box that the reviewer drew lacks."""

    decision: str  # in a word, as a report prints it: accepted, renamed, added, rejected
    model_score: float | None


class Seen(NamedTuple):
    """What a spotter saw in a picture besides its hits, which only that spotter understands."""

    description: Any  # None for a carried frame
    shift: tuple[float, float] | None = None  # pixels that the scene moved since the frame before, in the same shot


@dataclass(frozen=True, slots=True)
class Detection:
    """One logo. `box` is x0, y0, x1, y1 in pixels of the picture as a viewer shows it."""

    brand: str
    score: float  # a probability
    box: tuple[float, float, float, float]
    track: int | None = None  # in a video, the same number for the same logo from frame to frame
    basis: Basis | None = None  # None from a trained model
    review: Review | None = field(default=None, compare=False, repr=False)  # once decisions are applied

    def __post_init__(self) -> None:
        left, top, right, bottom = self.box
        if not 0 <= self.score <= 1:
            raise ValueError(f"a score lies between 0 and 1, not at {self.score}")
        if not (math.isfinite(sum(self.box)) and left <= right and top <= bottom):
            raise ValueError(f"{self.box} is not x0, y0, x1, y1")
        if self.basis not in _BASES:
            raise ValueError(f"a basis is one of {', '.join(get_args(Basis))}, not {self.basis!r}")

    @property
    def model_score(self) -> float | None:
        """`score` as the model gave it, before any review."""
        return self.review.model_score if self.review else self.score

    def to_record(self) -> dict[str, Any]:
        record = {"brand": self.brand, "score": self.score, "box": [round(edge, 1) for edge in self.box]}
        return record | {
            key: value for key, value in (("track", self.track), ("basis", self.basis)) if value is not None
        }

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Detection":
        return cls(record["brand"], record["score"], tuple(record["box"]), record.get("track"), record.get("basis"))


class Origin(Protocol):
    """The search that a result came from."""

    @property
    def brands(self) -> Sequence[str]: ...

    def draw(self, result: "Result") -> "Image.Image": ...


class _Traceable:
    """The origin is no field: it is not compared, printed, copied or pickled."""

    __slots__ = ("_origin",)

    def trace_to(self, origin: Origin) -> None:
        object.__setattr__(self, "_origin", origin)

    @property
    def origin(self) -> Origin | None:
        return getattr(self, "_origin", None)


@dataclass(frozen=True, slots=True)
class Result(_Traceable):
    """One photo or sampled frame; or, with `error`, an input that could not be read (any further)."""

    source: str
    width: int = 0
    height: int = 0
    detections: tuple[Detection, ...] = ()  # best first
    candidates: tuple[Detection, ...] = ()  # the best of those that scored under the threshold
    time: float | None = None  # seconds from the start of a video
    duration: float | None = None  # seconds of the video that this frame stands for
    sha256: str | None = None  # of the file
    error: str | None = None
    mentions: tuple[Detection, ...] = ()  # brands' names in running text, which count in no figure
    page: int | None = None  # from 1, in a file of several pages; its `time` is then no airtime
    rejected: tuple[Detection, ...] = field(default=(), compare=False, repr=False)  # once decisions are applied
    unchecked: bool = False  # It is from an index, and was due a check for which its file was not at hand.
    carried: bool = False  # A frame that was not searched in full: boxes were followed from its neighbours'.
    seen: Seen | None = field(default=None, compare=False, repr=False)  # on its way to an index

    def at_least(self, min_score: float) -> tuple[Detection, ...]:
        """The detections under another threshold, as far as the stored candidates reach."""
        return tuple(found for found in self.detections + self.candidates if found.score >= min_score)

    def draw(self) -> "Image.Image":
        """The photo or frame with its hits, as a PIL image of at most 1,600 pixels. A file is read again for it."""
        if self.origin is None or self.error is not None:
            raise LogoscopeError(
                f"{self.source} can't be drawn: {self.error or 'this result is not from a search here'}"
            )
        return self.origin.draw(self)

    def _repr_jpeg_(self) -> bytes | None:
        try:
            self.draw().save(jpeg := io.BytesIO(), "JPEG", quality=85)
        except LogoscopeError:
            return None  # The notebook then prints the result.
        return jpeg.getvalue()

    def to_supervision(self, brands: Sequence[str] | None = None) -> Any:
        """The hits as `supervision.Detections`. supervision is not installed with Logoscope.

        Args:
            brands: the names that `class_id` counts through; by default those that the search looked for.
        """
        import numpy as np
        import supervision

        hits = self.detections
        if brands is None:
            brands = self.origin.brands if self.origin else sorted({found.brand for found in hits})
        if missing := {found.brand for found in hits}.difference(brands):
            raise LogoscopeError(f"{min(missing)} is not among the brands")
        tracks = [found.track for found in hits]
        return supervision.Detections(
            xyxy=np.array([found.box for found in hits], np.float32).reshape(-1, 4),
            confidence=np.array([found.score for found in hits], np.float32),
            class_id=np.array([list(brands).index(found.brand) for found in hits], int),
            tracker_id=None if self.time is None or None in tracks else np.array(tracks, int),
            data={"class_name": np.array([found.brand for found in hits], str)},
        )

    def to_record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"source": self.source, "time": self.time, "duration": self.duration}
        if self.error is None:
            record |= {
                "width": self.width,
                "height": self.height,
                "detections": [found.to_record() for found in self.detections],
                "candidates": [found.to_record() for found in self.candidates] or None,
                "mentions": [found.to_record() for found in self.mentions] or None,
                "unchecked": self.unchecked or None,
                "carried": self.carried or None,
            }
        record |= {"page": self.page, "sha256": self.sha256, "error": self.error}
        return {key: value for key, value in record.items() if value is not None}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Result":
        return cls(
            source=record["source"],
            width=record.get("width", 0),
            height=record.get("height", 0),
            detections=tuple(map(Detection.from_record, record.get("detections", ()))),
            candidates=tuple(map(Detection.from_record, record.get("candidates", ()))),
            time=record.get("time"),
            duration=record.get("duration"),
            sha256=record.get("sha256"),
            error=record.get("error"),
            mentions=tuple(map(Detection.from_record, record.get("mentions", ()))),
            page=record.get("page"),
            unchecked=bool(record.get("unchecked")),
            carried=bool(record.get("carried")),
        )


def checked_result(record: Any) -> Result:
    """From a line that another program may have written. Raises a ValueError whose message is for the user."""
    try:
        result = Result.from_record(record)
        timed = 0 <= (result.time or 0) < math.inf and 0 <= (result.duration or 0) < math.inf
        sized = min(result.width, result.height, result.page or 0) >= 0
    except KeyError as error:
        raise ValueError(f"it has no {error}") from error
    except TypeError as error:
        raise ValueError("it needs numbers for sizes, times, scores and boxes, and a list of detections") from error
    boxes = result.detections + result.candidates + result.mentions
    if not isinstance(result.source, str) or (boxes and not all(isinstance(found.brand, str) for found in boxes)):
        raise ValueError("its source and brands must be text")
    if not (isinstance(result.sha256 or "", str) and isinstance(result.error or "", str)):
        raise ValueError("its SHA-256 and its error must be text")
    if not (timed and sized):
        raise ValueError("its sizes and times must be numbers from 0 up")
    if result.error is None and "detections" not in record:
        raise ValueError("it has no 'detections'")
    return result
