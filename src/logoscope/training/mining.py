"""Crops that are no enrolled logo: decoys for the embedder to learn from, and the calibration's crowd."""

import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.boxes import as_boxes, intersection
from logoscope.media.crops import cut
from logoscope.recognition.embedder import Embedder
from logoscope.recognition.finder import Finder
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.views import view
from logoscope.training.corpus import Corpus


def mine_decoys(finder: Finder, corpus: Corpus, crop_size: tuple[int, int], made_up_grounds: int = 300) -> Pixels:
    """What the finder proposes away from the labelled logos. A few are unlabelled logos or lettering."""
    rng, nothing = np.random.default_rng(0), as_boxes([])
    grounds = [photograph(any_ground(rng, corpus.backgrounds, 256, 256, 0), rng) for _ in range(made_up_grounds)]
    pictures = [(pixels, nothing) for pixels in (*corpus.backgrounds, *grounds)]
    crops = []
    for pixels, labelled in pictures + [(photo.pixels, photo.boxes) for photo in corpus.photos]:
        boxes, _ = finder.propose(pixels)
        crops.append(cut(pixels, boxes[~intersection(boxes, labelled).any(axis=1)][:16], *crop_size))
    return np.concatenate(crops)


def gather_crowd(embedder: Embedder, corpus: Corpus, decoys: Pixels, size: int = 3072) -> Floats:
    """Embeddings of the most logo-like decoys, and as many of other logos, each seen once."""
    rng = np.random.default_rng(0)
    embeddings, wholeness = embedder.embed(decoys[rng.permutation(len(decoys))[: 3 * size]])
    marks = rng.permutation(len(corpus.marks))[: size // 2]
    views = np.concatenate([embedder.cut(*view(corpus.marks[index], corpus.backgrounds, rng)) for index in marks])
    return np.concatenate([embeddings[np.argsort(-wholeness)[: size // 2]], embedder.embed(views)[0]])
