"""Training logos, of any size and on any ground, cropped to the logo."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from logoscope.core.arrays import Boxes, Pixels
from logoscope.core.boxes import as_boxes, mask_box
from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.core.parallel import ordered_map
from logoscope.generator.card import Colour, Look
from logoscope.generator.ink import centred, coverage, fitted, ink_colour
from logoscope.media.artwork import is_transparent, read_artwork
from logoscope.media.crops import resize
from logoscope.media.discovery import logo_files
from logoscope.media.matting import plain_ground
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


def _read(file: Path, name: str, box: Boxes | None) -> Logo:
    if box is None:
        pixels = read_artwork(file)
    else:
        left, top, right, bottom = box.tolist()
        rim = 2 + 0.04 * max(right - left, bottom - top)
        rows, columns = (slice(max(0, int(low - rim)), int(high + rim)) for low, high in ((top, bottom), (left, right)))
        pixels = np.ascontiguousarray(read_photo(file).pixels[rows, columns])
    if not pixels.size or (logo := crop_logo(name, pixels)) is None:
        raise UnreadableFileError(file, "nothing in it stands out from the ground")
    return logo


def picture_files(folder: Path) -> list[Path]:
    """The artwork and photos under a folder, in a stable order."""
    if folder.is_file():
        raise LogoscopeError(f"{folder} is one file; give a folder of logos")
    return [file for files in logo_files(folder).values() for file in files]


def read_logos(
    folder: Path,
    boxes: Mapping[Path, Boxes] | None = None,
    skipped: Callable[[UnreadableFileError], None] | None = None,
) -> list[Logo]:
    """The logos under a folder, one a file. `boxes` holds the box to crop to, for some resolved paths.

    An unreadable file is passed to `skipped` and left out; without `skipped`, it raises.
    """

    def read(file: Path) -> Logo | UnreadableFileError:
        try:
            return _read(file, file.relative_to(folder).as_posix(), (boxes or {}).get(file.resolve()))
        except UnreadableFileError as error:
            return error

    files = picture_files(folder)
    if boxes is not None and not any(file.resolve() in boxes for file in files):
        raise LogoscopeError(f"none of the boxes is for a file under {folder}")
    logos = []
    for outcome in ordered_map(read, files):
        if isinstance(outcome, Logo):
            logos.append(outcome)
        elif skipped:
            skipped(outcome)
        else:
            raise outcome
    if len(logos) < _FEWEST:
        raise LogoscopeError(f"at least {_FEWEST} readable logos are needed, and {folder} holds {len(logos)}")
    return logos
