"""Asking an index for a gallery's brands.

A scan finds the pictures that may show one. Those are named from their stored descriptions. Every hit, and each
brand's best doubtful pictures, are then checked: the original is searched afresh.
"""

from collections.abc import Collection, Container, Generator, Iterator, Mapping
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from logoscope.core.boxes import area, as_boxes, clip
from logoscope.core.detections import Detection, Result
from logoscope.core.effort import Effort
from logoscope.core.errors import UnreadableFileError
from logoscope.core.odds import logit
from logoscope.core.parallel import core_count, threaded_map
from logoscope.core.written import Written
from logoscope.index.query.judge import Judge
from logoscope.index.query.scan import PROSPECT, Scanner, best_of_each_brand
from logoscope.index.store import Index
from logoscope.index.store.shard import Item, Shard
from logoscope.media.photos import Photo
from logoscope.media.video import Frame
from logoscope.media.video.annotation import annotating
from logoscope.media.video.seeking import frames_at
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.plans import PLANS
from logoscope.search.folder.pictures import annotated_name
from logoscope.search.hit_pictures import write_hit_picture
from logoscope.search.open_set import GallerySpotter
from logoscope.search.options import Options
from logoscope.search.photos import CANDIDATE_FLOOR, with_hits
from logoscope.search.searcher import Stamped
from logoscope.search.video import end_of, tracked_results
from logoscope.search.video.examined import Examined
from logoscope.search.video.thumbnails import ThumbnailKeeper


class Checks(NamedTuple):
    """How many of a brand's doubtful pictures are checked. The commoner it is in a pile, the more hide among those."""

    least: int
    for_each_hit: int


# So many of each brand's doubtful pictures are named, and give the candidates under the threshold.
NAMED, _NAMED_FOR_EACH_HIT = 400, 8
CHECKS = {Effort.FAST: Checks(0, 0), Effort.BALANCED: Checks(50, 1), Effort.THOROUGH: Checks(NAMED, 2)}
_NEAR = 1.0  # All within this many logits of the threshold are named.
_LEAST_DEPTH = 8
_SHARDS_AHEAD = 8
_BELOW_DOUBT = 1.5  # logits; the finder's score may still earn such a place a check


def only(gallery: Gallery, brands: Container[str]) -> Gallery:
    others = [brand for brand in gallery.brands if brand not in brands]
    return gallery.without([entry for entry in gallery.entries if entry.brand not in brands], others)


class _Picture(NamedTuple):
    shard: Shard
    item: Item
    row: int
    is_due: bool  # for a check, whatever its description says


class _Asked(NamedTuple):
    """A shard's inputs that are asked for, and by source their pictures that are worth naming."""

    shard: Shard
    inputs: list[tuple[Item, range]]
    pictures: dict[str, list[_Picture]]

    def photos(self) -> list[_Picture]:
        return [one for own in self.pictures.values() for one in own if not self.shard.is_frame(one.row)]


def _recall_between(shard: Shard, rows: range, recalled: dict[int, tuple[list[Detection], bool]]) -> None:
    """An undescribed frame is due a check if one next to it is. Until then, boxes go with the camera."""
    for _, run in groupby(enumerate(shard.undescribed(rows)), lambda numbered: numbered[1] - numbered[0]):
        between = [row for _, row in run]
        found = recalled.get(between[0] - 1, ([], False))[0]
        is_due = any(row in recalled and recalled[row][1] for row in range(between[0] - 1, between[-1] + 2))
        for row in between if is_due else ():
            boxes = as_boxes([one.box for one in found]) + np.tile(shard.shift(row) or (0, 0), 2)
            boxes = clip(boxes, *shard.packed.pictures["size"][row].tolist()).astype(float).round(1)
            moved = zip(found, boxes.tolist(), area(boxes), strict=True)
            found = [replace(one, box=tuple(box)) for one, box, is_in_view in moved if is_in_view]
            brands = {one.brand for one in found if one.score >= CANDIDATE_FLOOR}
            recalled[row] = found + [one for one in recalled.get(row, ([], False))[0] if one.brand not in brands], True


