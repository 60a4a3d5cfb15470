"""Adding brands to a finished search: only they are looked for, in an index of its inputs, and join its hits."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Detection, Result
from logoscope.core.errors import UnreadableFileError
from logoscope.core.files import atomic_path
from logoscope.core.written import Written
from logoscope.index.query import Query, only
from logoscope.index.store import Index
from logoscope.media.video.annotation import annotating
from logoscope.recognition.name.choice import clashes
from logoscope.search.folder import DETECTIONS, MANIFEST, Manifest, Run
from logoscope.search.folder.pictures import annotated_name
from logoscope.search.folder.reader import STAMP, Line
from logoscope.search.folder.resuming import forget_waiting
from logoscope.search.folder.store import open_store
from logoscope.search.hit_pictures import write_hit_picture
from logoscope.search.open_set import GallerySpotter
from logoscope.search.options import Options


def earlier_spotter(out: Path, spotter: GallerySpotter) -> GallerySpotter | None:
    """That of the search in `out`, if `spotter` has the same brands with the same references, and more brands."""
    if not (out / MANIFEST).is_file():
        return None
    manifest = Run.open(out).manifest
    if not (manifest.brands and set(manifest.brands) < set(spotter.brands)):
        return None
    earlier = spotter.with_gallery(only(spotter.gallery, set(manifest.brands)))
    return earlier if earlier.fingerprint == manifest.fingerprint else None


def _best_first(found: Sequence[Detection]) -> tuple[Detection, ...]:
    return tuple(sorted(found, key=lambda one: -one.score))


def joined(old: Result, new: Result) -> Result:
    """Where an old hit and a new one claim the same place, the likelier stands."""
    olds, news = old.at_least(0), new.at_least(0)
    every = olds + news
    clashing = clashes(as_boxes([one.box for one in every]), np.array([one.brand for one in every]))
    losers = {
        olds[first] if olds[first].score < news[second].score else news[second]
        for first, second in np.argwhere(clashing[: len(olds), len(olds) :])
    }
    return replace(
        old,
        detections=_best_first([one for one in old.detections + new.detections if one not in losers]),
        candidates=_best_first([one for one in old.candidates + new.candidates if one not in losers]),
        mentions=_best_first(old.mentions + new.mentions),
        unchecked=old.unchecked or new.unchecked,
    )


def _of_brands(result: Result, brands: Sequence[str]) -> Result:
    """An addition that was killed may have left its hits."""
    detections, candidates, mentions = (
        tuple(one for one in group if one.brand in brands)
        for group in (result.detections, result.candidates, result.mentions)
    )
    return replace(result, detections=detections, candidates=candidates, mentions=mentions)


def _next_tracks(run: Run) -> dict[str, int]:
    numbers: defaultdict[str, int] = defaultdict(int)
    for line in run.lines():
        for found in line.result().at_least(0) if "time" in line.record else ():
            numbers[line.record["source"]] = max(numbers[line.record["source"]], (found.track or 0) + 1)
    return numbers


def _draw_again(index: Index, options: Options, written: Written, results: Sequence[Result]) -> None:
    first = results[0]
    with suppress(UnreadableFileError):
        if first.time is None and options.pictures:
            write_hit_picture(written, first, index.picture(first))
        elif first.time is not None and options.annotate_video:
            target = written.claim(annotated_name(first.source))
            with index.original(first.source, first.sha256) as path, annotating(path, target) as draw:
                for result in (result for result in results if result.error is None):
                    draw(result)


def add_brands(out: Path, manifest: Manifest, spotter: GallerySpotter, index: Index, options: Options) -> None:
    """Leaves in `out` a search with this `manifest`, which only has to be resumed."""
    with open_store(out) as store:
        run = Run.open(out)
        added = set(spotter.brands).difference(run.manifest.brands)
        query = Query(spotter, index, replace(options, pictures=False, annotate_video=False), added)
        digests, found = {}, defaultdict[str, dict](dict)
        for result, _ in query.results(None, store.written, _next_tracks(run)):
            digests[result.source] = result.sha256
            if result.at_least(0) or result.mentions or result.unchecked:
                found[result.source][result.time] = result

        def records(lines: list[Line], new: Mapping[float | None, Result]) -> Iterator[dict]:
            results = [_of_brands(line.result(), run.manifest.brands) for line in lines]
            if not results[0].sha256 or digests.get(results[0].source) != results[0].sha256:
                return  # It is searched again.
            results = [joined(one, new[one.time]) if one.time in new and not one.error else one for one in results]
            if any(one.detections for one in new.values()):
                _draw_again(index, options, store.written, results)
            for line, result in zip(lines, results, strict=True):
                yield result.to_record() | ({STAMP: line.record[STAMP]} if STAMP in line.record else {})

        forget_waiting(store)
        with atomic_path(out / DETECTIONS) as partial, partial.open("w", encoding="utf-8") as file:
            for source, lines in groupby(run.lines(), lambda line: line.record["source"]):
                file.writelines(json.dumps(record) + "\n" for record in records(list(lines), found.get(source, {})))
        Run(out, manifest).save()
