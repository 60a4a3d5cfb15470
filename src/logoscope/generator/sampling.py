"""Drawing logos from a trained generator. Needs no PyTorch.

Every number stands for one logo, the same on every call. Seed S covers the numbers from S × 1,000,000 on.
"""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.errors import LogoscopeError
from logoscope.core.files import atomic_path
from logoscope.core.parallel import ordered_map
from logoscope.core.written import Written
from logoscope.generator.card import ONNX, Colour, GeneratorCard, Look
from logoscope.generator.ink import from_canvas
from logoscope.generator.logos import ground_colour
from logoscope.generator.tracing import trace
from logoscope.media.artwork.matting import lift
from logoscope.media.crops import resize
from logoscope.media.drawing import encode_picture
from logoscope.recognition.networks import shipped_networks
from logoscope.runtime.session import SHIPPED, Session

NUMBERS_PER_SEED = 1_000_000
MAX_SIZE = 2048
CODE_HEAD = 2  # The network's input is the aspect, the truncation and then the latent.


@dataclass(frozen=True)
class GeneratedLogo:
    name: str  # safe as a file's stem
    pixels: Pixels  # RGB, on its ground
    rgba: Pixels  # the logo alone
    ground: Colour

    def png(self, transparent: bool = False) -> bytes:
        return encode_picture(self.rgba if transparent else self.pixels, ".png")

    def svg(self, transparent: bool = False) -> str:
        return trace(self.rgba, None if transparent else self.ground)


class _Design(NamedTuple):
    name: str
    latent: Floats
    look: Look


def _check(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise LogoscopeError(f"the {name} must lie between {low:,} and {high:,}, not at {value:,}")


def _mixed(first: Colour, second: Colour, share: float) -> Colour:
    red, green, blue = (round(start + (end - start) * share) for start, end in zip(first, second, strict=True))
    return red, green, blue


def _towards(first: Floats, second: Floats, share: float) -> Floats:
    """Along the arc, where latents are as long as in training; the straight line runs through bland, short ones."""
    angle = math.acos(np.clip(first @ second / np.linalg.norm(first) / np.linalg.norm(second), -1, 1))
    if angle < 1e-3:
        return first
    return (first * math.sin((1 - share) * angle) + second * math.sin(share * angle)) / math.sin(angle)


def _painted(name: str, mask: Pixels, look: Look) -> GeneratedLogo:
    shades = np.linspace(look.ground, look.ink, 256).round().astype(np.uint8)
    rgba = np.dstack([np.broadcast_to(shades[-1], (*mask.shape, 3)), mask])
    return GeneratedLogo(name, cv2.LUT(cv2.merge([mask] * 3), shades[None]), rgba, look.ground)


class LogoGenerator:
    """The shipped generator, or the one in a folder that training wrote. Several threads may use it at once.

    `truncation` under 1 trades variety for tidier samples.
    """

    def __init__(self, model: Path | None = None, size: int | None = None, truncation: float = 1.0) -> None:
        self.card = GeneratorCard.load(model or SHIPPED)
        self.size, self.truncation = self.card.size if size is None else size, truncation
        _check("size", self.size, 16, MAX_SIZE)
        _check("truncation", truncation, 0, 2)
        self._session = Session((model or SHIPPED) / ONNX)
        self._latent_size = (self._session.input_shape()[1] or 0) - CODE_HEAD

    def sample(self, number: int) -> GeneratedLogo:
        return self._draw(self._design(number))

    def samples(self, count: int, seed: int = 0) -> Iterator[GeneratedLogo]:
        _check("count", count, 1, NUMBERS_PER_SEED)
        _check("seed", seed, 0, 2**63)
        return ordered_map(self.sample, range(seed * NUMBERS_PER_SEED, seed * NUMBERS_PER_SEED + count))

    def variations(self, number: int, count: int, strength: float = 0.3, seed: int = 0) -> Iterator[GeneratedLogo]:
        """Relatives of a sample, in its look. At `strength` 0 they are the sample; at 1, unrelated shapes."""
        _check("count", count, 1, NUMBERS_PER_SEED)
        _check("strength", strength, 0, 1)
        _check("seed", seed, 0, 2**63)
        name, latent, look = self._design(number)

        def vary(index: int) -> GeneratedLogo:
            other = np.random.default_rng([number, index + 1, 1]).standard_normal(len(latent))
            return self._draw(_Design(f"{name}-like-{index:03}", _towards(latent, other, strength), look))

        return ordered_map(vary, range(seed * NUMBERS_PER_SEED, seed * NUMBERS_PER_SEED + count))

    def interpolation(self, first: int, second: int, count: int) -> Iterator[GeneratedLogo]:
        """Even steps from one sample to another, both included."""
        _check("count", count, 2, NUMBERS_PER_SEED)
        start, end = self._design(first), self._design(second)

        def step(index: int) -> GeneratedLogo:
            share = index / (count - 1)
            look = Look(
                start.look.aspect ** (1 - share) * end.look.aspect**share,
                _mixed(start.look.ink, end.look.ink, share),
                (start if share < 0.5 else end).look.ground,
            )
            name = f"{start.name}-to-{second:06}-{index:03}"
            return self._draw(_Design(name, _towards(start.latent, end.latent, share), look))

        return ordered_map(step, range(count))

    def _design(self, number: int) -> _Design:
        _check("sample's number", number, 0, 10**30)
        rng = np.random.default_rng(number)
        latent = rng.standard_normal(self._latent_size)
        return _Design(f"logo-{number:06}", latent, self.card.looks[rng.integers(len(self.card.looks))])

    def _draw(self, design: _Design) -> GeneratedLogo:
        code = np.concatenate([[design.look.aspect, self.truncation], design.latent]).astype(np.float32)
        picture = self._session.run(code[None])[0][0] / 2 + 0.5
        if len(picture) == 1:
            return _painted(design.name, from_canvas(picture[0], design.look.aspect, self.size), design.look)
        pixels = resize((cv2.merge(list(picture)) * 255).round().clip(0, 255).astype(np.uint8), self.size, self.size)
        ground = ground_colour(pixels)
        return GeneratedLogo(design.name, pixels, lift(pixels, np.array(ground, np.int16)), ground)


def finder_confidences(pixels: Pixels) -> Floats:
    """The shipped finder's score for each logo that it sees."""
    return shipped_networks().finder.propose(pixels).scores


def best_of(
    samples: Iterable[GeneratedLogo], count: int, confidences: Callable[[Pixels], Floats] = finder_confidences
) -> list[GeneratedLogo]:
    """The samples in which a detector is surest of a logo, best first."""
    scored = ordered_map(lambda sample: (float(confidences(sample.pixels).max(initial=0)), sample), samples)
    return [sample for _, sample in heapq.nlargest(count, scored, key=lambda pair: pair[0])]


def save_samples(
    samples: Iterable[GeneratedLogo], out: Path, transparent: bool = False, svg: bool = False
) -> list[Path]:
    """Write a PNG of each sample, and with `svg` its tracing too. A file with other content is never replaced."""

    def encode(sample: GeneratedLogo) -> dict[Path, bytes]:
        files = {out / f"{sample.name}.png": sample.png(transparent)}
        return files | ({out / f"{sample.name}.svg": sample.svg(transparent).encode()} if svg else {})

    paths, written = [], Written(out, "gan-sample")
    for files in ordered_map(encode, samples):
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise LogoscopeError(f"{path} exists already and is another picture; choose a new folder")
            written.record([path.name], material=True)
            with atomic_path(path) as partial:
                partial.write_bytes(content)
            paths.append(path)
    return paths