class Query:
    """The index is scanned, and so known to be whole, when this is made. `brands` limits what is reported."""

    def __init__(
        self, spotter: GallerySpotter, index: Index, options: Options, brands: Collection[str] | None = None
    ) -> None:
        self.spotter, self.index, self.options, self._brands = spotter, index, options, brands
        self.gallery = spotter.gallery if brands is None else only(spotter.gallery, brands)
        self.judge = Judge(spotter)
        self._checked_from = max(options.min_score, CANDIDATE_FLOOR)
        self._names_all = options.explain or options.min_score == 0
        self.sources: list[str] = []
        self._due: set[tuple[int, int]] = set()  # shards and rows
        self.prospects = self._scan()

    def _scan(self) -> list[Any]:
        """For each shard, the prospects that are worth naming. It also picks those for a check."""
        names, sure = list(self.index.catalogue.shards), logit(self._checked_from)
        doubt = PLANS[self.spotter.effort][-1].doubt - _BELOW_DOUBT
        scanner = Scanner(self.gallery, self.spotter.calibration, max(_LEAST_DEPTH, NAMED // 4 // len(names)))

        def scan(number: int) -> tuple[list[str], Any, float]:
            """In a video, a faint sighting may belong to a sure track."""
            shard, least = self.index.shard(names[number]), self.options.min_score or CANDIDATE_FLOOR
            floor = logit(min(least, CANDIDATE_FLOOR)) if shard.packed.has_frames else logit(least) - _NEAR
            found = scanner.scan(shard, floor)
            found["shard"] = number
            return [item.source for item in shard.items], found, floor

        worthy, doubtful, checks = [], np.zeros(0, PROSPECT), CHECKS[self.spotter.effort]
        hits = np.zeros(len(self.gallery.brands), int)
        for sources, found, floor in threaded_map(scan, range(len(names)), core_count(), core_count()):
            self.sources += sources
            logits = found["logit"]
            worthy.append(found[logits > floor])
            self._due.update(found[["shard", "row"]][logits >= sure].tolist())
            np.add.at(hits, found["brand"][logits >= sure], 1)
            doubtful = np.concatenate([doubtful, found[(logits < sure) & (logits > doubt)]])
            doubtful = best_of_each_brand(doubtful, NAMED + _NAMED_FOR_EACH_HIT * hits)
        due = best_of_each_brand(doubtful, checks.least + checks.for_each_hit * hits)
        self._due.update(due[["shard", "row"]].tolist())
        return [np.concatenate([own, doubtful[doubtful["shard"] == number]]) for number, own in enumerate(worthy)]

    def results(
        self,
        sources: Container[str] | None = None,
        folder: Written | None = None,
        first_tracks: Mapping[str, int] | None = None,
    ) -> Generator[Stamped, None, None]:
        """In the index's order, for all sources or some. `folder` gets the pictures that a search draws."""

        def answer(one: _Asked | _Picture | None) -> Any:
            return self._photo(folder, one) if isinstance(one, _Picture) else one

        # A shard may hold just one check, so the threads work across shards. The Nones limit how many are in memory.
        cores = core_count()
        queue = (one for asked in self._asked(sources) for one in (asked, *asked.photos(), *[None] * cores))
        with closing(threaded_map(answer, queue, cores, _SHARDS_AHEAD * cores)) as answers:
            for shard, inputs, pictures in filter(None, answers):
                for item, rows in inputs:
                    if not rows:
                        yield shard.fault(item, rows), None
                    elif shard.is_frame(rows.start):
                        first_track = (first_tracks or {}).get(item.source, 1)
                        yield from self._video(shard, item, rows, pictures.get(item.source, []), folder, first_track)
                    else:
                        yield next(answers) if item.source in pictures else shard.blank(item, rows.start), item.stamp

    def _asked(self, sources: Container[str] | None) -> Iterator[_Asked]:
        for number, shard in enumerate(threaded_map(self.index.shard, self.index.catalogue.shards, 1, 1)):
            named = range(len(shard)) if self._names_all else set(self.prospects[number]["row"].tolist())
            inputs = [(item, rows) for item, rows in shard.inputs() if sources is None or item.source in sources]
            pictures = {
                item.source: [_Picture(shard, item, row, (number, row) in self._due) for row in rows if row in named]
                for item, rows in inputs
                if len(rows) > 1 or rows.start in named
            }
            yield _Asked(shard, inputs, pictures)

    def _reported(self, found: list[Detection]) -> list[Detection]:
        return [one for one in found if self._brands is None or one.brand in self._brands]

    def _recall(self, picture: _Picture) -> tuple[list[Detection], bool]:
        """Also whether the picture needs a check."""
        found = self._reported(self.judge.recall(picture.shard, picture.row))
        return found, picture.is_due or any(one.score >= self._checked_from for one in found)

    def _photo(self, folder: Written | None, picture: _Picture) -> Result:
        shard, item, row, is_due = picture
        result, photo = shard.blank(item, row), None
        found, is_due = ([], True) if is_due else self._recall(picture)
        if is_due:
            try:
                photo = self.index.picture(result, self.spotter.decode_side)
                found = self._reported(self.spotter.spot(photo))
            except UnreadableFileError:
                result, found = replace(result, unchecked=True), found or self._recall(picture)[0]
        result = with_hits(result, found, self.options.min_score, self.options.explain)
        if photo and folder is not None and self.options.pictures:
            write_hit_picture(folder, result, photo)
        return result

    def _video(
        self, shard: Shard, item: Item, rows: range, named: list[_Picture], folder: Written | None, first_track: int
    ) -> Iterator[Stamped]:
        recalled = {picture.row: self._recall(picture) for picture in named}
        _recall_between(shard, rows, recalled)
        due = sorted(row for row, (_, is_due) in recalled.items() if is_due)
        annotates = self.options.annotate_video and folder is not None
        thumbnails = None if folder is None else ThumbnailKeeper(folder, item.source, self.options.min_score)

        def examined(row: int, found: list[Detection], photo: Photo | None = None, unchecked: bool = False) -> Examined:
            blank = replace(shard.blank(item, row), unchecked=unchecked)
            frame = Examined.of(blank, end_of(blank), found, self.options.min_score, photo if thumbnails else None)
            return replace(frame, shift=shard.shift(row))

        def check(numbered: tuple[int, Frame]) -> Examined:
            row, photo = due[numbered[0]], numbered[1].photo()
            return examined(row, self._reported(self.spotter.spot(photo)), photo)

        def frames(checked: Iterator[Examined]) -> Iterator[Examined]:
            for row in rows:
                found, is_due = recalled.get(row, ([], False))
                yield (next(checked, None) if is_due else None) or examined(row, found, unchecked=is_due)

        with ExitStack() as stack:
            path = draw = None
            if due or annotates:
                with suppress(UnreadableFileError):
                    path = stack.enter_context(self.index.original(item.source, item.sha256))
            if path and folder is not None and annotates:
                draw = stack.enter_context(annotating(path, folder.claim(annotated_name(item.source))))
            read = frames_at(path, [shard.blank(item, row).time or 0 for row in due]) if path else ()
            checked = stack.enter_context(closing(threaded_map(check, read, core_count())))
            results = tracked_results(frames(checked), self.options.min_score, thumbnails, first_track)
            for row, result in zip(rows, results, strict=True):
                if draw:
                    draw(result)
                if row < rows[-1] or item.error is not None:
                    yield result, None
        yield result if item.error is None else shard.fault(item, rows), item.stamp
