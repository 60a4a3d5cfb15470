"""Drawing logos of a name. Needs no PyTorch."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from os import PathLike
from pathlib import Path

import numpy as np
from PIL import Image

from logoscope.core.arrays import Pixels
from logoscope.core.errors import UnreadableFileError
from logoscope.generator.card import NAMED, Colour, Look
from logoscope.generator.logos import crop_logo
from logoscope.generator.named.card import ONNX, Muse, StyleCard
from logoscope.generator.named.design import DEFAULT_WILDNESS, Design, thorniness
from logoscope.generator.named.eye import muse_of
from logoscope.generator.named.fields import Drawing, Field, drawn_field, worn
from logoscope.generator.named.names import name_lines
from logoscope.generator.named.outlines import Outline
from logoscope.generator.named.proofreading import doubt
from logoscope.generator.named.traits import Traits
from logoscope.generator.named.trims import layers, second_colour
from logoscope.generator.sampling import MAX_SIZE, GeneratedLogo, Sampler, check_range, mixed_look, painted, towards
from logoscope.generator.tracing import document
from logoscope.media.artwork import read_artwork
from logoscope.runtime.session import SHIPPED, Session

DEFAULT_SIZE = 1024

FIELD_SIDE = 1200
_DRAFTS, _SURE = 8, 0.5  # the most drafts of a sample, and the doubt under which one is taken
_SPARED = 0.3  # the share of the erosion that an outline or a bevel can take
_LEAN = 0.75  # how far a logo that is given as the style outweighs the learnt one
_NEW_FACE = 0.7  # Variations from this strength on may change the font and the ornament.
_FAINTEST = 160  # the least difference between ink and ground, in some channel


@dataclass(frozen=True)
class NamedLogo(GeneratedLogo):
    """Its SVG follows the outline itself, so it is the same at any size."""

    outline: Outline
    ink: Colour
    face: str  # the shipped font that it started from
    trim: tuple[Outline, Colour] | None = None  # what lies under `outline`, in a second colour

    def svg(self, transparent: bool = False) -> str:
        shapes = [*filter(None, [self.trim]), (self.outline, self.ink)]
        paths = (outline.path(colour) for outline, colour in shapes)
        return document(paths, len(self.rgba), None if transparent else self.ground)


def read_style(logo: str | PathLike[str] | bytes) -> Muse:
    """The style of one logo, from its file or the file's content."""
    source = logo if isinstance(logo, bytes) else Path(logo)
    if (cropped := crop_logo("style", read_artwork(source))) is None:
        raise UnreadableFileError(
            "the logo" if isinstance(source, bytes) else source, "nothing in it stands out from the ground"
        )
    return muse_of(cropped)


@lru_cache(maxsize=1)
def _shipped() -> tuple[StyleCard, Session]:
    return _load(SHIPPED)


def _load(model: Path) -> tuple[StyleCard, Session]:
    return StyleCard.of_generator(model), Session(model / NAMED / ONNX)


def _legible(look: Look) -> Look:
    """Faint ink is strengthened, in its hue. Without any, it is black or white."""
    ground, step = np.array(look.ground), np.subtract(look.ink, look.ground)
    if np.abs(step).max() < _FAINTEST / 4:
        return look._replace(ink=(255, 255, 255) if ground.mean() < 128 else (0, 0, 0))
    red, green, blue = (
        (ground + step * max(_FAINTEST / np.abs(step).max(), 1)).round().clip(0, 255).astype(int).tolist()
    )
    return look._replace(ink=(red, green, blue))


def _stacked(masks: Sequence[tuple[Pixels, Colour]], ground: Colour) -> tuple[Pixels, Pixels]:
    """Each on the one before: in RGB on the ground, and in RGBA."""
    sheets = (Image.fromarray(painted("", mask, Look(1, colour, ground)).rgba) for mask, colour in masks)
    alone = reduce(Image.alpha_composite, sheets)
    return np.array(Image.alpha_composite(Image.new("RGBA", alone.size, ground), alone).convert("RGB")), np.array(alone)


