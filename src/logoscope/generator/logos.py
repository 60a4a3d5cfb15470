"""Training logos, of any size and on any ground, cropped to the logo."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import as_boxes, mask_box
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.datasets.read import has_labels, read_labels
from logoscope.generator.card import Colour, Look
from logoscope.generator.ink import centred, coverage, fitted, ink_colour
from logoscope.media.artwork import is_transparent, read_artwork
from logoscope.media.artwork.matting import plain_ground
from logoscope.media.crops import resize
from logoscope.media.discovery import logo_files
from logoscope.media.photos import flatten, read_photo

_KEPT_SIDE = 320
_WIDEST = 16
_FEWEST = 4


@dataclass(frozen=True)
class Logo:
    name: str
    pixels: Pixels  # RGB, tightly cropped
    mask: Pixels  # its ink
    look: Look

    def square(self, size: int) -> Pixels:
        """Centred on its ground, as samples are."""
        return centred(resize(self.pixels, *fitted(self.look.aspect, size)), size, self.look.ground)

    def box(self, size: int) -> Boxes:
        """Where it lies in `square`."""
        extent = np.array(fitted(self.look.aspect, size))
        corner = (size - extent) // 2
        return as_boxes([*corner, *(corner + extent)])


def ground_colour(rgb: Pixels) -> Colour:
    """The plain ground or, where there is none, the border's middle colour."""
    ground = plain_ground(rgb)
    if ground is None:
        ground = np.median(np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]]), axis=0)
    red, green, blue = ground.astype(int).tolist()
    return red, green, blue


def crop_logo(name: str, pixels: Pixels) -> Logo | None:
    """From RGB or RGBA. None where nothing stands out from the ground."""
    if pixels.shape[2] == 4 and is_transparent(pixels):
        pixels = np.pad(pixels, ((2, 2), (2, 2), (0, 0)))  # The backdrop then shows on every side.
    rgb = flatten(pixels)
    ground = ground_colour(rgb)
    mask = coverage(rgb, ground)
    if (box := mask_box(mask > 127)) is None:
        return None
    left, top, right, bottom = box
    rgb, mask = rgb[top:bottom, left:right], mask[top:bottom, left:right]
    height, width = mask.shape
    look = Look(round(min(max(width / height, 1 / _WIDEST), _WIDEST), 2), ink_colour(rgb, mask), ground)
    kept = min(width, _KEPT_SIDE), min(height, _KEPT_SIDE)
    return Logo(name, resize(rgb, *kept), resize(mask, *kept), look)


def _around(pixels: Pixels, box: Boxes) -> Pixels:
    """With a rim that shows the ground."""
    left, top, right, bottom = box.tolist()
    rim = 2 + 0.04 * max(right - left, bottom - top)
    return pixels[max(0, int(top - rim)) : int(bottom + rim), max(0, int(left - rim)) : int(right + rim)].copy()


def _read(folder: Path, source: tuple[Path, Boxes | None]) -> list[Logo] | UnreadableFileError:
    file, boxes = source
    try:
        pixels = read_artwork(file) if boxes is None else read_photo(file).pixels
    except UnreadableFileError as error:
        return error
    name = file.relative_to(folder).as_posix() if file.is_relative_to(folder) else file.name
    parts = [pixels] if boxes is None else [_around(pixels, box) for box in boxes]
    logos = [logo for part in parts if part.size and (logo := crop_logo(name, part))]
    return logos or UnreadableFileError(file, "nothing in it stands out from the ground")


def _sources(folder: Path) -> list[tuple[Path, Boxes | None]]:
    if has_labels(folder):
        samples = read_labels(folder).samples
        return [(sample.path, sample.boxes[~sample.crowd]) for sample in samples if not sample.crowd.all()]
    return [(file, None) for files in logo_files(folder).values() for file in files]


def read_logos(folder: Path, skipped: Callable[[UnreadableFileError], None] | None = None) -> list[Logo]:
    """The logos under a folder: one in each file or, in a labelled set, one in each box.

    An unreadable file is passed to `skipped` and left out; without `skipped`, it raises.
    """
    logos = []
    for outcome in ordered_map(partial(_read, folder), _sources(folder)):
        if isinstance(outcome, list):
            logos += outcome
        elif skipped:
            skipped(outcome)
        else:
            raise outcome
    if len(logos) < _FEWEST:
        raise LogoscopeError(f"at least {_FEWEST} readable logos are needed, and {folder} holds {len(logos)}")
    return logos
