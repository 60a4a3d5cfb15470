"""Clustering unit vectors in time that grows about in step with their number.

Two vectors' likeness is how far their similarity rises above their `crowding`, as a share of the way to 1.
"""

from collections.abc import Iterable

import faiss
import numpy as np

from logoscope.core.arrays import Floats, Indices

_BLOCK = 1024
_NEIGHBOURS = 6
_EXACT = 4000  # Up to this many vectors, comparing all is quicker than building a graph.


def likeness(similarity: Floats, first_crowding: Floats, second_crowding: Floats) -> Floats:
    floor = (first_crowding + second_crowding) / 2
    return (similarity - floor) / (1 - floor)


def _new_index(count: int, dimensions: int) -> faiss.Index:
    if count <= _EXACT:
        return faiss.IndexFlatIP(dimensions)
    graph = faiss.IndexHNSWFlat(dimensions, 16, faiss.METRIC_INNER_PRODUCT)
    graph.hnsw.efConstruction, graph.hnsw.efSearch = 32, 32
    return graph


def _add(index: faiss.Index, vectors: Floats) -> None:
    """On one thread, so that the same vectors give the same graph."""
    threads = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        index.add(vectors)
    finally:
        faiss.omp_set_num_threads(threads)


def _nearest(
    index: faiss.Index, listed: Indices, vectors: Floats, crowding: Floats, rows: Indices, least: float
) -> Indices:
    """`listed` has the rows that are in the index."""
    if not index.ntotal:
        return rows
    similarities, places = index.search(vectors[rows].astype(np.float32), 1)
    similarity, found = similarities[:, 0], places[:, 0]
    near = (found >= 0) & (likeness(similarity, crowding[rows], crowding[listed[found]]) >= least)
    return np.where(near, listed[found], rows)


def leaders_of(vectors: Floats, crowding: Floats, least: float) -> Indices:
    """For each vector, an earlier one that leads it, having at least this likeness to it; or else itself."""
    leaders, listed = np.arange(len(vectors)), np.zeros(len(vectors), int)
    index = _new_index(*vectors.shape)
    for start in range(0, len(vectors), _BLOCK):
        rows = np.arange(start, min(start + _BLOCK, len(vectors)))
        leaders[rows] = _nearest(index, listed, vectors, crowding, rows, least)
        rows = rows[leaders[rows] == rows]
        block, free = vectors[rows].astype(np.float32), np.ones(len(rows), bool)
        alike = likeness(block @ block.T, crowding[rows, None], crowding[rows]) >= least
        for at in np.flatnonzero(np.triu(alike, 1).any(axis=1)).tolist():
            if free[at]:
                followers = at + 1 + np.flatnonzero((alike[at] & free)[at + 1 :])
                leaders[rows[followers]], free[followers] = rows[at], False
        listed[index.ntotal : index.ntotal + free.sum()] = rows[free]
        _add(index, block[free])
    return leaders


def nearest_of(vectors: Floats, crowding: Floats, rows: Indices, among: Indices, least: float) -> Indices:
    """For each of `rows`, its nearest `among` the others, if that has at least this likeness to it; or else itself."""
    if not len(rows):
        return rows
    _add(index := _new_index(len(among), vectors.shape[1]), vectors[among].astype(np.float32))
    blocks = np.array_split(rows, len(rows) // _BLOCK + 1)
    return np.concatenate([_nearest(index, among, vectors, crowding, block, least) for block in blocks])


class Unions:
    """Items that are joined pair by pair. Each set is known by one of its items, its root."""

    def __init__(self, count: int) -> None:
        self._parents = list(range(count))

    def root(self, item: int) -> int:
        while (parent := self._parents[item]) != item:
            self._parents[item], item = self._parents[parent], self._parents[parent]
        return item

    def join(self, kept: int, other: int) -> None:
        self._parents[self.root(other)] = self.root(kept)

    def roots(self) -> Indices:
        return np.array([self.root(item) for item in range(len(self._parents))], int)


def average_linkage(means: Floats, crowding: Floats, weights: Floats, levels: Iterable[float]) -> Indices:
    """Each cluster's root, once neighbours are joined whose members' mean likeness reaches each level in turn.

    The mean similarity of two clusters' members is the product of their mean vectors, so no pair is ever listed.
    """
    state = np.column_stack([means, crowding]).astype(np.float32)
    weights, unions = weights.astype(float), Unions(len(means))
    for level in levels:
        if len(live := np.unique(unions.roots())) < 2:
            break
        vectors, floors = np.ascontiguousarray(state[live, :-1]), state[live, -1]
        _add(index := _new_index(*vectors.shape), vectors)
        similarity, nearest = index.search(vectors, min(_NEIGHBOURS + 1, len(live)))
        alike = likeness(np.maximum(similarity, -1), floors[:, None], floors[nearest])
        rows, columns = np.nonzero((alike >= level) & (nearest >= 0))
        order = np.argsort(-alike[rows, columns], kind="stable")
        for pair in np.column_stack([live[rows], live[nearest[rows, columns]]])[order].tolist():
            first, second = map(unions.root, pair)
            one, other = state[first], state[second]
            if first != second and likeness(one[:-1] @ other[:-1], one[-1], other[-1]) >= level:
                weights[first] += weights[second]
                one += (other - one) * (weights[second] / weights[first])
                unions.join(first, second)
    return unions.roots()


def members_of(labels: Indices) -> list[Indices]:
    """The rows of each label, in the labels' order."""
    order = np.argsort(labels, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(labels[order])) + 1) if len(labels) else []
