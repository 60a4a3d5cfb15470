"""Training a detector from logo files: scenes drawn on the fly, then real photos if there are any."""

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
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.tree import brand_key
from logoscope.detector.framing import Framing
from logoscope.synthesis.backgrounds import Backgrounds
from logoscope.synthesis.chance import Rng, pick
from logoscope.synthesis.compose import open_preset
from logoscope.synthesis.preset import Preset
from logoscope.synthesis.settings import SceneSettings
from logoscope.training.detector import Outcome, Stage, hold_out, train_detector
from logoscope.training.detector.data import Example, PhotoSource, Source, digest, framing_for
from logoscope.training.detector.pasting import PastedSource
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
_SECOND_STAGE = 0.7  # of the budget
_REAL_IN_SECOND_STAGE = 0.65  # The rest stays synthetic, so that a brand without photos is not forgotten.
_HITS_PER_EMPTY_PHOTO = 2  # A photo without a hit may hide a logo that the search missed, so few are taught as empty.
_FEWEST_GROUNDS = 20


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
    first: Source
    second: Source
    first_share: float

    def draw(self, rng: Rng) -> Example:
        return (self.first if rng.random() < self.first_share else self.second).draw(rng)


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


def plan_stages(scenes: Preset, photos: Sequence[LabelledSet], framing: Framing, mosaics: bool) -> list[Stage]:
    """Scenes first, then mostly photos. The photos' logos are pasted into the scenes of both stages.

    `photos` are up to two sets from `with_artwork_names`, which are drawn from equally often.
    """
    brands = photos[0].brands if photos else scenes.brands
    if mosaics:
        source = SceneSource(scenes, brands, _MOSAIC_SCENE, _USES_IN_MOSAICS)
    else:
        height = min(framing.long_side * 3 // 4, framing.short_side or framing.long_side)
        source = SceneSource(scenes, brands, (height, height * 4 // 3))
    if not photos:
        return [Stage(source, name=_digest(scenes))]
    first, *others = (PhotoSource(own, framing) for own in photos)
    real: Source = _Mixture(brands, first, others[0], 0.5) if others else first
    pasted = PastedSource(source, real)
    every = photos[0].with_samples(sample for own in photos for sample in own.samples)
    return [
        Stage(pasted, 1 - _SECOND_STAGE, name=_digest(scenes)),
        Stage(_Mixture(brands, real, pasted, _REAL_IN_SECOND_STAGE), _SECOND_STAGE, name=digest(every), photos=every),
    ]


def sort_found(found: LabelledSet, labelled: Sequence[Sample]) -> tuple[LabelledSet, list[Sample]]:
    """Of model-labelled photos, those to train on, and those in which the search saw nothing at all.

    A photo that is also among the `labelled` is in neither.
    """
    known = set(map(Sample.digest, labelled))
    samples = [sample for sample in found.samples if not known or sample.digest() not in known]
    hits = [sample for sample in samples if not sample.crowd.all()]
    if not hits:
        raise LogoscopeError(
            "the search is sure of no logo in the unlabelled photos, so they can teach nothing. "
            "Give photos that show the logos plainly, or train without them"
        )
    empty = [sample for sample in samples if not len(sample.boxes)]
    taught = np.random.default_rng(0).permutation(len(empty))[: len(hits) // _HITS_PER_EMPTY_PHOTO]
    return found.with_samples([*hits, *(empty[at] for at in taught)]), empty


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
    found: LabelledSet | None = None,
) -> Outcome | None:
    """`train_detector` on scenes of `logos`, a file or a folder, and then on any real photos.

    Args:
        backgrounds: without them, the photos of `found` in which the search saw nothing serve, or grounds are drawn.
        photos: labelled photos. Only these are validated on.
        note: hears of each background that could not be read.
        found: model-labelled photos, from `logoscope.search.model_labels.model_labels`.
    """
    scenes, validation = open_preset(logos, backgrounds, settings, _CACHE_BYTES), None
    framing, real, grounds = _FRAMING, [], []
    if photos:
        train, validation = hold_out(with_artwork_names(photos, scenes.brands), validation_share, seed)
        framing, real = framing_for(train), [train]
    if found:
        taught, empty = sort_found(with_artwork_names(found, scenes.brands), photos.samples if photos else ())
        if extra := [brand for own in (*real, taught) for brand in own.brands[len(scenes.brands) :]]:
            raise LogoscopeError(f"unlabelled photos need artwork for every brand; there is none for {extra[0]}")
        # The search misses small logos first, so its hits may raise the size but not lower it.
        framing = max(framing, framing_for(taught), key=lambda own: own.long_side)
        real.append(taught)
        if backgrounds is None and len(empty) >= _FEWEST_GROUNDS:
            grounds = empty
            scenes.backgrounds = Backgrounds([sample.path for sample in grounds], settings.size, _CACHE_BYTES)
    accelerator = accelerator or make_accelerator()
    steps_in_epoch = math.ceil(_SCENES_IN_EPOCH * len(scenes.brands) / preset.batch_size / accelerator.num_processes)
    budget = budget or Budget(preset.epochs and preset.epochs * steps_in_epoch, preset.minutes)
    # Scenes teach few large logos, and the RoI head then takes a large box for background. Photos teach their sizes.
    framing = (preset.framing or framing).model_copy(update={} if real else {"coarse_look": True})
    first, *rest = plan_stages(scenes, real, framing, preset.mosaics)
    stages = [replace(first, photos=LabelledSet(first.source.brands, tuple(grounds))), *rest]
    outcome = train_detector(stages, framing, out, budget, preset, validation, seed, report, export, accelerator)
    if note and outcome:
        for path, cause in scenes.backgrounds.unreadable.items():
            note(f"passed over {path}: {cause}")
    return outcome
