"""Which sightings show the same logo.

The described vectors gather near copies under a leader. The verifier, which knows a logo across versions and grounds,
is asked about the leaders alone and joins them. Clusters are then joined by their names, and parts with their whole.
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from logoscope.core.arrays import Floats, Indices
from logoscope.core.boxes import containment, suppress
from logoscope.index.cohort import crowding
from logoscope.index.discover.clustering import Unions, average_linkage, leaders_of, members_of, nearest_of
from logoscope.index.discover.sightings import UNBOXED, Sightings
from logoscope.recognition.name.calibration import Calibration

# Likenesses:
_NEAR_COPY = 0.7
_FOLLOWS = 0.55  # for a sighting that is not looked at, to one that is
_VERIFIER_LEVELS = 0.65, 0.55, 0.47, 0.42, 0.38, 0.38
_EMBEDDER_LEVELS = 0.6, 0.5

_MOST_LONE = 3000  # sightings with no near copy that are looked at; in a large pile, what recurs has near copies
_NAMED = 0.3  # the share of a cluster in which its name must be read
_SAME_NAME, _MISREAD = 0.8, 0.7  # similarities of two clusters' names, and of two readings in one cluster
_TYPICAL = 0.5  # the least similarity to its cluster's centre, for a sighting in which the name is not read
_NESTED = 0.5  # the share of a cluster that must lie on another's boxes to be part of that logo

Verify = Callable[[Indices], Floats]  # sightings to the verifier's vectors, with zeros where the picture has gone


class Cluster(NamedTuple):
    rows: Indices  # into the sightings, in their order
    scores: Floats  # from 0.5 to 1: how typical each is
    word: str


def _squeezed(text: str) -> str:
    return text.replace(" ", "")


def word_of(words: Indices, share: float = _NAMED) -> str:
    """The spelling that most of these readings are, or are near to; or "" where too few agree."""
    counts = Counter(filter(None, words)).most_common(50)
    if not counts:
        return ""
    spellings = [_squeezed(text) for text, _ in counts]
    alike = process.cdist(spellings, spellings, scorer=Levenshtein.normalized_similarity)
    support = (alike * (alike >= _MISREAD)) @ [count for _, count in counts]
    needed = max(share * len(words), 0.4 * sum(count for _, count in counts), min(len(words), 1.5))
    return counts[support.argmax()][0] if support.max() >= needed else ""


def _seeds(sightings: Sightings, floors: Floats) -> Indices:
    """Each sighting's leader. Lettering by itself has no embedding, and follows the first of its spelling."""
    leaders, first = np.arange(len(floors)), dict[str, int]()
    boxed = np.argsort(-sightings.logits, kind="stable")[: np.count_nonzero(sightings.logits > UNBOXED)]
    leaders[boxed] = boxed[leaders_of(sightings.embeddings[boxed], floors[boxed], _NEAR_COPY)]
    for at in np.flatnonzero(sightings.logits == UNBOXED).tolist():
        leaders[at] = first.setdefault(_squeezed(sightings.words[at]), at)
    return leaders


def _worth_a_look(sightings: Sightings, leaders: Indices) -> Indices:
    sizes = np.bincount(leaders, minlength=len(leaders))
    lone = np.flatnonzero((sizes == 1) & (sightings.logits > UNBOXED))
    lone = lone[np.argsort(-sightings.logits[lone], kind="stable")[:_MOST_LONE]]
    return np.union1d(np.flatnonzero(sizes > 1), lone)


def _join_by_embedder(labels: Indices, rows: Indices, sightings: Sightings, floors: Floats) -> Indices:
    """This is all that joins leaders whose pictures have gone."""
    clusters = [rows[own] for own in members_of(labels[rows])]
    if not clusters:
        return labels
    means = np.array([sightings.embeddings[own].mean(axis=0, dtype=np.float32) for own in clusters])
    sizes, own_floors = np.array([len(own) for own in clusters]), np.array([floors[own].mean() for own in clusters])
    known, renamed = np.unique(labels[rows]), np.arange(len(labels))
    renamed[known] = known[average_linkage(means, own_floors, sizes, _EMBEDDER_LEVELS)]
    return renamed[labels]


