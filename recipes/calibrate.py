"""Fits the shipped calibration on held-out brands: python recipes/calibrate.py DATA OUT

OUT holds the ONNX files, and gets `calibration.safetensors`.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import corpus
import held_out
import numpy as np

from logoscope.core.boxes import as_boxes
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.name.calibration import Calibration
from logoscope.recognition.name.namer import Namer
from logoscope.recognition.name.senses import Senses
from logoscope.recognition.networks import Networks
from logoscope.recognition.plans import DEFAULT_PLAN, Plan
from logoscope.training.open_set.calibration import Examples, Trial
from logoscope.training.open_set.mining import gather_cohorts, mine_decoys

# Where fitting starts, in the order of each model's evidence; the last of each is the bias.
START = {
    "shape": [12, 7, -1.4, -1, -3, -5, -8, -0.6, -1, 0.1, 0.5, -2, -10],
    "placed": [-0.3, 0, -1, 1, 0.3, -1, -0.5, -2, 2.5, 0, 2],
    "verified": [10, -4, -4, 5, 0.5, -1, 0.1, -1],
    "named": [0.45, -0.5, 5, -16, -1, -2.5],
    "misspelt": [0.4, 1, 0.6, -6],
    "rarity": [0.5],
}
# Some weights keep their start, as the trials can't show them. A reference's likeness to the cohort varies only from
# brand to brand, and the brands are few. The labels don't agree whether a symbol and its name are one logo. The
# verifier sees only boxes that the other evidence picked. No trial has a brand's word in another use, as "pizza" has.
FREE, FIXED = 0.1, 1e6
HOLDS = {
    "shape": [*[FREE] * 4, FIXED, *[FREE] * 8],
    "placed": [*[FREE] * 8, FIXED, FREE, FREE],
    "verified": [FREE, FIXED, FREE, FIXED, FIXED, FIXED, FREE, FREE],
    "misspelt": [FIXED, FIXED, FREE, FREE],
    "named": [FIXED, FREE, FREE, FIXED, FIXED, FREE],
}
STRANGERS = 4  # Each gallery is tried on its own brands' photos, and on one in so many of the others.


def remembering(verify):
    """`verify`, which embeds no crop twice."""
    known = {}

    def cached(crops):
        keys = [hash(crop.tobytes()) for crop in crops]
        if new := [at for at, key in enumerate(keys) if key not in known]:
            known.update(zip([keys[at] for at in new], verify(crops[new]), strict=True))
        return np.stack([known[key] for key in keys])

    return cached


def search(photos: dict[str, list[Trial]], galleries: list[Gallery], calibration: Calibration, plan: Plan, verify):
    """The examples to fit on; and for each kind of photo, each gallery's brands' scores and truths, and their logos."""
    examples, outcomes = Examples(calibration), defaultdict(list)
    every = [(kind, trial) for kind, own in photos.items() for trial in own]
    for number, gallery in enumerate(galleries):
        namer = Namer(
            gallery, replace(calibration, rarity=np.zeros(1)), Senses.of(gallery.networks)._replace(verify=verify)
        )
        own = {*gallery.brands, *(f"not {brand}" for brand in gallery.brands)}
        tried = [pair for at, pair in enumerate(every) if own & {*pair[1].brands} or (at + number) % STRANGERS == 0]
        judged, logos = defaultdict(list), defaultdict(lambda: defaultdict(int))
        for (kind, trial), found in zip(
            tried, examples.search(namer, gallery.brands, [one for _, one in tried], plan), strict=True
        ):
            found = [one for one in found if one.basis != "mention"]
            truth = trial.boxed(found).judge(as_boxes([one.box for one in found]), [one.brand for one in found])
            for one, right in zip(found, truth, strict=True):
                judged[one.brand] += [(one.score, right)] * int(right >= 0)
            for brand in trial.brands:
                logos[brand][kind] += 1
        for brand in gallery.brands:
            if logos[brand]:
                kind = max(logos[brand], key=logos[brand].get) + ("" if gallery.entries else " by name")
                outcomes[kind].append(
                    (np.reshape(sorted(judged[brand], reverse=True), (-1, 2)), sum(logos[brand].values()))
                )
    return examples, outcomes


def report(outcomes) -> None:
    """Prints each kind's mean average precision and recall at 0.5, and how often each band of scores is right."""
    for kind, brands in sorted(outcomes.items()):
        precision = [
            (own[:, 1].cumsum() / np.arange(1, len(own) + 1) * own[:, 1]).sum() / logos for own, logos in brands
        ]
        recall = [own[own[:, 0] >= 0.5, 1].sum() / logos for own, logos in brands]
        print(f"{kind}: {100 * np.mean(precision):.1f} / {np.mean(recall):.0%}", end="; ")
    scores, right = np.concatenate([own for brands in outcomes.values() for own, _ in brands]).T
    for low, high in pairwise((0.1, 0.3, 0.5, 0.7, 0.9, 1)):
        band = (scores > low) & (scores <= high)
        print(
            f"\n{low} to {high}: {band.sum()} boxes, mean {scores[band].mean():.2f}, {right[band].mean():.0%} right",
            end="",
        )
    print(flush=True)


def calibrate(photos: dict[str, list[Trial]], galleries: list[Gallery], start: Calibration, verify) -> Calibration:
    """What is weighed depends on the fit, so it goes round: first without the verifier, which is slow."""
    calibration = start
    for plan in (replace(DEFAULT_PLAN, verified=0), DEFAULT_PLAN):
        examples, outcomes = search(photos, galleries, calibration, plan, verify)
        calibration = examples.fitted(start, HOLDS)
        report(outcomes)
    return calibration


if __name__ == "__main__":
    data, out = map(Path, sys.argv[1:])
    networks, (training, unseen) = Networks(out), corpus.load(data)
    some = replace(training, backgrounds=training.backgrounds[::3], photos=training.photos[::4])
    cohorts = gather_cohorts(networks, training, mine_decoys(networks.finder, some, scenes=60))
    start = Calibration(*(np.float32(weights) for weights in START.values()), *cohorts)
    photos = held_out.trials(data, unseen, networks)
    galleries = [*held_out.galleries(data, unseen, networks), held_out.names_alone(photos, networks)]
    calibrate(photos, galleries, start, remembering(networks.verifier.embed)).save(out / "calibration.safetensors")
