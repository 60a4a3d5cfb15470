"""Crops that are no enrolled logo: decoys for the embedder to learn from, and the calibration's crowd."""

import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.boxes import area, as_boxes, intersection
from logoscope.media.crops import cut
from logoscope.recognition.embedder import Embedder
from logoscope.recognition.finder import Finder
from logoscope.synthesis.views import view
from logoscope.training.open_set.corpus import Corpus
from logoscope.training.open_set.finder_data import SceneSampler


def mine_decoys(finder: Finder, corpus: Corpus, crop_size: tuple[int, int], scenes: int = 600) -> Pixels:
    """What the finder proposes that is no labelled logo, nor a part of one. A few are unlabelled logos or lettering."""
    rng, sampler = np.random.default_rng(0), SceneSampler(corpus)
    pictures = [(pixels, as_boxes([])) for pixels in corpus.backgrounds]
    pictures += [(photo.pixels, photo.boxes) for photo in corpus.photos]
    pictures += [sampler.scene(rng)[:2] for _ in range(scenes)]
    crops = []
    for pixels, labelled in pictures:
        boxes, _ = finder.propose(pixels)
        elsewhere = intersection(boxes, labelled).sum(axis=1) < 0.12 * area(boxes)
        crops.append(cut(pixels, boxes[elsewhere][:12], *crop_size))
    return np.concatenate(crops)


def gather_crowd(embedder: Embedder, corpus: Corpus, decoys: Pixels, size: int = 3072) -> Floats:
    """Embeddings of the most logo-like decoys, and as many of other logos, each seen once."""
    rng = np.random.default_rng(0)
    embeddings, wholeness = embedder.embed(decoys[rng.permutation(len(decoys))[: 3 * size]])
    marks = rng.permutation(len(corpus.marks))[: size // 2]
    views = np.concatenate([embedder.cut(*view(corpus.marks[index], corpus.backgrounds, rng)) for index in marks])
    return np.concatenate([embeddings[np.argsort(-wholeness)[: size // 2]], embedder.embed(views)[0]])
