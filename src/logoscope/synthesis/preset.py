"""What the presets share: the choice of brands, the search for room, and the labelled scene that results."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from logoscope.core.arrays import Boxes, Indices, Pixels
from logoscope.core.boxes import as_boxes
from logoscope.core.errors import LogoscopeError
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis.backgrounds import Backgrounds
from logoscope.synthesis.brands import Artwork
from logoscope.synthesis.camera import compress
from logoscope.synthesis.chance import Rng, pick
from logoscope.synthesis.grounds import photo_cut
from logoscope.synthesis.scene import Placed, Scene
from logoscope.synthesis.settings import SceneSettings

Size = tuple[int, int]  # height, width

_LEAST_SIDE = 320  # A smaller background is enlarged to this longer side.
_GROUNDS = 40  # How many grounds a logo is tried on before it counts as fitting nowhere.


@dataclass(frozen=True)
class LabelledScene:
    exposed: Pixels  # RGB, before compression
    quality: int | None  # of its JPEG compression
    logos: Sequence[Placed]
    labels: Indices  # for each logo, into the preset's `brands`

    @property
    def boxes(self) -> Boxes:
        return as_boxes([logo.box for logo in self.logos])

    def photo(self) -> Pixels:
        return compress(self.exposed, self.quality)

    def instances(self) -> Pixels:
        """For each pixel, the number from 1 of the logo that it shows, or 0."""
        numbers = np.zeros(self.exposed.shape[:2], np.uint8)
        for number, logo in enumerate(self.logos, 1):
            left, top, right, bottom = logo.box.astype(int)
            numbers[top:bottom, left:right][logo.mask] = number
        return numbers


class Preset(ABC):
    """Draws labelled scenes. Each follows from the generator that is passed in, whatever was drawn before."""

    def __init__(
        self, artwork: Mapping[str, Sequence[Artwork]], backgrounds: Backgrounds, settings: SceneSettings
    ) -> None:
        self.brands = tuple(artwork)
        self.artwork = tuple(artwork.values())
        self.backgrounds = backgrounds
        self.settings = settings

    def draw(self, rng: Rng, size: Size | None = None, label: int | None = None) -> LabelledScene:
        """A scene with a logo of brand number `label`, and maybe more. Without `size` it is as large as its ground."""
        label = int(rng.integers(len(self.brands))) if label is None else label
        scene, first = self._begin(rng, size, label)
        logos, labels = [first], [label]
        for _ in range(rng.integers(self.settings.per_scene)):
            other = self._companion(rng, label)
            if placed := self._add(scene, pick(rng, self.artwork[other]).mark):
                logos.append(placed)
                labels.append(other)
        return LabelledScene(*self._finish(scene), logos, np.array(labels, np.intp))

    def _begin(self, rng: Rng, size: Size | None, label: int) -> tuple[Scene, Placed]:
        artwork = pick(rng, self.artwork[label])
        for _ in range(_GROUNDS):
            scene = Scene(self._ground(rng, size, label), rng, strict=True)
            if placed := self._add(scene, artwork.mark):
                return scene, placed
        raise LogoscopeError(
            f"{artwork.source} fits nowhere: on {_GROUNDS} backgrounds it was too thin, too faint "
            "or too close to their colours to show"
        )

    def _from_photo(self, rng: Rng, photo: Pixels, size: Size | None) -> Pixels:
        """A cut of `size`; or about the whole photo, but no strip and no thumbnail."""
        if size:
            return photo_cut(rng, photo, *size)
        height, width = photo.shape[:2]
        height, width = min(height, 2 * width), min(width, 2 * height)
        scale = max(1, min(_LEAST_SIDE, self.settings.size) / max(height, width))
        return photo_cut(rng, photo, round(height * scale), round(width * scale), zoom=(1, 1.3))

    @abstractmethod
    def _ground(self, rng: Rng, size: Size | None, label: int) -> Pixels: ...

    @abstractmethod
    def _companion(self, rng: Rng, label: int) -> int:
        """The brand of a further logo in a scene of brand `label`."""

    @abstractmethod
    def _add(self, scene: Scene, mark: Mark) -> Placed | None: ...

    @abstractmethod
    def _finish(self, scene: Scene) -> tuple[Pixels, int | None]:
        """The picture and its JPEG quality."""
