"""Sure hits in the pile as further references: they show the logo as the pile's cameras saw it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.boxes import as_boxes, iou, log_aspect
from logoscope.core.detections import MENTION, Detection
from logoscope.core.errors import UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.index.query import Query
from logoscope.index.query.scan import best_of_each_brand
from logoscope.index.store.shard import Shard
from logoscope.recognition.enrolment import Appearance
from logoscope.recognition.gallery import Entry, Gallery, Reference
from logoscope.recognition.name.verifier import DIMENSIONS

SURE = 0.9
MOST_REFERENCES = 5  # for each brand
_TRIED = 16  # pictures for each brand
_ALIKE = 0.9  # A hit this similar to one that is taken adds nothing.
_LEAST_SIDE = 16


class _Hit(NamedTuple):
    found: Detection
    vector: Floats
    crop: Pixels | None  # None where the original is not at hand


def _sure_hits(query: Query, shard: Shard, row: int) -> list[_Hit]:
    photo, regions = None, shard.description(row).regions
    with suppress(UnreadableFileError):
        photo = query.index.picture(shard.blank(shard.item_of(row), row), query.spotter.decode_side)
    hits = []
    for found in query.spotter.spot(photo) if photo else query.judge.recall(shard, row):
        box, crop = as_boxes(found.box), None
        overlaps = iou(box, regions.boxes)[0]
        if found.score < SURE or found.basis == MENTION or (box[0, 2:] - box[0, :2]).min() < _LEAST_SIDE:
            continue
        if photo:
            left, top, right, bottom = np.rint(box[0] * photo.pixels.shape[1] / photo.width).astype(int)
            crop = photo.pixels[top : max(bottom, top + 1), left : max(right, left + 1)].copy()
            embedder = query.spotter.networks.embedder
            hits.append(
                _Hit(found, embedder.embed(embedder.cut(crop, as_boxes([0, 0, *crop.shape[1::-1]])))[0][0], crop)
            )
        elif overlaps.max(initial=0) > 0.7 and query.gallery.entries_of(found.brand):
            hits.append(_Hit(found, regions.embeddings[overlaps.argmax()], None))
    return hits


def _chosen(query: Query) -> Iterator[_Hit]:
    tried, hits = best_of_each_brand(np.concatenate(query.prospects), _TRIED), []
    names = list(query.index.catalogue.shards)
    for number in np.unique(tried["shard"]).tolist():
        rows = np.unique(tried["row"][tried["shard"] == number]).tolist()
        for own in ordered_map(partial(_sure_hits, query, query.index.shard(names[number])), rows):
            hits += own
    taken: defaultdict[str, list[Floats]] = defaultdict(list)
    for hit in sorted(hits, key=lambda hit: -hit.found.score):
        vectors = taken[hit.found.brand]
        if len(vectors) < MOST_REFERENCES and all(vector @ hit.vector < _ALIKE for vector in vectors):
            vectors.append(hit.vector)
            yield hit


def _from_vector(hit: _Hit) -> Entry:
    """It has one view and no picture, so it serves only this search."""
    views, first = hit.vector[None].astype(np.float16), np.zeros(1, np.int8)
    aspects, portraits = log_aspect(as_boxes(hit.found.box)).astype(np.float16), np.zeros((0, DIMENSIONS), np.float16)
    return Entry(hit.found.brand, False, views.tobytes(), Appearance(views, first, first, aspects, portraits))


def expanded(query: Query) -> Gallery:
    hits = list(_chosen(query))
    gallery = query.gallery.extended(Reference(hit.found.brand, hit.crop) for hit in hits if hit.crop is not None)
    return gallery.merged(Gallery((_from_vector(hit) for hit in hits if hit.crop is None), gallery.networks))
