"""Search trials on the held-out brands: what the calibration is fitted on, and settings are chosen by."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.media.photos import read_photo
from logoscope.recognition.embedder import Embedder
from logoscope.recognition.finder import Finder
from logoscope.recognition.gallery import Gallery, Reference
from logoscope.recognition.matcher import Candidates
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import log_uniform
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.scene import Scene
from logoscope.training.calibration import Trial, run_trials
from logoscope.training.corpus import Corpus, LabelledPhoto

GALLERY_SIZE = 8


def scenes(corpus: Corpus, count: int) -> list[LabelledPhoto]:
    """Synthetic photos of the held-out artwork. A mark's brand is its number."""
    rng, made = np.random.default_rng(0), []
    for _ in range(count):
        scene = Scene(any_ground(rng, corpus.backgrounds, 320, 384), rng)
        chosen = rng.permutation(len(corpus.marks))[:4].tolist()
        placed = {str(index): scene.add(corpus.marks[index], log_uniform(rng, 30, 150)) for index in chosen}
        shown = {brand: logo.box for brand, logo in placed.items() if logo}
        made.append(LabelledPhoto(photograph(scene.picture, rng), as_boxes(list(shown.values())), tuple(shown)))
    return made


def described(data: Path, corpus: Corpus, finder: Finder, embedder: Embedder) -> list[tuple[LabelledPhoto, Candidates]]:
    """The held-out photos, photos that show no held-out brand, and scenes; each with its candidates."""
    streets = [read_photo(path).pixels for path in sorted(data.glob("scene-text/train/*"))]
    empty = [LabelledPhoto(pixels, as_boxes([]), ()) for pixels in (*corpus.backgrounds, *streets)]
    proposed = ((photo, *finder.propose(photo.pixels)) for photo in (*corpus.photos, *empty, *scenes(corpus, 120)))
    return [
        (photo, Candidates.describe(photo.pixels, boxes, scores, embedder))
        for photo, boxes, scores in proposed
        if len(boxes)
    ]


def trials(
    corpus: Corpus, photos: list[tuple[LabelledPhoto, Candidates]], embedder: Embedder, crowd: np.ndarray
) -> list[Trial]:
    """Galleries of eight brands: real ones from one or five crops, and artwork. No crop's own photo is searched."""
    rng, examples = np.random.default_rng(0), defaultdict(list)
    for photo in (*corpus.photos, *corpus.crops):
        for (left, top, right, bottom), brand in zip(photo.boxes.astype(int).clip(0), photo.brands, strict=True):
            if min(right - left, bottom - top) >= 28:
                examples[brand].append((photo, photo.pixels[top:bottom, left:right]))
    found = []
    for number in range(24):
        real = rng.permutation(sorted(examples))[: GALLERY_SIZE // 2].tolist()
        count = 5 if number % 3 else 1
        chosen = [
            (brand, *examples[brand][at]) for brand in real for at in rng.permutation(len(examples[brand]))[:count]
        ]
        references = [Reference(brand, crop) for brand, _, crop in chosen]
        artwork = rng.permutation(len(corpus.marks))[: GALLERY_SIZE // 2].tolist()
        references += [Reference(str(index), corpus.marks[index].rgba) for index in artwork]
        used = {id(photo) for _, photo, _ in chosen}
        others = [pair for pair in photos if id(pair[0]) not in used]
        found += run_trials(Gallery(embedder=embedder).extended(references), crowd, others)
    return found