class NamedGenerator(Sampler[Design]):
    """Logos that spell a name. Several threads may use it at once.

    A number stands for one design, which keeps its font, colours and thorns as far as it can when the name changes.

    Args:
        text: Latin letters, digits, spaces and `& ' - . ! ?`. A slash or a line break starts a second line.
        model: a folder that `gan train` wrote. By default, the shipped style of metal bands.
        size: a sample's side in pixels.
        wildness: from 0, plainly legible, to 1, all the style's thorns.
        symmetry: whether the outline is mirrored. By default some samples are.
        style: a logo file to lean towards, or what `read_style` made of one.
        ornament: whether it has an emblem, wings or a frame. By default some samples of a thorny style have.

    Example:
        for logo in NamedGenerator("Ashen Tide", wildness=0.7).samples(8):
            Path(f"{logo.name}.svg").write_text(logo.svg())
    """

    def __init__(
        self,
        text: str,
        model: str | PathLike[str] | None = None,
        size: int | None = None,
        wildness: float = DEFAULT_WILDNESS,
        symmetry: bool | None = None,
        style: str | PathLike[str] | Muse | None = None,
        ornament: bool | None = None,
    ) -> None:
        self.lines, self.size = name_lines(text), DEFAULT_SIZE if size is None else size
        self.wildness, self.symmetry, self.ornament = wildness, symmetry, ornament
        check_range("size", self.size, 16, MAX_SIZE)
        check_range("wildness", wildness, 0, 1)
        card, self._session = _shipped() if model is None else _load(Path(model))
        self._muses, self._genre = card.muses, thorniness(card.muses)
        if style is not None:
            muse = style if isinstance(style, Muse) else read_style(style)
            odds = {face: own**2 * 3 for face, own in muse.faces.items()}  # more of the very nearest font
            self._muses = (muse.model_copy(update={"faces": odds}),)
            self._genre += _LEAN * (thorniness(self._muses) - self._genre)

    def _design(self, rng: np.random.Generator) -> Design:
        """The first draft that the reader is sure of, or else the best. The controls have no part in the choice."""
        muse, drafts = self._muses[int(rng.random() * len(self._muses))], []
        for _ in range(_DRAFTS):
            design = self._after(muse, rng)
            drafts.append(
                (doubt(Drawing(self.lines, design.face, design.traits(DEFAULT_WILDNESS), design.dice)), design)
            )
            if drafts[-1][0] < _SURE:
                break
        return min(drafts, key=lambda draft: draft[0])[1]

    def _after(self, muse: Muse, rng: np.random.Generator) -> Design:
        return Design.draw(muse, self._genre, set("".join(self.lines)), rng)

    def _varied(self, design: Design, strength: float, rng: np.random.Generator) -> Design:
        other = self._after(design.muse, rng)
        return (other if strength >= _NEW_FACE else design)._replace(
            latent=towards(design.latent, other.latent, strength)
        )

    def _between(self, start: Design, end: Design, share: float) -> Design:
        """The font and the ornament change half-way."""

        def mixed(first: tuple[float, ...], second: tuple[float, ...]) -> list[float]:
            return [one * (1 - share) + other * share for one, other in zip(first, second, strict=True)]

        muse = start.muse.model_copy(
            update={
                "look": mixed_look(start.muse.look, end.muse.look, share),
                "traits": Traits(*mixed(start.muse.traits, end.muse.traits)),
                "texture": tuple(mixed(start.muse.texture, end.muse.texture)),
            }
        )
        (flourish,) = mixed((start.flourish,), (end.flourish,))
        latent = towards(start.latent, end.latent, share)
        return (start if share < 0.5 else end)._replace(muse=muse, flourish=flourish, latent=latent)

    def _unworn(self, design: Design) -> tuple[Field, Traits]:
        traits, ornament = design.traits(self.wildness, self.symmetry), design.ornament(self.ornament)
        traits = ornament.suited(traits) if ornament else traits
        return drawn_field(self.lines, design.face, traits, design.dice, FIELD_SIDE, ornament), traits

    def _field(self, design: Design) -> Field:
        field, traits = self._unworn(design)
        if not self.wildness:
            return field
        cells, texture = field.cells(), np.array([design.muse.texture], np.float32)
        noise = np.ascontiguousarray(design.noise(*cells.shape))
        wear = design.wear(self.wildness)
        push, growth = (part[0] * wear for part in self._session.run(cells[None, None], noise[None], texture))
        fine_lines = traits.outlined or traits.bevelled
        return worn(field, push, growth[0] * (_SPARED if fine_lines else 1))

    def _draw(self, name: str, design: Design) -> NamedLogo:
        field, look, trim = self._field(design), _legible(design.muse.look), design.trim(self.ornament)
        if not (trim and (colour := second_colour(look, [muse.look.ink for muse in self._muses], design.motif))):
            (outline,) = Outline.of_layers([field.distances], field.zoom)
            logo = painted(name, outline.mask(self.size), look)
            return NamedLogo(name, logo.pixels, logo.rgba, look.ground, outline, look.ink, design.face)
        under, outline = Outline.of_layers(layers(field, trim, design.motif), field.zoom)
        pixels, rgba = _stacked([(under.mask(self.size), colour), (outline.mask(self.size), look.ink)], look.ground)
        return NamedLogo(name, pixels, rgba, look.ground, outline, look.ink, design.face, (under, colour))
