"""One pass over an index, for the pictures that may show a gallery's brands by shape or by name."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from logoscope.core.arrays import Floats, Indices
from logoscope.core.boxes import as_boxes
from logoscope.index.store.codes import LEVELS
from logoscope.index.store.shard import Shard
from logoscope.recognition.describe.embedder import DIMENSIONS
from logoscope.recognition.enrolment.plain_shapes import plain_shapes
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.name.by_name import NO_SHAPE, name_evidence
from logoscope.recognition.name.calibration import Calibration, logits_of
from logoscope.recognition.name.lexicon import Lexicon
from logoscope.recognition.name.matcher import ANY_BRAND, Matcher

PROSPECT = np.dtype([("shard", "i4"), ("row", "i4"), ("brand", "i4"), ("logit", "f4")])
_DEEPER = 4
_BLOCK = 2048  # regions that are matched at a time


def vector_search(codes: Indices) -> Any:
    """FAISS's fast scan, which compares vectors with the codes as they are stored."""
    import faiss

    faiss.omp_set_num_threads(1)  # for the calling thread; each has a shard of its own
    stored = faiss.IndexPQ(DIMENSIONS, DIMENSIONS, 4, faiss.METRIC_INNER_PRODUCT)
    faiss.copy_array_to_vector(np.tile(LEVELS, DIMENSIONS), stored.pq.centroids)
    stored.is_trained = True
    stored.add_sa_codes(codes)
    return faiss.IndexPQFastScan(stored)  # type: ignore[arg-type]


def _pair_places(text: Indices, spelling: str, apart: int) -> Indices:
    """Where two of a word's letters stand as far apart as they do in it."""
    wanted, letters = np.zeros((128, 128), bool), np.frombuffer(spelling.encode(), np.uint8)
    wanted[letters[:-apart], letters[apart:]] = True
    return np.flatnonzero(wanted[text[:-apart] & 127, text[apart:] & 127])


def near_spellings(text: Indices, spelling: str) -> Indices:
    """The places in a text where a third of a word's pairs of letters stand close together, as the lexicon asks.

    One pair of a short word is in every few lines, so there a third letter must be right too.
    """
    places, needed = _pair_places(text, spelling, 1), math.ceil((len(spelling) - 1) / 3)
    if len(spelling) == 4:
        places, needed = np.sort(np.concatenate([places, _pair_places(text, spelling, 2)])), 2
    starts = places[: max(len(places) - needed + 1, 0)]
    return starts[places[needed - 1 :] - starts < len(spelling)]


def _prospects(rows: Indices, brands: Indices, logits: Floats) -> Any:
    prospects = np.zeros(len(rows), PROSPECT)
    prospects["row"], prospects["brand"], prospects["logit"] = rows, brands, logits
    return prospects


class Scanner:
    """Each view's `depth` nearest regions are weighed, and more for as long as some reach a floor."""

    def __init__(self, gallery: Gallery, calibration: Calibration, depth: int) -> None:
        self._calibration, self._depth = calibration, depth
        self._prior, references = calibration.prior(len(gallery.brands)), gallery.appearances()
        self._views = [one.views.astype(np.float32) for own in references for one in own]
        if self._views:
            cohorts = calibration.embedder_cohort, calibration.verifier_cohort
            self._matcher = Matcher(references, plain_shapes(gallery.networks.embedder), cohorts)
        words = [[word for word in own if word.share] for own in gallery.words.values()]
        self._lexicon, self._spellings = Lexicon(words), {word.spelling for own in words for word in own}

    def scan(self, shard: Shard, floor: float) -> Any:
        """The best `PROSPECT` for each picture and brand. `floor` is a logit."""
        found = np.concatenate([np.zeros(0, PROSPECT), *self._by_shape(shard, floor), *self._by_name(shard)])
        found = found[np.argsort(-found["logit"], kind="stable")]
        return found[np.sort(np.unique(found["row"].astype(np.int64) << 32 | found["brand"], return_index=True)[1])]

    def _by_shape(self, shard: Shard, floor: float) -> Iterator[Any]:
        if not (self._views and (count := len(shard.packed.codes))):
            return
        search, views, depth = vector_search(shard.packed.codes), np.concatenate(self._views), self._depth
        logits = np.full(count, np.nan)
        while len(views):
            nearest = np.arange(count) if depth >= count else search.search(views, depth)[1]
            fresh = np.unique(nearest[(nearest >= 0) & np.isnan(logits[nearest])])
            for places in (fresh[at : at + _BLOCK] for at in range(0, len(fresh), _BLOCK)):
                matches = self._matcher.match(shard.regions(places), np.full(len(places), ANY_BRAND), as_boxes([]))
                logits[places] = logits_of(self._calibration.shape, matches.evidence.T) + self._prior
                yield _prospects(shard.rows_of("regions", places), matches.brands, logits[places])
            if depth >= count:
                return
            views, depth = views[(logits[nearest[:, depth // 2 :]] > floor).any(axis=1)], depth * _DEEPER

    def _by_name(self, shard: Shard) -> Iterator[Any]:
        """A name's own box has yet to be looked at, so its shape counts as doubtful, not as absent."""
        places = [near_spellings(shard.packed.text, spelling) for spelling in self._spellings]
        for row in np.unique(shard.rows_of("text", np.concatenate([np.zeros(0, int), *places]))).tolist():
            if sightings := self._lexicon.spot(shard.readings(row)):
                evidence = name_evidence(sightings, np.full(len(sightings), NO_SHAPE / 2))
                logits = logits_of(self._calibration.named, evidence) + self._prior
                yield _prospects(np.full(len(logits), row), np.array([one.brand for one in sightings]), logits)


def best_of_each_brand(prospects: Any, count: int | Indices) -> Any:
    """`count` is one for all, or one for each brand."""
    ranked = prospects[np.lexsort((-prospects["logit"], prospects["brand"]))]
    places = np.arange(len(ranked)) - np.searchsorted(ranked["brand"], ranked["brand"])
    return ranked[places < (count if isinstance(count, int) else count[ranked["brand"]])]
