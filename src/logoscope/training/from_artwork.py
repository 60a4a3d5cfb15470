"""Training a detector from logo files: scenes drawn on the fly, then a few real photos if there are any."""

import hashlib
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from accelerate import Accelerator

from logoscope.core.arrays import Boxes
from logoscope.core.boxes import area, as_boxes, clip
from logoscope.core.errors import LogoscopeError
from logoscope.datasets.labelled import LabelledSet
from logoscope.datasets.tree import brand_key
from logoscope.detector.framing import Framing
from logoscope.synthesis.chance import Rng, pick
from logoscope.synthesis.compose import open_preset
from logoscope.synthesis.preset import Preset
from logoscope.synthesis.settings import SceneSettings
from logoscope.training.detector import Outcome, Stage, hold_out, train_detector
from logoscope.training.detector.data import Example, PhotoSource, Source, digest, framing_for
from logoscope.training.detector.presets import LITE, TrainingPreset
from logoscope.training.loop import Budget, Status, make_accelerator

# The detector's preset does the mirroring.
TRAINING_SCENES = SceneSettings(size=640, per_scene=5, mirrored=0, distractors=12, other_forms=0.5)

_FRAMING = Framing(long_side=512)
_MOSAIC_SCENE = (384, 384)
_USES_IN_MOSAICS = 3  # A mosaic cuts one logo from a scene, and a scene has about this many.
_RECENT_SCENES = 96
_MARGIN_PIXELS, _MARGIN_SHARE = 1, 0.04
_CACHE_BYTES = 1_000_000_000
_SCENES_IN_EPOCH = 100  # for each brand
_SECOND_STAGE = 0.6  # of the budget
_REAL_IN_SECOND_STAGE = 0.65  # The rest stays synthetic, so that a brand without photos is not forgotten.


def _with_margin(boxes: Boxes, height: int, width: int) -> Boxes:
    """As people draw boxes: a detector that learns tight ones disagrees with real labels on small logos."""
    margin = _MARGIN_PIXELS + _MARGIN_SHARE * np.sqrt(area(boxes))
    return clip(as_boxes(boxes + margin[:, None] * [-1, -1, 1, 1]), width, height)


class SceneSource:
    """Scenes as a detector's training pictures. Each is used `uses` times on average."""

    def __init__(self, scenes: Preset, brands: tuple[str, ...], size: tuple[int, int], uses: int = 1) -> None:
        self.brands = brands
        self._scenes, self._size, self._uses = scenes, size, uses
        self._recent: deque[Example] = deque(maxlen=_RECENT_SCENES if uses > 1 else 1)

    def draw(self, rng: Rng) -> Example:
        if len(self._recent) == self._recent.maxlen and rng.integers(self._uses):
            return pick(rng, self._recent)
        scene = self._scenes.draw(rng, self._size)
        self._recent.append(Example(scene.photo(), _with_margin(scene.boxes, *self._size), scene.labels))
        return self._recent[-1]


@dataclass(frozen=True)
class _Mixture:
    brands: tuple[str, ...]
    real: Source
    synthetic: Source

    def draw(self, rng: Rng) -> Example:
        return (self.real if rng.random() < _REAL_IN_SECOND_STAGE else self.synthetic).draw(rng)


def with_artwork_names(photos: LabelledSet, brands: Sequence[str]) -> LabelledSet:
    """`photos` relabelled so that `brands` come first. "New Balance" is `new_balance`; other brands are added."""
    spelled = {brand_key(brand): brand for brand in brands}
    names = [name if name in brands else spelled.get(brand_key(name), name) for name in photos.brands]
    used = {names[label] for sample in photos.samples for label in sample.labels}
    extra, unseen = sorted(used.difference(brands)), [brand for brand in brands if brand not in used]
    if extra and unseen:
        raise LogoscopeError(
            f"the photos label {', '.join(extra)}, for which there is no artwork, and not {', '.join(unseen)}. "
            "If these are the same brands, name the logo files as the labels do; if not, add the missing artwork"
        )
    every = (*brands, *extra)
    numbers = np.array([every.index(name) if name in used else -1 for name in names], np.intp)
    samples = tuple(replace(sample, labels=numbers[sample.labels]) for sample in photos.samples)
    return replace(photos, brands=every, samples=samples)


def _digest(scenes: Preset) -> str:
    """Changes with the artwork and the preset, but not with the backgrounds: more may be added before a resume."""
    total = hashlib.sha256(scenes.settings.preset.encode())
    for files in scenes.artwork:
        for artwork in files:
            total.update(artwork.mark.rgba.tobytes())
    return total.hexdigest()[:16]


def plan_stages(scenes: Preset, photos: LabelledSet | None, framing: Framing, mosaics: bool) -> list[Stage]:
    """Synthetic first, then mostly real. `photos` come from `with_artwork_names`."""
    brands = photos.brands if photos else scenes.brands
    if mosaics:
        source = SceneSource(scenes, brands, _MOSAIC_SCENE, _USES_IN_MOSAICS)
    else:
        height = min(framing.long_side * 3 // 4, framing.short_side or framing.long_side)
        source = SceneSource(scenes, brands, (height, height * 4 // 3))
    stages = [Stage(source, 1 - _SECOND_STAGE, name=_digest(scenes))]
    if photos:
        mixture = _Mixture(brands, PhotoSource(photos, framing), source)
        stages.append(Stage(mixture, _SECOND_STAGE, name=digest(photos), photos=photos))
    return stages


def train_on_artwork(
    logos: Path,
    backgrounds: Path | None,
    out: Path,
    budget: Budget | None = None,
    preset: TrainingPreset = LITE,
    photos: LabelledSet | None = None,
    settings: SceneSettings = TRAINING_SCENES,
    validation_share: float = 0.1,
    seed: int = 0,
    report: Callable[[Status], None] | None = None,
    export: bool = True,
    accelerator: Accelerator | None = None,
    note: Callable[[str], None] | None = None,
) -> Outcome | None:
    """`train_detector` on scenes of `logos`, a file or a folder, and then on any labelled `photos`.

    Without `backgrounds`, grounds are drawn. `note` hears of each background that could not be read.
    """
    scenes, validation = open_preset(logos, backgrounds, settings, _CACHE_BYTES), None
    if photos:
        photos, validation = hold_out(with_artwork_names(photos, scenes.brands), validation_share, seed)
    accelerator = accelerator or make_accelerator()
    steps_in_epoch = math.ceil(_SCENES_IN_EPOCH * len(scenes.brands) / preset.batch_size / accelerator.num_processes)
    budget = budget or Budget(preset.epochs and preset.epochs * steps_in_epoch, preset.minutes)
    framing = preset.framing or (framing_for(photos) if photos else _FRAMING)
    stages = plan_stages(scenes, photos, framing, preset.mosaics)
    outcome = train_detector(stages, framing, out, budget, preset, validation, seed, report, export, accelerator)
    if note and outcome:
        for path, cause in scenes.backgrounds.unreadable.items():
            note(f"passed over {path}: {cause}")
    return outcome
