"""From the finder's map of lettering to straight lines."""

import cv2
import numpy as np

from logoscope.core.arrays import Floats, Lines
from logoscope.core.boxes import containment, suppress
from logoscope.core.lines import as_lines, lengths, line_boxes

CELL = 4  # pixels
END_INSET = 0.2  # The map stops this many heights short of each end of a line, which keeps neighbours apart.
_ON_LINE = -0.6  # a logit
_LEAST_CELLS = 1.5


def trace_lines(lettering: Floats) -> tuple[Lines, Floats]:
    """Each patch of the map as a line that runs rightwards, and its score. The patch's moments place it."""
    logits, log_heights = lettering
    on_line = logits > _ON_LINE
    rows, columns = np.divmod(np.flatnonzero(on_line), on_line.shape[1])
    if not len(rows):
        return as_lines([]), np.zeros(0)
    count, patches = cv2.connectedComponents(on_line.view(np.uint8), connectivity=4)
    patch, weights = patches[rows, columns] - 1, 1 / (1 + np.exp(-logits[rows, columns]))
    mass = np.bincount(patch, weights, count - 1)

    def mean(values: Floats) -> Floats:
        return np.bincount(patch, weights * values, count - 1) / mass

    x, y = mean(columns), mean(rows)
    across, down = columns - x[patch], rows - y[patch]
    xx, yy, xy = mean(across**2), mean(down**2), mean(across * down)
    excess = np.hypot(xx - yy, 2 * xy)  # of the spread along the patch over that across it
    elongated = excess > 0.35 * (xx + yy)
    angles = np.where(elongated, np.arctan2(2 * xy, xx - yy) / 2, 0)
    heights = np.exp(mean(log_heights[rows, columns]))
    reach = np.sqrt(12 * np.where(elongated, (xx + yy + excess) / 2, xx) + 1) * CELL / 2 + END_INSET * heights
    centres = (np.column_stack([x, y]) + 0.5) * CELL
    half = np.column_stack([np.cos(angles), np.sin(angles)]) * reach[:, None]
    lines = as_lines(np.column_stack([centres - half, centres + half, heights]))
    kept = (mass > _LEAST_CELLS) & (lengths(lines) > 0.7 * heights)
    return lines[kept], mean(weights)[kept]


def distinct_lines(lines: Lines, scores: Floats, limit: int) -> Lines:
    """The best, where several scales saw one line. Long and tall lines go first: they are the likeliest to be read."""
    if len(lines) < 2:
        return lines[:limit]
    boxes, heights = line_boxes(lines), lines[:, 4]
    clashes = (containment(boxes, boxes) > 0.7) & (np.abs(np.log(heights[:, None] / heights)) < 0.15)
    clashes &= np.abs(np.log(lengths(lines)[:, None] / lengths(lines))) < 0.15
    ranks = scores * np.minimum(lengths(lines) / heights, 3) ** 0.5 * np.minimum(heights, 24) ** 0.5
    return lines[suppress(clashes, ranks, limit)]
