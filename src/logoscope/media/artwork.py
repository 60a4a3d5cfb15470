"""Reading logo files."""

from pathlib import Path

import numpy as np
from PIL import Image

from logoscope.core.arrays import Pixels


def read_artwork(source: Path | bytes) -> Pixels:
    """A logo file as RGBA."""
    return np.asarray(Image.open(source).convert("RGBA"))
