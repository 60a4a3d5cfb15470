"""Batches for the embedder: two views of each of some logos, and crops that show no whole logo."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import as_boxes, log_aspect
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import cut, resize
from logoscope.recognition.describe.embedder import HEIGHT, WIDTH
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import Rng, log_uniform, pick
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.invent import lockup
from logoscope.synthesis.lettered import chromed
from logoscope.synthesis.views import loosened, misplaced, view
from logoscope.training.open_set.corpus import Corpus, Crop, on_paper

_GROUP = 4  # Look-alikes that share a batch.
_NEIGHBOURS = 10  # They are drawn from this many nearest marks.
_CHROME = 0.12  # The share of second views that are metal badges.
_ON_PAPER = 0.3  # The share of first views that are the artwork itself, as a reference is.
_MISPLACED = 0.2  # The share of second views whose box is well off.


class PairBatch(NamedTuple):
    crops: Tensor  # the first view of each logo, then the second views in the same order, then the clutter
    marks: Tensor  # the library's index of each logo, or -1 for a real one
    taught: Tensor  # The last crops are these of the `Taught` ones.


class Taught(NamedTuple):
    """Crops of real photos, and the verifier's vector for each."""

    crops: Sequence[Crop]
    vectors: Tensor


def _fragment(box: Boxes, rng: Rng) -> Boxes:
    """A part of `box` that is too small to count as a hit."""
    size, share = box[0, 2:] - box[0, :2], rng.uniform(0.22, 0.52)
    longer = np.array([size[0] >= size[1], size[0] < size[1]])
    kept = size * share ** pick(rng, (longer, longer, longer, ~longer, np.full(2, 0.5)))
    start = box[0, :2] + (size - kept) * rng.uniform(-0.5, 1.5, 2).clip(0, 1)
    return as_boxes([*start, *(start + kept)])


def _surroundings(box: Boxes, rng: Rng) -> Boxes:
    """A box around `box` that is too large to count as a hit."""
    size = box[0, 2:] - box[0, :2]
    extra = size * (rng.uniform(2.3, 4) ** rng.dirichlet([1.5, 1.5]) - 1)
    start = box[0, :2] - extra * rng.random(2)
    return as_boxes([*start, *(start + size + extra)])


def _reweighted(mark: Mark, rng: Rng) -> Mark:
    """The mark in bolder strokes, as stitching and small print make them."""
    side = max(2, round(float(np.sqrt(mark.ink.size)) * rng.uniform(0.015, 0.035)))
    return Mark.from_mask(cv2.dilate(np.pad(mark.ink, side), np.ones((side, side), np.uint8)))


def _rearranged(mark: Mark, rng: Rng) -> Mark:
    """A symbol and its name in other proportions, and perhaps another layout: most brands have several."""
    emblem, name = sorted(map(mark.piece, mark.parts), key=lambda part: part.aspect)
    return lockup(rng, emblem, name) if emblem.aspect < 2.5 < name.aspect else mark


def varied(pixels: Pixels, box: Boxes, rng: Rng) -> tuple[Pixels, Boxes]:
    """A real logo, a little turned, at a lower resolution and perhaps in other colours."""
    size = box[0, 2:] - box[0, :2]
    scale = min(1.0, log_uniform(rng, 30, 100) / float(np.sqrt(size.prod())))
    width, height = np.maximum(size * scale * 1.4, 8).astype(int).tolist()
    turn = cv2.getRotationMatrix2D(tuple((box[0, :2] + size / 2).tolist()), rng.normal(0, 4), scale * 2)
    turn[:, 2] += [width, height] - (box[0, :2] + size / 2)
    own = resize(cv2.warpAffine(pixels, turn, (2 * width, 2 * height), borderMode=cv2.BORDER_REPLICATE), width, height)
    own = own[..., rng.permutation(3)] if rng.random() < 0.4 else own
    own = 255 - own if rng.random() < 0.3 else own
    centre, half = np.array([width, height]) / 2, size * scale / 2
    return photograph(np.ascontiguousarray(own, np.float32), rng), as_boxes([*(centre - half), *(centre + half)])


