"""Descriptions as few bytes."""

import struct
from collections.abc import Iterator

import numpy as np

from logoscope.core.arrays import Floats, Indices
from logoscope.recognition.describe.embedder import DIMENSIONS
from logoscope.recognition.describe.reader import Reading
from logoscope.recognition.spelling import BLANK, CLASSES

# A unit vector's coordinates are near to normal, and these 16 levels give that the least error (Lloyd and Max).
_HALF = np.array([0.1284, 0.3881, 0.6568, 0.9424, 1.2562, 1.6181, 2.0690, 2.7326], np.float32)
LEVELS = np.concatenate([-_HALF[::-1], _HALF]) / np.float32(DIMENSIONS**0.5)
CODE_BYTES = DIMENSIONS // 2
_EDGES = (LEVELS[1:] + LEVELS[:-1]) / 2
_PAIRS = np.column_stack([np.tile(LEVELS, 16), np.repeat(LEVELS, 16)])  # for each byte

_LINE = struct.Struct("<5fH")  # its place, and the number of its letters' entries
_STEP = 1 / 16  # of a log-probability
_LEAST, _UNLISTED = -7.0, -11.0  # A letter under the first counts as the second.
_MOST_LETTERS = 4  # of one frame
_LAST, _ALONE = 0x80, 0x40  # flags beside a class: the frame's last entry, and one that is certain and has no odds


def encode_vectors(vectors: Floats) -> Indices:
    """Four bits for each coordinate, as FAISS lays out the codes of a product quantiser."""
    levels = np.searchsorted(_EDGES, vectors).astype(np.uint8)
    return levels[:, ::2] | levels[:, 1::2] << 4


def decode_vectors(codes: Indices) -> Floats:
    vectors = _PAIRS.take(codes, axis=0).reshape(len(codes), DIMENSIONS)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def encode_reading(reading: Reading) -> bytes:
    """Its line; a byte for each likely letter of each frame; and a byte of odds for each of those that is in doubt."""
    classes = np.argsort(-reading.frames, axis=1, kind="stable")[:, :_MOST_LETTERS]
    odds = np.take_along_axis(reading.frames, classes, axis=1)
    counts = np.maximum((odds > _LEAST).sum(axis=1, keepdims=True), 1)
    kept, last = np.arange(_MOST_LETTERS) < counts, np.arange(_MOST_LETTERS) == counts - 1
    entries = (classes | _LAST * last | _ALONE * (counts == 1))[kept]
    steps = np.rint(-odds[kept & (counts > 1)] / _STEP)
    return _LINE.pack(*reading.line, len(entries)) + np.concatenate([entries, steps]).astype(np.uint8).tobytes()


def decode_readings(content: bytes) -> Iterator[Reading]:
    start = 0
    while start < len(content):
        *line, count = _LINE.unpack_from(content, start)
        entries = np.frombuffer(content, np.uint8, count, start + _LINE.size)
        last, doubtful, odds = entries >= _LAST, entries & _ALONE == 0, np.zeros(count, np.float32)
        steps = np.frombuffer(content, np.uint8, np.count_nonzero(doubtful), start + _LINE.size + count)
        odds[doubtful] = steps * -_STEP
        frames = np.full((np.count_nonzero(last), CLASSES), _UNLISTED, np.float32)
        frames[:, BLANK] = _LEAST
        frames[np.cumsum(last) - last, entries % _ALONE] = odds
        yield Reading.of(np.array(line, np.float32), frames)
        start += _LINE.size + count + len(steps)
