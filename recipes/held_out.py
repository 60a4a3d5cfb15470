"""Search trials on the held-out brands: what the calibration is fitted on, and settings are chosen by."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path

import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.media.photos import read_photo
from logoscope.recognition.calibration import Calibration, Evidence, probability
from logoscope.recognition.embedder import Embedder
from logoscope.recognition.finder import Finder
from logoscope.recognition.gallery import Gallery, Reference
from logoscope.recognition.matcher import Candidates
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import log_uniform, pick
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.marks import Mark
from logoscope.synthesis.scene import Scene
from logoscope.training.open_set.calibration import fit_calibration, reported, run_trials, similarity_alone
from logoscope.training.open_set.corpus import Corpus, LabelledPhoto

GALLERY_SIZE = 8
SCENE_BRANDS = 60


def scene_mark(corpus: Corpus, number: int) -> Mark:
    return corpus.marks[number * len(corpus.marks) // SCENE_BRANDS]


def scenes(corpus: Corpus, count: int) -> list[LabelledPhoto]:
    """Synthetic photos of the held-out artwork, some of it mirrored or on its side. A mark's brand is its number."""
    rng, made = np.random.default_rng(0), []
    for _ in range(count):
        scene, boxes = Scene(any_ground(rng, corpus.backgrounds, 320, 384), rng), {}
        for number in rng.permutation(SCENE_BRANDS)[:4].tolist():
            turn = pick(rng, (np.fliplr, np.fliplr, np.rot90, *[np.asarray] * 7))
            mark = Mark(np.ascontiguousarray(turn(scene_mark(corpus, number).rgba)))
            if placed := scene.add(mark, log_uniform(rng, 30, 150)):
                boxes[str(number)] = placed.box
        made.append(LabelledPhoto(photograph(scene.picture, rng), as_boxes(list(boxes.values())), tuple(boxes)))
    return made


def described(data: Path, corpus: Corpus, finder: Finder, embedder: Embedder) -> list[tuple[LabelledPhoto, Candidates]]:
    """The held-out photos, photos that show no held-out brand, and scenes; each with its candidates."""
    streets = [read_photo(path).pixels for path in sorted(data.glob("scene-text/train/*"))]
    empty = [LabelledPhoto(pixels, as_boxes([]), ()) for pixels in (*corpus.backgrounds, *streets)]
    proposed = ((photo, *finder.propose(photo.pixels)) for photo in (*corpus.photos, *empty, *scenes(corpus, 180)))
    return [
        (photo, Candidates.describe(photo.pixels, boxes, scores, embedder))
        for photo, boxes, scores in proposed
        if len(boxes)
    ]


def galleries(corpus: Corpus, embedder: Embedder, count: int = 18) -> list[tuple[Gallery, set[int]]]:
    """Galleries of real brands, from one or five crops, and artwork; each with the ids of its crops' photos."""
    rng, examples = np.random.default_rng(0), defaultdict(list)
    for photo in (*corpus.photos, *corpus.crops):
        for (left, top, right, bottom), brand in zip(photo.boxes.astype(int).clip(0), photo.brands, strict=True):
            if min(right - left, bottom - top) >= 28:
                examples[brand].append((photo, Reference(brand, photo.pixels[top:bottom, left:right])))
    made = []
    for number in range(count):
        real, crops = rng.permutation(sorted(examples))[: GALLERY_SIZE // 2], 5 if number % 3 else 1
        chosen = [examples[brand][at] for brand in real for at in rng.permutation(len(examples[brand]))[:crops]]
        artwork = rng.permutation(SCENE_BRANDS)[: GALLERY_SIZE // 2].tolist()
        references = [crop for _, crop in chosen] + [Reference(str(at), scene_mark(corpus, at).rgba) for at in artwork]
        made.append((Gallery(embedder=embedder).extended(references), {id(photo) for photo, _ in chosen}))
    return made


def calibrate(data: Path, corpus: Corpus, finder: Finder, embedder: Embedder, crowd: np.ndarray) -> Calibration:
    """Fits without the closer look, then with it, and prints how often each band of scores is right."""
    photos, enrolled = described(data, corpus, finder, embedder), galleries(corpus, embedder)
    calibration = similarity_alone(crowd)
    for _ in range(2):
        trials = [
            trial
            for gallery, used in enrolled
            for trial in run_trials(gallery, calibration, [pair for pair in photos if id(pair[0]) not in used])
        ]
        calibration = fit_calibration(trials, calibration)
    features, right = reported(trials, calibration)
    scores = probability(features @ calibration.weights + calibration.bias)
    print(dict(zip(Evidence._fields, calibration.weights.tolist(), strict=True)), calibration.bias)
    for low, high in pairwise((0.1, 0.3, 0.5, 0.7, 0.9, 1)):
        band = (scores > low) & (scores <= high)
        print(f"{low} to {high}: {band.sum()} boxes, mean {scores[band].mean():.2f}, {right[band].mean():.0%} right")
    return calibration
