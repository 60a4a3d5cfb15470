"""The context-synthesis paper's method: flat pastes on backgrounds that suit the brand, where colours don't clash."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.media.artwork.marks import Mark
from logoscope.synthesis.backgrounds import Backgrounds
from logoscope.synthesis.brands import Artwork
from logoscope.synthesis.chance import Rng
from logoscope.synthesis.context import Context
from logoscope.synthesis.paint import blur, spread, to_pixels
from logoscope.synthesis.preset import Preset, Size
from logoscope.synthesis.scene import Placed, Scene
from logoscope.synthesis.settings import SceneSettings
from logoscope.synthesis.warp import Pose, Warped, warp

# Hues are OpenCV's, 0 to 180. Each chromatic name ends at its edge, and red begins again after the last.
_COLOUR_NAMES = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "black", "grey", "white")
_HUE_EDGES = (11, 26, 35, 78, 100, 125, 156)
_DOMINANT_SHARE = 0.25
_PLACES_TRIED = 8


def dominant_colours(rgb: Pixels) -> set[str]:
    """The names of the commonest colour of these (count, 3) pixels, and of any that a quarter of them have."""
    hue, saturation, value = cv2.cvtColor(rgb[None], cv2.COLOR_RGB2HSV)[0].T
    chromatic = np.searchsorted(_HUE_EDGES, hue, side="right") % len(_HUE_EDGES)
    black, grey, white = map(_COLOUR_NAMES.index, ("black", "grey", "white"))
    counts = np.bincount(np.select([value <= 46, saturation >= 43, value <= 220], [black, chromatic, grey], white))
    return {_COLOUR_NAMES[index] for index in np.flatnonzero(counts >= min(counts.max(), _DOMINANT_SHARE * len(rgb)))}


def paper_pose(rng: Rng) -> Pose:
    """Equation 1: any rotation in a tenth of draws, and a shear of up to 0.2."""
    return Pose(turn=rng.uniform(-math.pi, math.pi) if rng.random() < 0.1 else 0.0, shear=rng.uniform(0, 0.2))


def _cropped(warped: Warped, rng: Rng) -> Warped:
    """Up to a fifth is cut from one side."""
    along = (warped.u, 1 - warped.u, warped.v, 1 - warped.v)[rng.integers(4)]
    kept = (along > rng.uniform(0, 0.2)).astype(np.float32)
    return replace(warped, colour=warped.colour * spread(kept), alpha=warped.alpha * kept)


def _recoloured(warped: Warped, rng: Rng) -> Warped:
    """Each channel gets a gain and an offset."""
    gain, offset = rng.uniform(0.6, 1.2) * rng.uniform(0.85, 1.15, 3), rng.uniform(0, 50) * rng.uniform(0.5, 1, 3)
    opacity = spread(warped.alpha)
    colour = warped.colour * gain.astype(np.float32) + opacity * offset.astype(np.float32)
    return replace(warped, colour=np.minimum(colour, opacity * 255))


def _blurred(warped: Warped, rng: Rng) -> Warped:
    radius = rng.uniform(0.5, 1.5)
    return replace(warped, colour=blur(warped.colour, radius), alpha=blur(warped.alpha, radius))


class Paper(Preset):
    """A brand that has no entry in `contexts` goes on any background."""

    def __init__(
        self,
        artwork: Mapping[str, Sequence[Artwork]],
        backgrounds: Backgrounds,
        settings: SceneSettings,
        contexts: Mapping[str, Context],
    ) -> None:
        super().__init__(artwork, backgrounds, settings)
        self.contexts = contexts

    def _ground(self, rng: Rng, size: Size | None, label: int) -> Pixels:
        context = self.contexts.get(self.brands[label])
        return self._from_photo(rng, self.backgrounds.draw(rng, context.backgrounds if context else None), size)

    def _companion(self, rng: Rng, label: int) -> int:
        return label

    def _add(self, scene: Scene, mark: Mark) -> Placed | None:
        rng = scene.rng
        long_side = min(rng.uniform(40, 250), 0.7 * min(scene.picture.shape[:2]))
        warped = warp(mark, long_side, paper_pose(rng), rng)
        for transform, chance in ((_cropped, 0.2), (_recoloured, 0.5), (_blurred, 0.3)):
            if rng.random() < chance:
                warped = transform(warped, rng)
        alpha = warped.alpha[::2, ::2]
        solid = alpha > max(0.1, 0.5 * alpha.max())
        if not solid.any():
            return None
        own = dominant_colours(to_pixels(warped.colour[::2, ::2][solid] / alpha[solid][:, None]))

        def suits(ground: Pixels) -> bool:
            return own.isdisjoint(dominant_colours(ground[::2, ::2][solid]))

        return next(filter(None, (scene.paste(mark, warped, suits) for _ in range(_PLACES_TRIED))), None)

    def _finish(self, scene: Scene) -> tuple[Pixels, int | None]:
        return scene.picture, None
