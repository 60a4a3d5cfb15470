"""Drawing logos from a trained generator. Needs no PyTorch.

Every number stands for one logo, the same on every call. Seed S covers the numbers from S × 1,000,000 on.
"""

import heapq
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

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
DEFAULT_STRENGTH = 0.3

Design = TypeVar("Design")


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
    latent: Floats
    look: Look


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise LogoscopeError(f"the {name} must lie between {low:,} and {high:,}, not at {value:,}")


def _numbers(count: int, seed: int) -> range:
    check_range("count", count, 1, NUMBERS_PER_SEED)
    check_range("seed", seed, 0, 2**63)
    return range(seed * NUMBERS_PER_SEED, seed * NUMBERS_PER_SEED + count)


def mixed_look(start: Look, end: Look, share: float) -> Look:
    red, green, blue = (round(one + (other - one) * share) for one, other in zip(start.ink, end.ink, strict=True))
    aspect = start.aspect ** (1 - share) * end.aspect**share
    return Look(aspect, (red, green, blue), (start if share < 0.5 else end).ground)


def towards(first: Floats, second: Floats, share: float) -> Floats:
    """Along the arc, where latents are as long as in training; the straight line runs through bland, short ones."""
    angle = math.acos(np.clip(first @ second / np.linalg.norm(first) / np.linalg.norm(second), -1, 1))
    if angle < 1e-3:
        return first
    return (first * math.sin((1 - share) * angle) + second * math.sin(share * angle)) / math.sin(angle)


def painted(name: str, mask: Pixels, look: Look) -> GeneratedLogo:
    shades = np.linspace(look.ground, look.ink, 256).round().astype(np.uint8)
    rgba = np.dstack([np.broadcast_to(shades[-1], (*mask.shape, 3)), mask])
    return GeneratedLogo(name, cv2.LUT(cv2.merge([mask] * 3), shades[None]), rgba, look.ground)


class Sampler(ABC, Generic[Design]):
    """Numbered logos, their variations and the steps between them. A subclass says what a design is."""

    size: int

    @abstractmethod
    def _design(self, rng: np.random.Generator) -> Design: ...

    @abstractmethod
    def _varied(self, design: Design, strength: float, rng: np.random.Generator) -> Design: ...

    @abstractmethod
    def _between(self, start: Design, end: Design, share: float) -> Design: ...

    @abstractmethod
    def _draw(self, name: str, design: Design) -> GeneratedLogo: ...

    def _numbered(self, number: int) -> Design:
        check_range("sample's number", number, 0, 10**30)
        return self._design(np.random.default_rng(number))

    def sample(self, number: int) -> GeneratedLogo:
        return self.descendant(number, ())

    def descendant(self, number: int, lineage: Sequence[int], strength: float = DEFAULT_STRENGTH) -> GeneratedLogo:
        """A variation of a variation, and so on: `lineage` has the index of each."""
        check_range("strength", strength, 0, 1)
        name, design = f"logo-{number:06}", self._numbered(number)
        for depth, index in enumerate(lineage, 1):
            check_range("variation's number", index, 0, 10**30)
            name += f"-like-{index:03}"
            design = self._varied(design, strength, np.random.default_rng([number, index + 1, depth]))
        return self._draw(name, design)

    def samples(self, count: int, seed: int = 0) -> Iterator[GeneratedLogo]:
        return ordered_map(self.sample, _numbers(count, seed))

    def variations(
        self, number: int, count: int, strength: float = DEFAULT_STRENGTH, seed: int = 0
    ) -> Iterator[GeneratedLogo]:
        """Relatives of a sample, in its look. At `strength` 0 they are the sample; at 1, unrelated shapes."""
        check_range("strength", strength, 0, 1)
        self._numbered(number)
        return ordered_map(lambda index: self.descendant(number, [index], strength), _numbers(count, seed))

    def interpolation(self, first: int, second: int, count: int) -> Iterator[GeneratedLogo]:
        """Even steps from one sample to another, both included."""
        check_range("count", count, 2, NUMBERS_PER_SEED)
        start, end = self._numbered(first), self._numbered(second)

        def step(index: int) -> GeneratedLogo:
            name = f"logo-{first:06}-to-{second:06}-{index:03}"
            return self._draw(name, self._between(start, end, index / (count - 1)))

        return ordered_map(step, range(count))


class LogoGenerator(Sampler[_Design]):
    """The shipped generator, or the one in a folder that training wrote. Several threads may use it at once.

    `truncation` under 1 trades variety for tidier samples.
    """

    def __init__(self, model: Path | None = None, size: int | None = None, truncation: float = 1.0) -> None:
        self.card = GeneratorCard.load(model or SHIPPED)
        self.size, self.truncation = self.card.size if size is None else size, truncation
        check_range("size", self.size, 16, MAX_SIZE)
        check_range("truncation", truncation, 0, 2)
        self._session = Session((model or SHIPPED) / ONNX)
        self._latent_size = (self._session.input_shape()[1] or 0) - CODE_HEAD

    def _design(self, rng: np.random.Generator) -> _Design:
        return _Design(rng.standard_normal(self._latent_size), self.card.looks[rng.integers(len(self.card.looks))])

    def _varied(self, design: _Design, strength: float, rng: np.random.Generator) -> _Design:
        return _Design(towards(design.latent, rng.standard_normal(self._latent_size), strength), design.look)

    def _between(self, start: _Design, end: _Design, share: float) -> _Design:
        return _Design(towards(start.latent, end.latent, share), mixed_look(start.look, end.look, share))

    def _draw(self, name: str, design: _Design) -> GeneratedLogo:
        code = np.concatenate([[design.look.aspect, self.truncation], design.latent]).astype(np.float32)
        picture = self._session.run(code[None])[0][0] / 2 + 0.5
        if len(picture) == 1:
            return painted(name, from_canvas(picture[0], design.look.aspect, self.size), design.look)
        pixels = resize((cv2.merge(list(picture)) * 255).round().clip(0, 255).astype(np.uint8), self.size, self.size)
        ground = ground_colour(pixels)
        return GeneratedLogo(name, pixels, lift(pixels, np.array(ground, np.int16)), ground)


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
