"""The fonts that every installation has: DejaVu, which comes with matplotlib."""

from functools import cache
from importlib.metadata import distribution
from pathlib import Path


@cache
def font_folder() -> Path:
    """Found without importing matplotlib, which is slow."""
    return Path(str(distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf")))
