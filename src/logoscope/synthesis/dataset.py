"""Writing scenes to disk as a labelled data set."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from logoscope.core.arrays import Pixels
from logoscope.core.detections import Detection
from logoscope.core.errors import LogoscopeError
from logoscope.core.urls import Location, output_folder
from logoscope.datasets.labelled import Sample
from logoscope.datasets.write import Layout, write_samples
from logoscope.media.crops import resize
from logoscope.media.drawing import contact_sheet, draw_detections, encode_picture, write_picture
from logoscope.media.photos import read_photo
from logoscope.media.staging import staged
from logoscope.runtime.cluster import map_on_ray
from logoscope.synthesis.preset import Preset
from logoscope.synthesis.workers import map_in_processes

CONTACT_SHEET = "contact-sheet.jpg"
MASKS = "masks"

_BEST_QUALITY = 92
_CHUNK = 8  # scenes that a worker takes at a time
_WORTH_A_WORKER = 64  # scenes; fewer are done sooner than a process starts
_SHEET_SCENES, _SHEET_COLUMNS, _SHEET_CELL = 20, 5, 320


@dataclass(frozen=True)
class Summary:
    logos: Mapping[str, int]  # how many each brand has
    unreadable: Mapping[Path, str]  # photos that were passed over, and why


def run_lengths(mask: Pixels) -> dict[str, Any]:
    """COCO's uncompressed RLE: down the columns, starting with a run of zeros."""
    changes = np.flatnonzero(np.diff(mask.ravel("F"), prepend=False))
    return {"size": list(mask.shape), "counts": np.diff(changes, prepend=0, append=mask.size).tolist()}


@cache
def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it reuses smaller ones, and a scene's arrays cost no page faults."""
    np.empty(30 * 2**20, np.uint8)


@dataclass(frozen=True)
class _Drawn:
    sample: Sample  # Its path is inside the set.
    files: Mapping[Path, bytes]

    def write(self, folder: Path) -> Sample:
        for path, content in self.files.items():
            (folder / path).write_bytes(content)
        return replace(self.sample, path=folder / self.sample.path)


@dataclass(frozen=True)
class _SceneDrawer:
    """A worker's job. It writes nothing, as it may run on another machine."""

    preset: Preset
    seed: int
    pictures: str
    masks: bool

    def __call__(self, indices: range) -> tuple[list[_Drawn], dict[Path, str]]:
        _keep_freed_memory()
        return [self._draw(index) for index in indices], self.preset.backgrounds.unreadable

    def _draw(self, index: int) -> _Drawn:
        """Brands take turns as a scene's first logo, so each gets its share."""
        scene = self.preset.draw(np.random.default_rng([self.seed, index]), label=index % len(self.preset.brands))
        path, (height, width) = Path(self.pictures, f"{index:06d}.jpg"), scene.exposed.shape[:2]
        files = {path: encode_picture(scene.exposed, quality=scene.quality or _BEST_QUALITY)}
        outlines: tuple[Any, ...] = ()
        if self.masks:
            instances = scene.instances()
            files[Path(MASKS, f"{path.stem}.png")] = encode_picture(instances, ".png")
            outlines = tuple(run_lengths(instances == number + 1) for number in range(len(scene.logos)))
        crowd = np.zeros(len(scene.labels), bool)
        return _Drawn(Sample(path, width, height, scene.boxes, scene.labels, crowd, segmentations=outlines), files)


def _thumbnail(sample: Sample, brands: Sequence[str]) -> Pixels:
    scale = _SHEET_CELL / max(sample.width, sample.height)
    pixels = read_photo(sample.path, _SHEET_CELL).pixels
    pixels = resize(pixels, round(sample.width * scale), round(sample.height * scale))
    roomy = (sample.boxes + np.array([-2, -2, 2, 2]) / scale).tolist()  # The line would hide a small logo's edge.
    logos = [Detection(brands[label], 1, tuple(box)) for label, box in zip(sample.labels, roomy, strict=True)]
    return draw_detections(pixels, logos, scale)


def write_scenes(
    preset: Preset,
    count: int,
    out: Location,
    seed: int = 0,
    layout: Layout = "coco",
    masks: bool = False,
    workers: int = 1,
    report: Callable[[int], None] | None = None,
    ray: str | None = None,
) -> Summary:
    """Write `count` scenes, their labels and a contact sheet into the new or empty folder `out`, or else nothing.

    A scene depends on `seed` and its number alone. `report` hears how many are done. A script that asks for several
    `workers` needs the usual `if __name__ == "__main__":` guard. With `ray`, "local" or a cluster's address,
    Ray's workers draw the scenes. `out` may be a URL.
    """
    if count < 1 or seed < 0:
        raise LogoscopeError("the count must be at least 1, and the seed at least 0")
    logos, unreadable = Counter(dict.fromkeys(preset.brands, 0)), dict(preset.backgrounds.unreadable)
    first: list[Sample] = []

    drawer = _SceneDrawer(preset, seed, "JPEGImages" if layout == "voc" else "images", masks)
    chunks = [range(start, min(start + _CHUNK, count)) for start in range(0, count, _CHUNK)]
    if ray is None:
        results = map_in_processes(drawer, chunks, min(workers, math.ceil(count / _WORTH_A_WORKER)))
    else:
        results = map_on_ray(drawer, chunks, ray)

    def samples(stage: Path) -> Iterator[Sample]:
        for number, (scenes, broken) in enumerate(results):
            chunk = [scene.write(stage) for scene in scenes]
            unreadable.update(broken)
            logos.update(preset.brands[label] for sample in chunk for label in sample.labels)
            first.extend(chunk[: _SHEET_SCENES - len(first)])
            yield from chunk
            if report:
                report(number * _CHUNK + len(chunk))

    with staged(output_folder(out), "synth", aids=(CONTACT_SHEET, MASKS)) as stage:
        for folder in (drawer.pictures, MASKS) if masks else (drawer.pictures,):
            (stage / folder).mkdir()
        with closing(results):
            write_samples(samples(stage), preset.brands, layout, stage)
        thumbnails = [_thumbnail(sample, preset.brands) for sample in first]
        write_picture(stage / CONTACT_SHEET, contact_sheet(thumbnails, min(count, _SHEET_COLUMNS), _SHEET_CELL))
    return Summary(logos, dict(sorted(unreadable.items())))
