"""The record of one described photo or frame, and such records from inputs."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from logoscope.core.arrays import Floats
from logoscope.core.boxes import as_boxes
from logoscope.core.detections import Detection, Result
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.lines import as_lines, moved
from logoscope.media.photos import Photo
from logoscope.recognition.describe import Description, Regions
from logoscope.recognition.describe.embedder import DIMENSIONS
from logoscope.recognition.describe.reader import Reading
from logoscope.recognition.networks import Networks, shipped_networks
from logoscope.recognition.plans import PLANS
from logoscope.runtime.device import Device
from logoscope.search.inputs import Listing
from logoscope.search.on_ray import search_listed
from logoscope.search.open_set import GallerySpotter, Look, looks
from logoscope.search.options import Options
from logoscope.search.searcher import Stamped
from logoscope.search.spotter import Spotted

_LOGO_MODEL = 0.8, 0.53, -1.24  # logistic: the log of the finder's score, the wholeness, and the bias
_NOTHING = Description(Regions(as_boxes([]), np.zeros(0), np.zeros((0, DIMENSIONS), np.float32), np.zeros(0)), [])


class Described(NamedTuple):
    """One photo or sampled frame; or, where `result.error` is set, an input that could not be read (any further)."""

    result: Result  # its source, size, time and digest, with no hits
    description: Description | None  # in pixels of the full-size picture, the best regions first; None with an error
    shift: tuple[float, float] | None = None  # pixels that the scene moved since the frame before; None at a cut
    carried: bool = False  # It was not searched in full, so its description lacks what its neighbours show.

    @classmethod
    def of(cls, result: Result) -> "Described":
        """From the result of a spotter that returns a `summed_up` description."""
        blank = replace(result, detections=(), candidates=(), mentions=(), carried=False, seen=None)
        if result.seen is None:
            return cls(blank, None)
        description, shift = result.seen
        return cls(blank, description or _NOTHING, shift, carried=result.carried)


def logo_logits(regions: Regions) -> Floats:
    """That each is a whole logo, of whatever brand."""
    finder, wholeness, bias = _LOGO_MODEL
    return finder * np.log(regions.finder_scores) + wholeness * regions.wholeness + bias


def _placed(description: Description, scale: Sequence[float], shift: Sequence[float]) -> Description:
    """In a picture that is scaled along each axis, and then shifted."""
    regions, readings = description
    boxes = (regions.boxes * np.tile(scale, 2) + np.tile(shift, 2)).astype(np.float32)
    lines = moved(as_lines([reading.line for reading in readings]), scale, shift)
    readings = [reading._replace(line=line) for reading, line in zip(readings, lines, strict=True)]
    return Description(regions._replace(boxes=boxes), readings)


def summed_up(photo: Photo, taken: Sequence[Look]) -> Description:
    """One description in full-size pixels, from the last plan's look at each tile."""
    scale = np.divide((photo.width, photo.height), photo.pixels.shape[1::-1]).tolist()
    parts = [
        _placed(look.description, scale, np.multiply(look.tile[:2], scale).tolist())
        for look in {look.tile: look for look in taken}.values()
    ]
    regions = Regions.joined(part.regions for part in parts)
    readings: list[Reading] = [reading for part in parts for reading in part.readings]
    return Description(regions.take(np.argsort(-logo_logits(regions), kind="stable")), readings)


def recipe_of(networks: Networks, effort: str) -> str:
    """Names what makes descriptions, and the embedder, whose space they are in. Two recipes are never mixed."""
    return "-".join([*(digest for name, digest in networks.digests.items() if name != "verifier"), effort])


@dataclass(frozen=True)
class Describer:
    """A `Spotter` whose results carry their pictures' descriptions. It has hits only with a `namer`."""

    networks: Networks
    effort: Effort = DEFAULT_EFFORT
    namer: GallerySpotter | None = None

    @property
    def brands(self) -> tuple[str, ...]:
        return self.namer.brands if self.namer else ()

    @property
    def fingerprint(self) -> str:
        return recipe_of(self.networks, self.effort)

    @property
    def model_version(self) -> str:
        return self.fingerprint

    @property
    def decode_side(self) -> int:
        return PLANS[self.effort][-1].decode_side

    def spot(self, photo: Photo) -> list[Detection]:
        taken = list(looks(photo, self.networks, self.effort))
        return Spotted(self.namer.name(photo, taken) if self.namer else (), summed_up(photo, taken))


def describe_listed(listing: Listing, sources: Sequence[str], options: Options) -> Generator[Stamped, None, None]:
    describer = Describer(shipped_networks().on(Device(options.device)), Effort(options.effort))
    return search_listed(describer, listing, sources, replace(options, every_sample=True), None)


def describe_inputs(listing: Listing, options: Options | None = None) -> Iterator[Described]:
    """A record for each photo and sampled frame, in order. `options` give the fps, the effort, the device and Ray.

    `listing.picture(described.result)` reads a record's picture again. `Index.described` gives the same from an index.
    """
    return (Described.of(result) for result, _ in describe_listed(listing, listing.sources, options or Options()))
