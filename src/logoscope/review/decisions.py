"""Accepting, rejecting and renaming hits. The decisions lie beside the run's detections, which never change."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from logoscope.core.brands import brand_name
from logoscope.core.detections import Detection, Result, Review
from logoscope.core.stored import VersionedFile
from logoscope.review.subjects import same_hit, search_name
from logoscope.search.folder import DECISIONS, Run

Verdict: TypeAlias = Literal["accepted", "rejected"]


def subject(content: str, time: float | None, found: Detection) -> str:
    """Names what a decision is about: one box in a photo, or a whole track in a video."""
    place = (time, [round(float(edge), 1) for edge in found.box]) if found.track is None else found.track
    return ascii((content, found.brand, place))


def subject_of(result: Result, found: Detection) -> str:
    """A file is known by its content. Only where no digest was stored does its name stand in."""
    return subject(result.sha256 or result.source, result.time, found)


@dataclass(frozen=True)
class Decision:
    source: str  # the file's name at the time
    time: float | None  # of the frame that the reviewer saw
    found: Detection  # as the search gave it
    verdict: Verdict
    brand: str  # differs from `found.brand` where the hit was renamed
    sha256: str | None = None  # of the file
    search: str | None = None  # that numbered the tracks

    @property
    def subject(self) -> str:
        return subject(self.sha256 or self.source, self.time, self.found)

    def judge(self, found: Detection) -> Detection | None:
        """The hit as it counts: not at all if rejected, and if accepted with a score of 1, so at any threshold."""
        review = Review("accepted" if self.brand == found.brand else "renamed", found.score)
        return replace(found, brand=self.brand, score=1.0, review=review) if self.verdict == "accepted" else None


class _File(VersionedFile):
    version: int = 2
    search: str | None = None  # In version 1, that of all decisions.
    decisions: list[Decision]


def _carried_to(decision: Decision, result: Result) -> Decision | None:
    """The decision as it holds in a result of another search: for the same brand at the same place and time."""
    found = same_hit(decision.time, decision.found, result)
    return replace(decision, time=result.time, found=found, sha256=result.sha256) if found else None


class Decisions:
    """The decisions on one run. Each change is on disk when the call returns.

    A decision belongs to a file's content, a place and a time. It follows a file that is renamed, and doesn't hold for
    other content under the same name.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self._path = run.folder / DECISIONS
        self._search = search_name(run)
        self._carried: dict[Decision, Decision | None] = {}  # from other searches, or without a digest
        self.by_subject = self._standing(self._read())

    def __len__(self) -> int:
        return len(self.by_subject)

    def __iter__(self) -> Iterator[Decision]:
        return iter(self.by_subject.values())

    def on(self, result: Result, found: Detection) -> Decision | None:
        return self.by_subject.get(subject_of(result, found))

    def accept(self, result: Result, found: Detection, brand: str | None = None) -> None:
        """With `brand`, the hit is a logo, but of that brand."""
        name = found.brand if brand is None else brand_name(brand)
        self._change(result, found, "accepted", name)

    def reject(self, result: Result, found: Detection) -> None:
        self._change(result, found, "rejected", found.brand)

    def withdraw(self, result: Result, found: Detection) -> None:
        self._change(result, found, None)

    def apply(self, result: Result) -> Result:
        """Its rejected hits move to `rejected`. The accepted ones score 1, so they count at any threshold."""
        if not self.by_subject:
            return result
        accepted = tuple(
            judged
            for found in result.at_least(0)
            if (decision := self.on(result, found)) and (judged := decision.judge(found))
        )
        detections, candidates = (
            tuple(found for found in group if not self.on(result, found))
            for group in (result.detections, result.candidates)
        )
        rejected = tuple(
            replace(found, review=Review("rejected", found.score))
            for found in result.at_least(0)
            if (decision := self.on(result, found)) and decision.verdict == "rejected"
        )
        return replace(result, detections=accepted + detections, candidates=candidates, rejected=rejected)

    def results(self) -> Iterator[Result]:
        """The run's results with the decisions applied, as `write_report` takes them."""
        return map(self.apply, self.run.results())

    def _read(self) -> list[Decision]:
        if not self._path.exists():
            return []
        stored = _File.load(self._path)
        decisions = [replace(one, search=one.search or stored.search) for one in stored.decisions]
        self._carry(decisions)
        return decisions

    def _carry(self, decisions: list[Decision]) -> None:
        """Finds the hits of those that were made on another search, or on a photo without its digest.

        One whose hit this search doesn't have stays in the file, and waits.
        """
        about = defaultdict(list)
        for one in decisions:
            is_own = one.search == self._search
            if one not in self._carried and not (is_own and (one.sha256 or one.time is not None)):
                about[one.sha256 or one.source].append(one)
                self._carried[one] = one if is_own else None
        for line in self.run.lines() if about else ():
            for name in (line.record["source"], str(line.record.get("sha256"))):
                if name in about:
                    result = line.result()
                    self._carried |= {one: now for one in about[name] if (now := _carried_to(one, result))}

    def _standing(self, decisions: list[Decision]) -> dict[str, Decision]:
        return {now.subject: now for one in decisions if (now := self._carried.get(one, one))}

    def _change(self, result: Result, found: Detection, verdict: Verdict | None, brand: str = "") -> None:
        key = subject_of(result, found)
        with self.run.decisions_lock():  # Someone else may be reviewing the same run.
            decisions = [one for one in self._read() if key not in self._standing([one])]
            if verdict:
                decisions.append(
                    Decision(result.source, result.time, found, verdict, brand, result.sha256, self._search)
                )
            _File(decisions=decisions).save(self._path)
            self._carry(decisions)
            self.by_subject = self._standing(decisions)