class PairSampler:
    """Draws batches in which marks meet the ones that the network last found most like them."""

    def __init__(self, corpus: Corpus, pairs: int, decoys: Sequence[Crop] = (), taught: Taught | None = None) -> None:
        """`decoys` are boxes that a finder proposed and that show no logo."""
        self._corpus, self._size, self._pairs, self._decoys = corpus, (WIDTH, HEIGHT), pairs, decoys
        self._real, self._taught = list(corpus.real_logos(14).values()), taught

    def batches(self, rng: Rng, memory: Tensor) -> Iterator[PairBatch]:
        """`memory` holds each mark's latest embedding, or zeros, and is updated by the caller."""
        real_count = min(len(self._real), self._pairs // 7)
        while True:
            indices = self._look_alikes(rng, memory, self._pairs - real_count)
            pairs = [self._synthetic_pair(self._corpus.marks[index], rng) for index in indices]
            pairs += [self._real_pair(self._real[at], rng) for at in rng.permutation(len(self._real))[:real_count]]
            crops = [
                cut(pixels, loosened(box, rng), *self._size)
                for side in zip(*pairs, strict=True)
                for pixels, box in side
            ]
            for _ in range(self._pairs // 6):
                pixels, box = pick(rng, pairs)[0]
                crops.append(cut(pixels, _fragment(box, rng), *self._size))
            crops += [self._too_wide(self._corpus.marks[index], rng) for index in indices[: self._pairs // 14]]
            crops += [self._clutter(rng)[None] for _ in range(max(1, self._pairs // 3))]
            taught = self._lesson(rng)
            crops += [self._shaken(self._taught.crops[at], rng) for at in taught if self._taught]
            marks = torch.tensor(indices + [-1] * real_count)
            yield PairBatch(torch.from_numpy(np.concatenate(crops)), marks, torch.tensor(taught, dtype=torch.long))

    def _lesson(self, rng: Rng) -> list[int]:
        """Some taught crops, each with two that the verifier finds like it."""
        if not self._taught:
            return []
        vectors = self._taught.vectors
        leaders = rng.permutation(len(vectors))[: max(1, self._pairs // 5)]
        nearest = (vectors[leaders] @ vectors.T).topk(min(3 * _NEIGHBOURS, len(vectors))).indices.tolist()
        return list(dict.fromkeys(at for own in nearest for at in (own[0], *rng.permutation(own[1:])[:2].tolist())))

    def _shaken(self, crop: Crop, rng: Rng) -> Pixels:
        pixels, box = varied(*crop, rng)
        return cut(pixels, loosened(box, rng), *self._size)

    def _look_alikes(self, rng: Rng, memory: Tensor, count: int) -> list[int]:
        seeds = rng.permutation(len(memory))[:count]
        leaders = seeds[: count // _GROUP]
        nearest = (memory[leaders] @ memory.T).topk(min(_NEIGHBOURS, len(memory))).indices.tolist()
        chosen = leaders.tolist()
        for leader, neighbours in zip(leaders, nearest, strict=True):
            if memory[leader].any():
                chosen += rng.permutation(neighbours)[: _GROUP - 2].tolist()
        return list(dict.fromkeys(chosen + seeds.tolist()))[:count]

    def _synthetic_pair(self, mark: Mark, rng: Rng) -> list[tuple[Pixels, Boxes]]:
        if rng.random() < 0.15:  # A mirrored or turned mark is, in effect, one more logo.
            mark = Mark(np.ascontiguousarray((np.fliplr(mark.rgba), np.rot90(mark.rgba))[rng.integers(2)]))
        first = _rearranged(mark, rng) if rng.random() < 0.3 and len(mark.parts) else mark
        second = _reweighted(mark, rng) if rng.random() < 0.12 and mark.ink.max() > 128 else mark
        chrome = rng.random() < _CHROME and mark.ink.max() > 128
        second = chromed(rng, second.within(128)) if chrome else second
        badly = rng.random() < _MISPLACED
        pixels, box = view(second, self._corpus.backgrounds, rng, 0.35 if badly else 0.08, 1 if chrome else 0.5)
        reference = (
            on_paper(first.within(128)) if rng.random() < _ON_PAPER else view(first, self._corpus.backgrounds, rng)
        )
        return [reference, (pixels, misplaced(box, rng) if badly else box)]

    def _too_wide(self, mark: Mark, rng: Rng) -> Pixels:
        pixels, box = view(mark, self._corpus.backgrounds, rng, margin=1)
        return cut(pixels, _surroundings(box, rng), *self._size)

    @staticmethod
    def _real_pair(examples: Sequence[tuple[Pixels, Boxes]], rng: Rng) -> list[tuple[Pixels, Boxes]]:
        """Two examples of a brand. A like shape makes it likely that both show the same one of its logos."""
        first, *others = (pick(rng, examples) for _ in range(6))
        second = min(others, key=lambda other: abs(log_aspect(other[1]) - log_aspect(first[1]))[0])
        return [varied(*first, rng), varied(*second, rng)]

    def _clutter(self, rng: Rng) -> Pixels:
        if len(self._decoys) and rng.random() < 0.85:
            decoy = np.rot90(cut(*pick(rng, self._decoys), *self._size)[0], pick(rng, (0, 0, 2)))[
                :, :: pick(rng, (1, -1))
            ]
            return np.ascontiguousarray(decoy[..., rng.permutation(3)] if rng.random() < 0.3 else decoy)
        height, width = (int(log_uniform(rng, 20, 110)) for _ in range(2))
        return resize(photograph(any_ground(rng, self._corpus.backgrounds, height, width, 0.8), rng), *self._size)
