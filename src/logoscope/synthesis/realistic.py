"""The default preset: logos made on surfaces, among distractors, and photographed."""

import math
from functools import cache
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.media.artwork.marks import Mark
from logoscope.media.fonts import font_folder
from logoscope.synthesis import invent
from logoscope.synthesis.camera import draw_quality, expose
from logoscope.synthesis.chance import Rng, log_uniform, pick
from logoscope.synthesis.grounds import any_ground, lay_goods
from logoscope.synthesis.paint import to_pixels
from logoscope.synthesis.preset import Preset, Size
from logoscope.synthesis.scene import Placed, Scene
from logoscope.synthesis.warp import Pose

_MADE_UP_LOGOS, _MADE_UP_NAMES, _SMALL_PRINTS = 400, 100, 12
_SYMBOL_SIDE = 256
_LEGIBLE = 9  # pixels of the shorter side
_FONTS = (
    *("DejaVuSans", "DejaVuSans-Bold", "DejaVuSans-BoldOblique", "DejaVuSansMono-Bold", "DejaVuSerif"),
    *("DejaVuSerif-Bold", "STIXGeneral", "STIXGeneralBol", "STIXGeneralBolIta"),
)


@cache
def _fonts() -> list[Path | None]:
    """Pillow's own font and Matplotlib's: unlike the system's fonts, they are the same on every machine."""
    return [None, *(font_folder() / f"{name}.ttf" for name in _FONTS)]


@cache
def _made_up_logo(index: int) -> Mark:
    return (invent.any_logo if index % 3 else invent.plain_symbol)(np.random.default_rng(index), _fonts())


@cache
def _small_print(index: int) -> Mark:
    return invent.small_print(np.random.default_rng(index), _fonts())


@cache
def _made_up_name(index: int) -> Mark:
    """One word, so that the widest gap in a lockup is the one after the symbol."""
    rng = np.random.default_rng(index)
    return Mark.from_mask(
        invent.lettering(rng, pick(rng, (str.upper, str.title))(invent.word(rng)), pick(rng, _fonts()))
    )


def _long_side(scene: Scene, mark: Mark, large: float) -> float:
    """A length for `mark`: mostly small, as logos in photos are, but in a share `large` of draws a close-up."""
    height, width = scene.picture.shape[:2]
    side = math.sqrt(height * width)
    smallest, largest = max(14, 0.035 * side), max(20, 0.24 * side)
    close_up = scene.rng.random() < large
    scale = log_uniform(scene.rng, largest, 2.5 * largest) if close_up else log_uniform(scene.rng, smallest, largest)
    elongation = max(mark.aspect, 1 / mark.aspect)
    return min(max(scale * math.sqrt(elongation), _LEGIBLE * elongation), 0.85 * (width if mark.aspect > 1 else height))


class Realistic(Preset):
    """Without backgrounds, its grounds are drawn: cloth, panelled goods and product shots."""

    def _ground(self, rng: Rng, size: Size | None, label: int) -> Pixels:
        if not self.backgrounds.paths:
            side = min(self.settings.size, 512)
            return to_pixels(any_ground(rng, (), *(size or (side * 3 // 4, side)), from_photo=0))
        ground = self._from_photo(rng, self.backgrounds.draw(rng), size)
        if rng.random() < 0.4:
            lay_goods(rng, ground)
        return ground

    def _companion(self, rng: Rng, label: int) -> int:
        return int(rng.integers(len(self.brands)))

    def _add(self, scene: Scene, mark: Mark) -> Placed | None:
        rng = scene.rng
        if not (self.settings.other_forms and rng.random() < self.settings.other_forms and mark.symbol):
            return self._make(scene, mark)
        named = invent.lockup(rng, mark.symbol.within(_SYMBOL_SIDE), _made_up_name(int(rng.integers(_MADE_UP_NAMES))))
        if rng.random() < 0.4 or not len(named.parts):
            return self._make(scene, mark.symbol)
        placed = self._make(scene, named)
        return placed.first_part() if placed and len(placed.parts) == 2 else placed

    def _make(self, scene: Scene, mark: Mark) -> Placed | None:
        if scene.rng.random() < self.settings.mirrored and mark.is_symbol:
            mark = mark.mirrored
        long_side, pose = _long_side(scene, mark, large=0.08), Pose.random(scene.rng, turned=0.35)
        own_colours = 1 if mark.needs_colours else self.settings.own_colours
        return scene.add(mark, long_side, pose, own_colours) or scene.add(mark, 0.8 * long_side, pose, own_colours)

    def _finish(self, scene: Scene) -> tuple[Pixels, int | None]:
        """Unlabelled marks are made just as the logos are, so that only its shape gives a logo away."""
        rng, side = scene.rng, min(scene.picture.shape[:2])
        for _ in range(rng.binomial(self.settings.distractors, 1 / 3)):
            mark = _made_up_logo(int(rng.integers(_MADE_UP_LOGOS)))
            scene.add(mark, _long_side(scene, mark, large=0.02))
        if rng.random() < 0.12:
            scene.add(_small_print(int(rng.integers(_SMALL_PRINTS))), rng.uniform(0.25, 0.5) * side, own_colours=0)
        if rng.random() < 0.25:
            scene.add_decoy(log_uniform(rng, 0.08, 0.3) * side)
        return expose(scene.picture, rng), draw_quality(rng)
