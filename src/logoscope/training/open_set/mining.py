"""Crops that are no enrolled logo: decoys for the embedder to learn from, and the calibration's cohorts."""

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.boxes import area, as_boxes, intersection
from logoscope.recognition.describe.finder import Finder
from logoscope.recognition.name.verifier import square_crop
from logoscope.recognition.networks import Networks
from logoscope.synthesis.views import view
from logoscope.training.open_set.corpus import Corpus, Crop, on_paper
from logoscope.training.open_set.finder_data import SceneSampler


def mine_decoys(finder: Finder, corpus: Corpus, scenes: int = 300) -> list[Crop]:
    """What the finder proposes that is no labelled logo, nor a part of one. A few are unlabelled logos or lettering."""
    rng, sampler = np.random.default_rng(0), SceneSampler(corpus)
    pictures = [(pixels, as_boxes([])) for pixels in corpus.backgrounds]
    pictures += [(photo.pixels, photo.boxes) for photo in corpus.photos]
    pictures += [(pixels, labels.boxes) for pixels, labels, _ in (sampler.scene(rng) for _ in range(scenes))]
    decoys = []
    for pixels, labelled in pictures:
        boxes = finder.propose(pixels).boxes
        elsewhere = intersection(boxes, labelled).sum(axis=1) < 0.12 * area(boxes)
        decoys += [(pixels, box[None]) for box in boxes[elsewhere][:8]]
    return decoys


def gather_cohorts(networks: Networks, corpus: Corpus, decoys: list[Crop], size: int = 2400) -> tuple[Floats, Floats]:
    """The embedder's and the verifier's vectors of the most logo-like decoys, and of other logos, each seen once."""
    rng, embedder = np.random.default_rng(0), networks.embedder
    decoys = [decoys[at] for at in rng.permutation(len(decoys))[:size]]
    wholeness = embedder.embed(np.concatenate([embedder.cut(*decoy) for decoy in decoys]))[1]
    crops = [decoys[at] for at in np.argsort(-wholeness)[: size * 2 // 5]]
    while len(crops) < size:
        mark = corpus.any_mark(rng)
        crops.append(view(mark, corpus.backgrounds, rng) if rng.random() < 0.7 else on_paper(mark))
    embeddings = embedder.embed(np.concatenate([embedder.cut(*crop) for crop in crops]))[0]
    return embeddings, networks.verifier.embed(np.stack([square_crop(*crop) for crop in crops]))
