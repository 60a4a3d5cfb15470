"""Reading photos."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from logoscope.core.arrays import Pixels


@dataclass(frozen=True)
class Photo:
    """A picture as a viewer shows it. `pixels` (RGB) may be a reduced copy; `width` and `height` are the full size."""

    pixels: Pixels
    width: int
    height: int


def read_photo(source: Path | bytes, long_side: int | None = None) -> Photo:
    """Decode a photo. With `long_side`, it may come back reduced, but never to a longer side below that."""
    pixels = np.asarray(ImageOps.exif_transpose(Image.open(source)).convert("RGB"))
    return Photo(pixels, pixels.shape[1], pixels.shape[0])
