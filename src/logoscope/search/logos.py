"""Everything that may stand for LOGOS."""

from os import PathLike
from pathlib import Path
from typing import TypeAlias

from logoscope.recognition.gallery import Gallery
from logoscope.search.open_set import GallerySpotter
from logoscope.search.spotter import Spotter
from logoscope.search.trained import TrainedSpotter, is_trained_model

Logos: TypeAlias = str | PathLike[str] | Gallery | Spotter


def open_spotter(logos: Logos) -> Spotter:
    """From a logo file, a folder of them, a gallery or its file, or a training output."""
    if isinstance(logos, str | PathLike):
        path = Path(logos)
        return TrainedSpotter(path) if is_trained_model(path) else GallerySpotter(Gallery.from_logos(path))
    return GallerySpotter(logos) if isinstance(logos, Gallery) else logos
