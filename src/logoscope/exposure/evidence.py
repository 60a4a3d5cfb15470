"""What a batch of photos showed, and what nearly counted, in bounded memory."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from logoscope.core.boxes import as_boxes, containment
from logoscope.core.detections import Detection, Result
from logoscope.exposure.hits import Hit, is_frame

MAX_MATCHES = 500  # on the page; evidence.csv has them all
MAX_UNREADABLE = 200
NEAR_MISSES = 3  # of a brand
_SAME_LOGO = 0.25  # of the smaller box


@dataclass(frozen=True, order=True)
class _Match:
    """A brand's best box in one photo. Better matches sort later; of two equal ones, the earlier photo is better."""

    rank: tuple[float, float, int]
    hit: Hit = field(compare=False)


class Photos:
    """Counts every photo and keeps each brand's best matches."""

    def __init__(self) -> None:
        self.searched = 0
        self.pages = 0  # of those
        self.matched = 0
        self.by_brand: Counter[str] = Counter()
        self._best: dict[str, list[_Match]] = defaultdict(list)

    def add(self, photo: Result, detections: Sequence[Detection]) -> None:
        self.searched += 1
        self.pages += photo.page is not None
        self.matched += bool(detections)
        for brand, found in {found.brand: found for found in sorted(detections, key=lambda one: one.score)}.items():
            self.by_brand[brand] += 1
            best, rank = self._best[brand], (found.score, found.model_score or 0, -self.searched)
            if len(best) < MAX_MATCHES:
                heapq.heappush(best, _Match(rank, Hit.of(photo, found)))
            elif rank > best[0].rank:
                heapq.heapreplace(best, _Match(rank, Hit.of(photo, found)))

    def best(self, brand: str) -> list[Hit]:
        return [match.hit for match in sorted(self._best[brand], reverse=True)]


class Miss(NamedTuple):
    score: float
    hit: Hit
    reason: str


class NearMisses:
    """Each brand's best few boxes, from different photos or tracks. They are near misses if the brand is not seen."""

    def __init__(self) -> None:
        self._best: dict[str, dict[Hashable, Miss]] = defaultdict(dict)

    def add(self, result: Result, counted: Sequence[Detection]) -> None:
        for found in result.detections + result.candidates + result.rejected:
            best, score = self._best[found.brand], found.model_score or 0
            key = (result.source, found.track if is_frame(result) else result.page)
            rival = key if key in best or len(best) < NEAR_MISSES else min(best, key=lambda key: best[key].score)
            if rival in best and score <= best[rival].score:
                continue
            if found not in counted and _is_another_brands(found, result):
                continue
            best.pop(rival, None)
            reason = "too short" if found in counted else "rejected" if found.review else "under the threshold"
            best[key] = Miss(score, Hit.of(result, found), reason)

    def of(self, brand: str) -> list[Miss]:
        return sorted(self._best[brand].values(), key=lambda miss: -miss.score)


def _is_another_brands(found: Detection, result: Result) -> bool:
    """A box on a logo that another brand explains better is no near miss, and would show a client its rival."""
    better = [one.box for one in result.at_least(found.score) if one.brand != found.brand]
    return bool(better) and bool(containment(as_boxes(found.box), as_boxes(better)).max() >= _SAME_LOGO)
