"""Accepting, rejecting, renaming and drawing hits. The decisions lie beside the detections, which never change."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from logoscope.core.brands import brand_name, known_spelling
from logoscope.core.detections import Detection, Result, Review
from logoscope.core.errors import LogoscopeError
from logoscope.review.decision import Box, Decision, DecisionsFile, Verdict, content_of, subject_of
from logoscope.review.subjects import search_name
from logoscope.search.folder import DECISIONS, Run


def _box_in(result: Result, box: Sequence[float]) -> Box:
    sides = (result.width, result.height) * 2
    left, top, right, bottom = (round(min(max(edge, 0.0), side), 1) for edge, side in zip(box, sides, strict=True))
    if not (right - left >= 1 and bottom - top >= 1):
        raise LogoscopeError(f"the box {list(box)} holds nothing of a picture of {result.width} × {result.height}")
    return left, top, right, bottom


class Decisions:
    """The decisions on one run. Each change is on disk when the call returns.

    A decision belongs to a file's content, a place and a time. It follows a file that is renamed, and doesn't hold for
    other content under the same name.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self._path = run.folder / DECISIONS
        self._search = search_name(run)
        # Those from other searches, or without a digest: by content, and as each holds here.
        self._foreign: defaultdict[str, list[Decision]] = defaultdict(list)
        self._carried: dict[Decision, Decision | None] = {}
        self._stand(self._read())

    def __len__(self) -> int:
        return len(self.by_subject)

    def __iter__(self) -> Iterator[Decision]:
        return iter(self.by_subject.values())

    @property
    def withdrawn(self) -> Sequence[Decision]:
        """Those that were taken back, or whose box has moved."""
        return self._stored.withdrawn

    def on(self, result: Result, found: Detection) -> Decision | None:
        return self.by_subject.get(subject_of(result, found))

    def hits(self, result: Result) -> tuple[Detection, ...]:
        """All that can be decided on: the stored hits, then the logos that this search missed, with a score of 0."""
        return *result.at_least(0), *self._missed.get((content_of(result), result.time), ())

    def as_made(self, decision: Decision) -> Decision:
        """With the time and the box that the reviewer saw, which a later search may have shifted."""
        return replace(self._made.get(decision.subject, decision), brand=decision.brand)

    def accept(
        self, result: Result, found: Detection, brand: str | None = None, box: Sequence[float] | None = None
    ) -> None:
        """With `brand`, the hit is a logo, but of that brand. With `box`, that is where it is."""
        earlier = self.on(result, found)
        place = earlier.box_of(found) if earlier else found.box
        if box is not None and tuple(box) != place:
            place = found.box if tuple(box) == found.box else _box_in(result, box)
        name = found.brand if brand is None else brand_name(brand)
        self._change(result, found, "accepted", name, None if place == found.box else place)

    def add(self, result: Result, brand: str, box: Sequence[float]) -> Detection:
        """Accepts a logo that the reviewer points out. Returns its hit, which is a stored one if that lies there."""
        name = known_spelling(brand_name(brand), self._brands)
        drawn = Detection(name, 0.0, _box_in(result, box))
        free = [
            found
            for found in self.hits(result)
            if not (made := self.on(result, found)) or (made.verdict, made.brand) == ("accepted", name)
        ]
        found = Decision(result.source, result.time, drawn, "accepted", name).hit_among(free) or drawn
        self.accept(result, found, name, drawn.box)
        return found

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
            for found in self.hits(result)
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

    def follow(self, results: Iterable[Result]) -> None:
        """Carries earlier searches' decisions to results that were written after the run was opened."""
        if self._carry(results):
            self._stand(self._stored)

    def _read(self) -> DecisionsFile:
        stored = DecisionsFile.load(self._path) if self._path.exists() else DecisionsFile()
        self._place(stored.decisions)
        return stored

    def _place(self, decisions: list[Decision]) -> None:
        """One whose picture this search doesn't have stays in the file, and waits."""
        new = set()
        for one in decisions:
            is_own = one.search == self._search
            if one not in self._carried and not (is_own and (one.sha256 or one.missed or one.time is not None)):
                new.add(one.content)
                self._foreign[one.content].append(one)
                self._carried[one] = one if is_own else None
        lines = self.run.lines() if new else ()
        self._carry(line.result() for line in lines if {line.record["source"], str(line.record.get("sha256"))} & new)

    def _carry(self, results: Iterable[Result]) -> bool:
        carried = {
            one: now
            for result in results
            for content in (result.source, result.sha256 or "")
            for one in self._foreign.get(content, ())
            if (now := one.carried_to(result))
        }
        self._carried.update(carried)
        return bool(carried)

    def _stand(self, stored: DecisionsFile) -> None:
        """Each attribute is replaced whole, so that a reader on another thread never sees half a change."""
        brands = dict.fromkeys(self.run.manifest.brands)
        standing: dict[str, Decision] = {}
        made = {}
        for one in stored.decisions:
            if now := self._carried.get(one, one):
                brand, key = known_spelling(now.brand, brands), now.subject
                brands[brand] = None
                if now.verdict == "accepted" or key not in standing:
                    standing[key], made[key] = (now if brand == now.brand else replace(now, brand=brand)), one
        missed = defaultdict(list)
        for one in standing.values():
            if one.missed:
                missed[one.content, one.time].append(one.found)
        self._stored, self._brands, self._made, self._missed = stored, brands, made, missed
        self.by_subject = standing

    def _change(
        self, result: Result, found: Detection, verdict: Verdict | None, brand: str = "", box: Box | None = None
    ) -> None:
        key, new = subject_of(result, found), []
        if verdict:
            missed = found.score == 0 and found not in result.at_least(0)
            new = [
                Decision(result.source, result.time, found, verdict, brand, result.sha256, self._search, box, missed)
            ]
        with self.run.decisions_lock():  # Someone else may be reviewing the same run.
            stored = self._read()
            old = [one for one in stored.decisions if (now := self._carried.get(one, one)) and now.subject == key]
            at = stored.decisions.index(old[0]) if old else len(stored.decisions)  # A missed logo keeps its number.
            decisions = [*stored.decisions[:at], *new, *(one for one in stored.decisions[at:] if one not in old)]
            withdrawn = {one.cut: one for one in stored.withdrawn + old}
            for one in new:
                withdrawn.pop(one.cut, None)
            stored = DecisionsFile(decisions=decisions, withdrawn=list(withdrawn.values()))
            stored.save(self._path)
            self._place(new)
            self._stand(stored)
