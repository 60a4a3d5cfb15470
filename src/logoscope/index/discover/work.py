"""One discovery, from the descriptions of a pile to its groups and results."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import TypeVar

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Indices
from logoscope.core.boxes import as_boxes, containment
from logoscope.core.detections import DEFAULT_MIN_SCORE, MENTION, Detection, Result
from logoscope.core.parallel import ordered_map
from logoscope.index.discover.clustering import members_of
from logoscope.index.discover.grouping import find_clusters
from logoscope.index.discover.groups import Crop, Group, Kind
from logoscope.index.discover.overlays import Screen
from logoscope.index.discover.pile import Pile
from logoscope.index.discover.sightings import Sightings, sightings_in
from logoscope.index.discover.sorting import Draft, drafts_of, give_names, known_spellings, with_known
from logoscope.media.crops import shrink
from logoscope.media.drawing import encode_picture
from logoscope.media.photos import Photo
from logoscope.recognition.name.calibration import Calibration
from logoscope.recognition.name.verifier import DIMENSIONS, square_crop
from logoscope.recognition.networks import Networks
from logoscope.search.spotter import Spotter
from logoscope.search.video import end_of, tracked_results
from logoscope.search.video.examined import Examined

GALLERY, APART = "gallery", "apart"
_CROP_SIDE = 400
_STAGES = 0, 0.6, 0.9, 1  # the shares of the work at which describing, verifying and cropping start and end
_BLOCK = 1000

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class Discovery:
    groups: list[Group]  # by reach, of all kinds
    results: list[Result]  # for each photo, frame and fault. Hits are those of the logos, known or not.
    notes: list[str]  # for the user


def usual_reach(pictures: int) -> int:
    """In a larger pile, more things recur by chance."""
    return max(3, round(pictures**0.3))


def _in_pixels(photo: Photo, boxes: Boxes) -> Boxes:
    return boxes * (photo.pixels.shape[1] / photo.width)


def _png(photo: Photo, box: Boxes) -> bytes:
    left, top, right, bottom = np.rint(_in_pixels(photo, box)).astype(int).clip(0).tolist()
    left, top = min(left, photo.pixels.shape[1] - 1), min(top, photo.pixels.shape[0] - 1)
    crop = photo.pixels[top : max(bottom, top + 1), left : max(right, left + 1)]
    return encode_picture(shrink(crop, _CROP_SIDE), ".png")


def _brands_at(known: Spotter | None, photo: Photo, boxes: Boxes) -> list[str | None]:
    spotted = known.spot(photo) if known else []
    hits = [hit for hit in spotted if hit.score >= DEFAULT_MIN_SCORE and hit.basis != MENTION]
    overlaps = containment(boxes, as_boxes([hit.box for hit in hits])) > 0.6
    return [hits[row.argmax()].brand if row.any() else None for row in overlaps]


class Work:
    def __init__(self, pile: Pile, networks: Networks, progress: Callable[[float], None]) -> None:
        self._pile, self._networks, self._progress = pile, networks, progress
        self._results: list[Result] = []
        self._shifts: list[tuple[float, float] | None] = []
        self._gone: set[str] = set()
        blocks, recent = list[Sightings](), list[Sightings]()
        for number, (one, share) in enumerate(pile.described()):
            self._results.append(one.result)
            self._shifts.append(one.shift)
            if one.description is not None:
                recent.append(sightings_in(one.description, number, one.result.width, one.result.height))
            if len(recent) == _BLOCK:
                blocks, recent = [*blocks, Sightings.joined(recent)], []
            self._advance(0, share)
        self._sightings = Sightings.joined(blocks + recent)

    def _advance(self, stage: int, share: float) -> None:
        self._progress(_STAGES[stage] + share * (_STAGES[stage + 1] - _STAGES[stage]))

    def _look_again(
        self, rows: Indices, stage: int, look: Callable[[Photo, Boxes], Iterable[Answer]]
    ) -> Iterator[tuple[int, Answer]]:
        """An answer for each of these sightings whose picture can still be read."""
        pictures, boxes = self._sightings.pictures, self._sightings.boxes
        wanted = [(self._results[pictures[rows[own[0]]]], rows[own]) for own in members_of(pictures[rows])]

        def in_file(own: Sequence[tuple[Result, Indices]]) -> list[tuple[int, Answer]]:
            photos, answers = self._pile.read_again([result for result, _ in own]), list[tuple[int, Answer]]()
            for photo, (_, places) in zip(photos, own, strict=False):
                answers += zip(places.tolist(), look(photo, boxes[places]), strict=True)
            if len(answers) < sum(len(places) for _, places in own):
                self._gone.add(own[0][0].source)
            return answers

        files = [list(own) for _, own in groupby(wanted, lambda pair: pair[0].source)]
        for done, answers in enumerate(ordered_map(in_file, files), 1):
            yield from answers
            self._advance(stage, done / len(files))

    def _verify(self, rows: Indices) -> Floats:
        def embed(photo: Photo, boxes: Boxes) -> Floats:
            crops = [square_crop(photo.pixels, box) for box in _in_pixels(photo, boxes)]
            return self._networks.verifier.embed(np.stack(crops))

        vectors = np.zeros((len(rows), DIMENSIONS), np.float32)
        for row, vector in self._look_again(rows, 1, embed):
            vectors[np.searchsorted(rows, row)] = vector
        return vectors

    def finish(self, known: Spotter | None, least_reach: int | None, taken: Iterable[str] = ()) -> Discovery:
        """No group gets one of the names that are `taken`."""
        sightings = self._sightings
        least_reach = least_reach or usual_reach(len(self._results))
        clusters = find_clusters(sightings, self._verify, Calibration.load(), least_reach)
        drafts = list(drafts_of(clusters, sightings, Screen(self._results, self._shifts), least_reach))

        def cut_and_search(photo: Photo, boxes: Boxes) -> Iterable[tuple[bytes, str | None]]:
            return zip([_png(photo, box) for box in boxes], _brands_at(known, photo, boxes), strict=True)

        drafts.sort(key=self._by_reach)
        shown = np.array(sorted(row for draft in drafts for row in draft.shown), int)
        seen = dict(self._look_again(shown, 2, cut_and_search))
        if known:
            spotted = {row: brand for row, (_, brand) in seen.items()}
            drafts = sorted(with_known(drafts, spotted, known_spellings(known)), key=self._by_reach)
        give_names(drafts, [*taken, *(known.brands if known else ())])
        groups = [self._group(draft, number, seen) for number, draft in enumerate(drafts, 1)]
        return Discovery(groups, list(self._with_hits(drafts)), list(self._notes(known is not None)))

    def _by_reach(self, draft: Draft) -> tuple[int, int]:
        return -len(set(self._sightings.pictures[draft.rows].tolist())), -len(draft.rows)

    def _notes(self, with_known: bool) -> Iterator[str]:
        if self._gone:
            yield (
                f"Originals that have gone or changed: {len(self._gone):,}. Their logos are grouped without the full"
                f" checks and have no crops{'; known ones are told by name alone' * with_known}."
            )

    def _group(self, draft: Draft, number: int, seen: dict[int, tuple[bytes, str | None]]) -> Group:
        pictures = np.unique(self._sightings.pictures[draft.rows]).tolist()
        results = (self._results[at] for at in pictures)
        spans = [one.duration or 0 for one in results if one.time is not None and one.page is None]
        folder = f"{GALLERY}/{draft.name}" if draft.kind == Kind.LOGO else f"{APART}/{number}"
        shown = [(self._results[self._sightings.pictures[row]], seen[row][0]) for row in draft.shown if row in seen]
        return Group(
            name=draft.name,
            kind=draft.kind,
            word=draft.word,
            photos=len(pictures) - len(spans),
            frames=len(spans),
            seconds=round(sum(spans), 2),
            hits=len(draft.rows),
            pictures=pictures,
            crops=[
                Crop(file=f"{folder}/{at}.png", source=result.source, time=result.time, png=png)
                for at, (result, png) in enumerate(shown, 1)
            ],
        )

    def _with_hits(self, drafts: Sequence[Draft]) -> Iterator[Result]:
        hits = defaultdict(list)
        for draft in (draft for draft in drafts if draft.kind in (Kind.LOGO, Kind.KNOWN)):
            places = self._sightings.pictures[draft.rows].tolist(), self._sightings.boxes[draft.rows].tolist()
            for picture, box, score in zip(*places, draft.scores.tolist(), strict=True):
                edges = tuple(round(edge, 1) for edge in box)
                hits[picture].append(Detection(draft.name, round(score, 3), edges))
        runs = groupby(enumerate(self._results), lambda one: (one[1].source, one[1].time is None or one[1].error))
        for (_, is_still), own in runs:
            found = [(at, result, sorted(hits.get(at, ()), key=lambda hit: -hit.score)) for at, result in own]
            if is_still:
                yield from (replace(result, detections=tuple(boxes)) for _, result, boxes in found)
            else:
                frames = (
                    replace(Examined.of(result, end_of(result), boxes, 0, None), shift=self._shifts[at])
                    for at, result, boxes in found
                )
                yield from tracked_results(frames, DEFAULT_MIN_SCORE, None)
