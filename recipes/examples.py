"""Make `examples/photos`, `examples/labels.json` and the one PNG logo.

    python recipes/examples.py PHOTOS

PHOTOS is the folder `skimage/data` of scikit-image; `examples/README.md` credits the photos.
"""

import argparse
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.boxes import as_boxes, mask_box
from logoscope.datasets.labelled import LabelledSet, Sample
from logoscope.datasets.write import write_labels
from logoscope.media.artwork import read_artwork
from logoscope.media.artwork.marks import Mark
from logoscope.media.crops import resize
from logoscope.media.discovery import logo_files
from logoscope.media.drawing import write_picture
from logoscope.media.photos import read_photo
from logoscope.synthesis.chance import Rng
from logoscope.synthesis.finish import Finish, overlay, printed, sign, stitched
from logoscope.synthesis.paint import blur, flat, spread, to_pixels
from logoscope.synthesis.warp import Pose, warp

RECIPES = Path(__file__).parent
EXAMPLES = RECIPES.parent / "examples"
WHITE, CREAM = (240, 240, 240), (255, 240, 215)


@dataclass(frozen=True)
class Placement:
    brand: str
    centre: tuple[int, int]
    long_side: int
    finish: Finish
    pose: Pose = field(default_factory=Pose)
    ink: tuple[int, int, int] | None = None  # None keeps the artwork's colours


SCENES = {
    "coffee": [
        Placement("zumbrik", (290, 148), 62, printed, Pose(stretch=1.25, turn=0.1), CREAM),
        Placement("velquo", (298, 340), 130, printed, Pose(arc=0.05, stretch=1.1, turn=-0.06), CREAM),
    ],
    "suit": [
        Placement("tolmivo", (502, 342), 160, printed, Pose(roll=0.6, arc=0.03, turn=-0.04), WHITE),
        Placement("zumbrik", (88, 150), 58, stitched, Pose(stretch=0.85, turn=0.12, crease=0.015)),
    ],
    "wall": [
        Placement("velquo", (290, 170), 300, sign, Pose(tilt=(-0.12, 0), turn=-0.03), WHITE),
        Placement("zumbrik", (370, 370), 130, printed, Pose(tilt=(-0.05, 0), turn=0.06), (250, 205, 70)),
    ],
    "photographer": [Placement("zumbrik", (88, 215), 64, printed, Pose(turn=0.4, stretch=0.9, crease=0.02), WHITE)],
    "launch": [Placement("tolmivo", (440, 50), 170, overlay, ink=WHITE)],
    "cat": [],
}


def grounds(folder: Path) -> dict[str, Pixels]:
    def photo(name: str) -> Pixels:
        return read_photo(folder / name).pixels

    bricks = np.rot90(photo("brick.png")).astype(np.float32)
    mortar = np.clip((bricks - 110) / 60, 0, 1)
    return {
        "coffee": photo("coffee.png"),
        "suit": resize(photo("astronaut.png")[200:], 640, 390),
        "wall": to_pixels(bricks * (mortar + (1 - mortar) * np.array([1.4, 0.75, 0.6]))),
        "photographer": photo("camera.png"),
        "launch": photo("rocket.jpg"),
        "cat": photo("chelsea.png"),
    }


def place(scene: Floats, mark: Mark, placement: Placement, rng: Rng) -> list[int]:
    """Make the logo on `scene`, and return its box."""
    warped = warp(mark, placement.long_side, placement.pose, rng, margin=0.1)
    rows, columns = warped.alpha.shape
    left, top = placement.centre[0] - columns // 2, placement.centre[1] - rows // 2
    if placement.ink is None:
        paint = warped.colour / spread(np.maximum(warped.alpha, 1e-3))
    else:
        paint = flat(np.array(placement.ink), rows, columns)
    patch = scene[top : top + rows, left : left + columns]
    patch[:] = placement.finish(patch, paint, blur(warped.alpha, 0.5), max(0.8, min(warped.flat_size) / 50), rng)
    return (np.array(mask_box(warped.alpha > 0.3)) + (left, top) * 2).tolist()


def main(folder: Path) -> None:
    write_picture(EXAMPLES / "logos/tolmivo.png", read_artwork(RECIPES / "tolmivo.svg"))
    marks = {brand: Mark.from_rgba(read_artwork(files[0])) for brand, files in logo_files(EXAMPLES / "logos").items()}
    brands, samples = tuple(marks), []
    for name, ground in sorted(grounds(folder).items()):
        scene, rng = ground.astype(np.float32), np.random.default_rng(0)
        boxes = as_boxes([place(scene, marks[placement.brand], placement, rng) for placement in SCENES[name]])
        labels = np.array([brands.index(placement.brand) for placement in SCENES[name]], np.intp)
        path = EXAMPLES / "photos" / f"{name}.jpg"
        write_picture(path, to_pixels(scene))
        samples.append(Sample(path, scene.shape[1], scene.shape[0], boxes, labels, np.zeros(len(labels), bool)))
    write_labels(LabelledSet(brands, tuple(samples)), "coco", EXAMPLES)
    (EXAMPLES / "annotations.json").replace(EXAMPLES / "labels.json")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("photos", type=Path)
    main(parser.parse_args().photos)