def _join_by_name(labels: Indices, sightings: Sightings, least_reach: int) -> Indices:
    """The same spelling joins any clusters, and a near one joins those that recur."""
    named: dict[str, list[Indices]] = {}
    for own in members_of(labels):
        if word := word_of(sightings.words[own]) if len(own) > 1 else sightings.words[own[0]]:
            named.setdefault(_squeezed(word), []).append(own)
    joined = sorted(((word, np.concatenate(own)) for word, own in named.items()), key=lambda pair: -len(pair[1]))
    labels, larger, firsts = labels.copy(), list[str](), list[int]()
    for word, own in joined:
        near = len(own) > 1 and process.extractOne(
            word, larger, scorer=Levenshtein.normalized_similarity, score_cutoff=_SAME_NAME
        )
        labels[own] = labels[firsts[near[2]] if near else own[0]]
        if not near and len(own) >= least_reach:
            larger.append(word)
            firsts.append(own[0])
    return labels


def _join_parts(labels: Indices, sightings: Sightings) -> Indices:
    """A cluster joins the larger one on whose boxes it mostly lies. The labels that come back are rows, too."""
    sizes, met = np.bincount(labels, minlength=len(labels)), Counter[tuple[int, int]]()
    recurring = np.flatnonzero(sizes[labels] > 2)
    for rows in (recurring[own] for own in members_of(sightings.pictures[recurring])):
        if len(rows) > 1:
            own = labels[rows]
            for part, under in zip(
                own.tolist(), containment(sightings.boxes[rows], sightings.boxes[rows]) > 0.6, strict=True
            ):
                met.update((part, whole) for whole in set(own[under].tolist()))
    unions = Unions(len(labels))
    for (part, whole), count in met.most_common():
        is_smaller = (sizes[part], part) < (sizes[whole], whole)
        if is_smaller and count >= _NESTED * sizes[part] and unions.root(part) == part:
            unions.join(whole, part)
    return unions.roots()[labels]


def _cluster(rows: Indices, sightings: Sightings, vectors: Callable[[Indices], Floats]) -> Cluster:
    """Where its boxes overlap in a picture, the most logo-like stands for them. Strays came along with a part."""
    word, kept = word_of(sightings.words[rows], _NAMED / 2), []
    for own in (rows[own] for own in members_of(sightings.pictures[rows])):
        boxes = sightings.boxes[own]
        kept.append(own if len(own) == 1 else own[suppress(containment(boxes, boxes) > 0.6, sightings.logits[own])])
    rows = np.sort(np.concatenate(kept))
    own_vectors = vectors(rows).astype(np.float32)
    centre = own_vectors.mean(axis=0)
    typical = own_vectors @ centre / max(float(np.linalg.norm(centre)), 1e-6)
    fits = (typical >= _TYPICAL) | ~own_vectors.any(axis=1)
    if word:
        spellings = [_squeezed(text) for text in sightings.words[rows]]
        fits |= process.cdist([_squeezed(word)], spellings, scorer=Levenshtein.normalized_similarity)[0] >= _MISREAD
    return Cluster(rows[fits], 0.5 + typical[fits].clip(0, 1) / 2, word)


def find_clusters(sightings: Sightings, verify: Verify, calibration: Calibration, least_reach: int) -> list[Cluster]:
    """Those that show in at least so many pictures."""
    if not len(sightings.pictures):
        return []
    floors = crowding(sightings.embeddings, calibration.embedder_cohort)
    leaders = _seeds(sightings, floors)
    asked = _worth_a_look(sightings, leaders)
    boxed = np.flatnonzero(sightings.logits > UNBOXED)
    rest = boxed[~np.isin(leaders[boxed], asked)]
    leaders[rest] = nearest_of(sightings.embeddings, floors, rest, np.intersect1d(asked, boxed), _FOLLOWS)
    vectors = verify(asked)
    seen, vectors = asked[vectors.any(axis=1)], vectors[vectors.any(axis=1)]
    roots, places = np.arange(len(leaders)), np.full(len(leaders), -1)
    weights = np.sqrt(np.bincount(leaders)[seen])
    roots[seen] = seen[
        average_linkage(vectors, crowding(vectors, calibration.verifier_cohort), weights, _VERIFIER_LEVELS)
    ]
    places[seen] = np.arange(len(seen))
    labels = _join_by_embedder(roots[leaders], boxed[np.isin(leaders[boxed], asked)], sightings, floors)
    labels = _join_parts(_join_by_name(labels, sightings, least_reach), sightings)

    def vectors_of(rows: Indices) -> Floats:
        known = places[leaders[rows]]
        return vectors[known] * (known >= 0)[:, None] if (known >= 0).mean() > 0.5 else sightings.embeddings[rows]

    large = (_cluster(own, sightings, vectors_of) for own in members_of(labels) if len(own) >= least_reach)
    return [one for one in large if len(set(sightings.pictures[one.rows])) >= least_reach]
