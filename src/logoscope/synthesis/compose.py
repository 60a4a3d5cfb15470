"""From users' files to a preset that draws scenes."""

from pathlib import Path

import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.core.errors import LogoscopeError
from logoscope.media.discovery import photo_files
from logoscope.synthesis.backgrounds import CACHE_BYTES, Backgrounds
from logoscope.synthesis.brands import Artwork, read_brands
from logoscope.synthesis.context import choose_contexts
from logoscope.synthesis.paper import Paper
from logoscope.synthesis.preset import LabelledScene, Preset
from logoscope.synthesis.realistic import Realistic
from logoscope.synthesis.settings import SceneSettings


def _background_files(folder: Path | None) -> list[Path]:
    paths = photo_files(folder) if folder else []
    if folder and not paths:
        raise LogoscopeError(f"{folder} holds no background photos")
    return paths


def open_preset(
    logos: Path, backgrounds: Path | None, settings: SceneSettings | None = None, cache_bytes: int = CACHE_BYTES
) -> Preset:
    """`logos` is a file or a folder, where a file's stem or a sub-folder's name is the brand.

    Only the default preset does without `backgrounds`.
    """
    settings = settings or SceneSettings()
    photos = Backgrounds(_background_files(backgrounds), settings.size, cache_bytes)
    artwork = read_brands(logos, settings.keep_ground)
    if settings.preset == "real":
        return Realistic(artwork, photos, settings)
    if backgrounds is None:
        raise LogoscopeError(f"the preset '{settings.preset}' needs backgrounds")
    if settings.examples is None:
        return Paper(artwork, photos, settings, {})
    places = settings.places or backgrounds
    to_sort = None if places.resolve() == backgrounds.resolve() else photos.paths
    contexts = choose_contexts(list(artwork), settings.examples, places, to_sort, photos.unreadable)
    return Paper(artwork, photos, settings, contexts)


def preview_scenes(
    rgba: Pixels, name: str, count: int = 6, backgrounds: Path | None = None, size: int = 384, seed: int = 0
) -> list[LabelledScene]:
    """A few scenes of one logo, `size` pixels wide and 4:3. Use each one's `photo()` and `boxes`."""
    artwork = {name: [Artwork.from_pixels(name, rgba)]}
    preset = Realistic(
        artwork, Backgrounds(_background_files(backgrounds), 2 * size), SceneSettings(size=size, per_scene=3)
    )
    return [preset.draw(np.random.default_rng([seed, index]), (size * 3 // 4, size)) for index in range(count)]
