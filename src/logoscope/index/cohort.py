"""A plain shape is near to many things, so a similarity counts only beside that of unrelated logos."""

import numpy as np

from logoscope.core.arrays import Floats

_NEIGHBOURS = 10
_BLOCK = 4096


def crowding(vectors: Floats, cohort: Floats) -> Floats:
    """Each vector's mean similarity to its nearest few in the cohort."""
    others = cohort.astype(np.float32).T
    blocks = (block.astype(np.float32) @ others for block in np.array_split(vectors, len(vectors) // _BLOCK + 1))
    return np.concatenate([np.partition(one, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:].mean(axis=1) for one in blocks])
