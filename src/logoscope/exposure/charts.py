"""The report's timeline and heat maps."""

import math
from collections.abc import Iterable

import cv2
import numpy as np

from logoscope.core.arrays import Floats
from logoscope.exposure.appearances import Appearance
from logoscope.media.drawing import encode_picture

TIMELINE_STEPS = 2000
_TICK_SECONDS = (1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
_MOST_TICKS = 8
_TOGETHER = (1, 2, 5, 10, 15, 30, 60)
_MOST_COLUMNS = 12
_GRID = 48  # lightens the lines between the screen's ninths


def timeline_path(appearances: Iterable[Appearance], length: float) -> str:
    """An SVG path of bars, 1 high on a line `TIMELINE_STEPS` long. Bars that touch are drawn as one."""
    shown = np.zeros(TIMELINE_STEPS + 2, np.int8)
    for one in appearances:
        first = min(round(one.start / length * TIMELINE_STEPS), TIMELINE_STEPS - 1)
        shown[1 + first : 1 + max(round(one.end / length * TIMELINE_STEPS), first + 1)] = 1
    return "".join(f"M{start} 0H{end}V1H{start}z" for start, end in np.flatnonzero(np.diff(shown)).reshape(-1, 2))


def time_ticks(length: float) -> range:
    """Round times, in seconds, at which to label a timeline."""
    least = length / _MOST_TICKS
    step = next((step for step in _TICK_SECONDS if step >= least), 3600 * math.ceil(least / 3600))
    return range(0, int(length * 0.96) + 1, step)


def period_columns(length: float, period: float) -> tuple[int, range]:
    """How many periods each column of a table over time takes together, and the columns' numbers."""
    periods = math.ceil(length / period)
    together = next(
        (count for count in _TOGETHER if periods <= count * _MOST_COLUMNS), math.ceil(periods / _MOST_COLUMNS)
    )
    return together, range(math.ceil(round(length / period / together, 6)))


def heat_picture(heat: Floats) -> bytes:
    """A PNG from dark (never covered) to bright (covered longest)."""
    smooth = cv2.GaussianBlur(cv2.resize(heat, None, fx=2, fy=2), (0, 0), 1.2)
    levels = np.sqrt(smooth / max(float(smooth.max()), 1e-9))  # so that rare spots stay visible
    colours = cv2.applyColorMap((20 + 230 * levels).astype(np.uint8), cv2.COLORMAP_INFERNO)
    colours[len(colours) // 3 :: len(colours) // 3] |= _GRID
    colours[:, colours.shape[1] // 3 :: colours.shape[1] // 3] |= _GRID
    return encode_picture(cv2.cvtColor(colours, cv2.COLOR_BGR2RGB), ".png")
