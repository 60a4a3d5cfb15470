"""Finding enrolled brands with no training: each photo is described, and what was described is named."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from importlib.metadata import version
from typing import NamedTuple, TypeAlias

import numpy as np

from logoscope.core.boxes import as_boxes, suppress
from logoscope.core.detections import Detection
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.media.photos import Photo
from logoscope.recognition.describe import Description, describe
from logoscope.recognition.describe.tiles import tiles
from logoscope.recognition.gallery import Gallery
from logoscope.recognition.name.calibration import Calibration
from logoscope.recognition.name.choice import clashes
from logoscope.recognition.name.namer import Namer
from logoscope.recognition.name.senses import Senses
from logoscope.recognition.networks import Networks
from logoscope.recognition.plans import PLANS, Plan
from logoscope.runtime.device import Device

Tile: TypeAlias = tuple[int, int, int, int]

_CUT_OFF = 0.8  # Where tiles overlap, a box at the edge of one ranks at this share of its score.


class Look(NamedTuple):
    """One plan's description of one tile, in the tile's own pixels."""

    tile: Tile
    plan: Plan
    description: Description


def _parts(photo: Photo, effort: Effort) -> Iterator[tuple[Tile, Plan]]:
    height, width = photo.pixels.shape[:2]
    for plan in PLANS[effort]:
        if photo.focus is None:
            yield from ((tile, plan) for tile in tiles(width, height))
            continue
        for left, top, right, bottom in photo.focus.round().astype(int).tolist():
            across, down = right - left, bottom - top
            own = plan.for_part(max(width, height), max(across, down), across * down / (width * height))
            yield (left, top, right, bottom), own


def looks(photo: Photo, networks: Networks, effort: Effort) -> Iterator[Look]:
    for tile, plan in _parts(photo, effort):
        pixels = photo.pixels[tile[1] : tile[3], tile[0] : tile[2]]
        full_side = round(max(pixels.shape) * (photo.width / photo.pixels.shape[1]))
        yield Look(tile, plan, describe(pixels, networks.finder, networks.scout, networks.reader, plan, full_side))


class GallerySpotter:
    """The `Spotter` of a gallery."""

    def __init__(
        self,
        gallery: Gallery,
        effort: Effort = DEFAULT_EFFORT,
        calibration: Calibration | None = None,
        device: Device = Device.CPU,
    ) -> None:
        self.gallery, self.device, self.effort = gallery, device, effort
        self.networks, self.calibration = gallery.networks.on(device), calibration or Calibration.load()
        self._namer = Namer(gallery, self.calibration, Senses.of(self.networks))
        self.brands, self.decode_side = gallery.brands, PLANS[effort][-1].decode_side
        weights = (f"{name} {digest}" for name, digest in self.networks.digests.items())
        self.model_version = ", ".join([f"logoscope {version('logoscope')}", *weights])
        self.fingerprint = "-".join([self.networks.digest, self.calibration.digest, gallery.fingerprint, effort])

    def __reduce__(self) -> tuple[type["GallerySpotter"], tuple[Gallery, Effort, Calibration, Device]]:
        return GallerySpotter, (self.gallery, self.effort, self.calibration, self.device)

    def with_gallery(self, gallery: Gallery) -> "GallerySpotter":
        return GallerySpotter(gallery, self.effort, self.calibration, self.device)

    def spot(self, photo: Photo) -> list[Detection]:
        return self.name(photo, looks(photo, self.networks, self.effort))

    def name(self, photo: Photo, taken: Iterable[Look]) -> list[Detection]:
        """`spot`, for a photo that is described already."""
        height, width = photo.pixels.shape[:2]
        scale = np.array([photo.width / width, photo.height / height] * 2)
        found, ranks = [], []
        for tile, plan, description in taken:
            left, top, right, bottom = tile
            pixels, inner = photo.pixels[top:bottom, left:right], np.not_equal(tile, (0, 0, width, height))
            for one in self._namer.name(pixels, description, plan):
                box = np.add(one.box, (left, top) * 2)
                found.append(replace(one, box=tuple((box * scale).round(1).tolist())))
                ranks.append(one.score * (_CUT_OFF if (inner & (np.abs(box - tile) < 6)).any() else 1))
        boxes, brands = as_boxes([one.box for one in found]), np.array([one.brand for one in found])
        return sorted(
            (found[at] for at in suppress(clashes(boxes, brands), np.array(ranks))), key=lambda one: -one.score
        )
