"""Accepting, rejecting and renaming hits. The decisions lie beside the run's detections, which never change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from filelock import FileLock

from logoscope.core.brands import brand_name
from logoscope.core.detections import Detection, Result
from logoscope.core.errors import LogoscopeError
from logoscope.core.stored import VersionedFile
from logoscope.search.folder import Run

DECISIONS = "decisions.json"

Verdict: TypeAlias = Literal["accepted", "rejected"]


def subject(source: str, time: float | None, found: Detection) -> str:
    """Names what a decision is about: one box in a photo, or a whole track in a video."""
    place = (time, [round(float(edge), 1) for edge in found.box]) if found.track is None else found.track
    return ascii((source, found.brand, place))


@dataclass(frozen=True)
class Decision:
    source: str
    time: float | None  # of the frame that the reviewer saw
    found: Detection  # as the search gave it
    verdict: Verdict
    brand: str  # differs from `found.brand` where the hit was renamed


class _File(VersionedFile):
    search: str
    decisions: list[Decision]


class Decisions:
    """The decisions on one run. Each change is on disk when the call returns."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self._path = run.folder / DECISIONS
        self._search = f"{run.manifest.fingerprint} at {run.manifest.fps:g} fps"
        self.by_subject = self._read()

    def __len__(self) -> int:
        return len(self.by_subject)

    def __iter__(self) -> Iterator[Decision]:
        return iter(self.by_subject.values())

    def on(self, result: Result, found: Detection) -> Decision | None:
        return self.by_subject.get(subject(result.source, result.time, found))

    def accept(self, result: Result, found: Detection, brand: str | None = None) -> None:
        """With `brand`, the hit is a logo, but of that brand."""
        name = found.brand if brand is None else brand_name(brand)
        self._change(result, found, Decision(result.source, result.time, found, "accepted", name))

    def reject(self, result: Result, found: Detection) -> None:
        self._change(result, found, Decision(result.source, result.time, found, "rejected", found.brand))

    def withdraw(self, result: Result, found: Detection) -> None:
        self._change(result, found, None)

    def apply(self, result: Result) -> Result:
        """Without its rejected hits. The accepted ones score 1, so they count at any threshold."""
        accepted = tuple(
            replace(found, brand=decision.brand, score=1.0)
            for found in result.at_least(0)
            if (decision := self.on(result, found)) and decision.verdict == "accepted"
        )
        detections, candidates = (
            tuple(found for found in group if not self.on(result, found))
            for group in (result.detections, result.candidates)
        )
        return replace(result, detections=accepted + detections, candidates=candidates)

    def results(self) -> Iterator[Result]:
        """The run's results with the decisions applied, as `write_report` takes them."""
        return map(self.apply, self.run.results())

    def _read(self) -> dict[str, Decision]:
        if not self._path.exists():
            return {}
        stored = _File.load(self._path)
        if stored.search != self._search:  # Track numbers would now stand for other logos.
            raise LogoscopeError(f"{self._path} is about an earlier search in this folder; move it away")
        return {subject(one.source, one.time, one.found): one for one in stored.decisions}

    def _change(self, result: Result, found: Detection, decision: Decision | None) -> None:
        key = subject(result.source, result.time, found)
        with FileLock(self._path.with_name(f".{DECISIONS}.lock")):
            decisions = self._read()  # Someone else may be reviewing the same run.
            decisions.pop(key, None)
            if decision:
                decisions[key] = decision
            _File(search=self._search, decisions=list(decisions.values())).save(self._path)
            self.by_subject = decisions
