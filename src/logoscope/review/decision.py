"""One decision, the file that holds a run's decisions, and how a decision finds its hit in another search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from pydantic import Field

from logoscope.core.boxes import as_boxes, containment, iou
from logoscope.core.detections import Detection, Result, Review
from logoscope.core.stored import VersionedFile
from logoscope.review.subjects import SAME_PLACE, same_moment

Verdict: TypeAlias = Literal["accepted", "rejected"]
Box: TypeAlias = tuple[float, float, float, float]

_SAME_LOGO = 0.8  # share of the smaller box from which two boxes of an accepted brand show one logo


def content_of(result: Result) -> str:
    """A file is known by its content. Only where no digest was stored does its name stand in."""
    return result.sha256 or result.source


def subject(content: str, time: float | None, found: Detection) -> str:
    """Names what a decision is about: one box in a photo, or a whole track in a video."""
    place = (time, [round(float(edge), 1) for edge in found.box]) if found.track is None else found.track
    return ascii((content, found.brand, place))


def subject_of(result: Result, found: Detection) -> str:
    return subject(content_of(result), result.time, found)


@dataclass(frozen=True)
class Decision:
    source: str  # the file's name at the time
    time: float | None  # of the frame that the reviewer saw
    found: Detection  # as the search gave it
    verdict: Verdict
    brand: str  # differs from `found.brand` where the hit was renamed
    sha256: str | None = None  # of the file
    search: str | None = None  # that numbered the tracks
    box: Box | None = None  # in place of `found.box`
    missed: bool = False  # The search has no such hit: `found` stands in for one, with a score of 0.

    @property
    def content(self) -> str:
        return self.sha256 or self.source

    @property
    def subject(self) -> str:
        return subject(self.content, self.time, self.found)

    @property
    def place(self) -> Box:
        return self.box or self.found.box

    @property
    def cut(self) -> tuple[str, float | None, Box]:
        """Names the pixels that were judged."""
        return self.content, self.time, self.place

    def box_of(self, found: Detection) -> Box:
        """In a track, an adjusted box holds wherever the logo has not moved."""
        return self.box if self.box and found.box == self.found.box else found.box

    def judge(self, found: Detection) -> Detection | None:
        """The hit as it counts: not at all if rejected, and if accepted with a score of 1, so at any threshold."""
        if self.verdict == "rejected":
            return None
        word = "accepted" if self.brand == found.brand else "renamed"
        review = Review("added", None) if self.missed else Review(word, found.score)
        return replace(found, brand=self.brand, score=1.0, box=self.box_of(found), review=review)

    def hit_among(self, hits: Sequence[Detection]) -> Detection | None:
        """A rejection is of one brand at a place. An acceptance says what is there, whatever a search calls it."""
        judged, boxes = as_boxes([self.found.box, self.place]), as_boxes([found.box for found in hits])
        overlaps, inside = iou(judged, boxes).max(axis=0), containment(judged, boxes)[1]
        names = {self.brand.casefold(), self.found.brand.casefold()}

        def fits(at: int) -> bool:
            is_own, is_there = hits[at].brand.casefold() in names, overlaps[at] >= SAME_PLACE
            if self.verdict == "rejected":
                return is_own and is_there
            return is_there or (hits[at].brand == self.brand and inside[at] >= _SAME_LOGO)

        fitting = filter(fits, range(len(hits)))
        best = max(fitting, key=lambda at: (hits[at].brand.casefold() in names, overlaps[at]), default=None)
        return None if best is None else hits[best]

    def carried_to(self, result: Result) -> "Decision | None":
        """As it holds in a result of another search, if that is of the same time."""
        if result.error is not None or not same_moment(self.time, result):
            return None
        moved = replace(self, time=result.time, sha256=result.sha256)
        withdrawn_drawing = self.missed and self.verdict == "rejected"
        if not withdrawn_drawing and (found := self.hit_among(result.at_least(0))):
            keeps_box = self.verdict == "accepted" and self.time == result.time and self.place != found.box
            return replace(moved, found=found, box=self.place if keeps_box else None, missed=False)
        if self.sha256 or self.missed:  # Without a digest, only the hit shows that this is the same picture.
            return replace(moved, found=Detection(self.found.brand, 0.0, self.place), box=None, missed=True)
        return None


class DecisionsFile(VersionedFile):
    version: int = 2
    search: str | None = None  # In version 1, that of all decisions.
    decisions: list[Decision] = Field(default_factory=list)
    withdrawn: list[Decision] = Field(default_factory=list)  # or moved; a gallery may still hold their crops

    def model_post_init(self, _: object, /) -> None:
        self.decisions = [replace(one, search=one.search or self.search) for one in self.decisions]
