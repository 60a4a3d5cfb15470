"""Scores the generator of named logos: python benchmarks/named.py DATA/bands/metal [--model RUN]

It needs rapidocr-onnxruntime, a reader that takes no part in training. Training sets made-up words, never these names.
"""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rapidocr_onnxruntime import RapidOCR

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.parallel import core_count
from logoscope.evaluation.generation import closest_logos
from logoscope.generator.logos import crop_logo, read_logos
from logoscope.generator.named.design import Design
from logoscope.generator.named.fields import Field, drawn_field
from logoscope.generator.named.sampling import FIELD_SIDE, NamedGenerator
from logoscope.generator.named.traits import Traits
from logoscope.generator.sampling import GeneratedLogo, LogoGenerator
from logoscope.metrics import generation as metrics
from logoscope.metrics.generation_features import FeatureNetworks
from logoscope.training.loop import make_accelerator

NAMES = (
    *("Ashen Tide", "Wolfspire", "Hollow Crown", "Nightmarrow", "Black Orchard", "Vexmoor", "Frost Oracle"),
    *("Quarry Saints", "Dreadhelm", "Pale Harvest", "Juniper Wake", "Cinderfall", "Rust Prophet", "Zealot 77"),
    *("Gloomward", "Storm Abbey", "Ebonthrone", "Lichgate", "Winter Plague", "Ymbrax"),
)
SIZE = 256  # as the generator without names is scored


class PlainType(NamedGenerator):
    """The same names in the same fonts and colours, as type."""

    def _field(self, design: Design) -> Field:
        return drawn_field(self.lines, design.face, Traits(), design.dice, FIELD_SIDE)


class Unworn(NamedGenerator):
    """Without the network."""

    def _field(self, design: Design) -> Field:
        return self._unworn(design)[0]


class Reader:
    def __init__(self) -> None:
        threads = {"intra_op_num_threads": core_count(), "inter_op_num_threads": 1}
        self._ocr = RapidOCR(det_limit_side_len=SIZE, **threads)

    def reads(self, pixels: Pixels, name: str) -> bool:
        """Every letter and no other, in order. Case and spaces don't count: a logo chooses its own."""
        found = self._ocr(np.ascontiguousarray(pixels[..., ::-1]), use_cls=False)[0] or []
        return "".join("".join(text for _, text, _ in found).split()).casefold() == name.replace(" ", "").casefold()


def pair_distance(groups: Sequence[Floats]) -> float:
    """The mean cosine distance between two unit vectors of one group."""
    return float(np.mean([1 - one @ other for group in groups for one, other in itertools.combinations(group, 2)]))


def unit(features: Floats) -> Floats:
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def seconds_for_sixteen(model: Path | None) -> float:
    times = []
    for name in NAMES[:5]:
        with tempfile.TemporaryDirectory() as out:
            command = [sys.executable, "-m", "logoscope", "gan", "sample", "--text", name, "--out", out]
            started = time.perf_counter()
            subprocess.run([*command, *(["--model", model] if model else [])], check=True, capture_output=True)
            times.append(time.perf_counter() - started)
    return float(np.median(times))


def main() -> None:
    rows = {
        "default": (NamedGenerator, 0.5),
        "plain fonts": (PlainType, 0.5),
        "without the network": (Unworn, 0.5),
        **{f"wildness {wildness}": (NamedGenerator, wildness) for wildness in (0, 1)},
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("real", type=Path, help="the logos to compare with, such as DATA/bands/metal")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--each", type=int, default=12, help="samples of each name")
    parser.add_argument("--rows", nargs="*", choices=[*rows, "no name", "time"], default=[*rows, "no name", "time"])
    parser.add_argument("--names", nargs="+", default=NAMES)
    options = parser.parse_args()
    logos, networks, reader = read_logos(options.real), FeatureNetworks(make_accelerator()), Reader()
    real, each = networks(logo.square(SIZE) for logo in logos), options.each
    names = [name for name in options.names for _ in range(each)]

    def row(label: str, samples: Sequence[GeneratedLogo]) -> None:
        fake = networks(sample.pixels for sample in samples)
        inks = metrics.shape_features(crop_logo("", sample.pixels).mask for sample in samples)
        likeness = np.array([match.likeness for match in closest_logos(samples, logos)])
        cells = (
            f"{np.mean([reader.reads(sample.pixels, name) for sample, name in zip(samples, names, strict=True)]):.1%}",
            f"{metrics.kernel_distance(real.inception, fake.inception):.4f}",
            f"{metrics.frechet_distance(real.dino, fake.dino):.0f}",
            *(f"{pair_distance(np.split(own, len(options.names))):.2f}" for own in (unit(fake.dino), inks)),
            f"{pair_distance([unit(fake.dino)[start::each] for start in range(each)]):.2f}",
            f"{np.mean(likeness >= metrics.NEAR_COPY):.1%}",
        )
        print("|", " | ".join([label, *cells]), "|", flush=True)

    heads = "read exactly | KID | DINOv2 distance | apart in DINOv2 | apart in strokes | two names apart | near copies"
    print(f"| samples | {heads} |\n|---|{'--:|' * 7}")
    for label in filter(rows.__contains__, options.rows):
        kind, wildness = rows[label]
        generators = {name: kind(name, options.model, SIZE, wildness) for name in options.names}
        row(label, [generators[name].sample(number) for number, name in enumerate(names)])
    if "no name" in options.rows:
        row("no name", list(LogoGenerator(size=SIZE).samples(len(names))))
    apart = (pair_distance([own]) for own in (unit(real.dino), metrics.shape_features(logo.mask for logo in logos)))
    print(f"| the {len(logos)} real logos | | | | {' | '.join(f'{value:.2f}' for value in apart)} | | |")
    if "time" in options.rows:
        print(f"\n16 samples as PNG and SVG, with start-up: {seconds_for_sixteen(options.model):.1f} s")


if __name__ == "__main__":
    main()
