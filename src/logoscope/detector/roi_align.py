"""RoI Align over a pyramid, as look-ups in one table of all its cells.

It gives torchvision's values for boxes inside the picture. On a CPU it is many times faster, above all backwards, and
it exports without branches.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from logoscope.detector.geometry import sizes

_SIDE_IN_CELLS = 14  # FPN's rule: a box goes to the coarsest level on which it is this many cells across.


def _neighbours(start: Tensor, stop: Tensor, length: Tensor, points: int) -> list[tuple[Tensor, Tensor]]:
    """Along one axis, for evenly spread points: the cell before and the cell after, each with its weight."""
    spread = (torch.arange(points, device=start.device) + 0.5) / points
    position = torch.minimum((start + (stop - start) * spread - 0.5).clamp(min=0), length - 1)
    before = position.floor()
    return [(before.long(), 1 - position + before), (torch.minimum(before + 1, length - 1).long(), position - before)]


def roi_align(
    levels: Sequence[Tensor], strides: Sequence[int], boxes_xyxy: Sequence[Tensor], size: int, points: int
) -> Tensor:
    """(boxes, channels, size, size) for each picture's boxes in turn. Each bin averages `points` × `points` values."""
    table = torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in levels], 1).float()
    boxes = torch.cat(list(boxes_xyxy)).detach()
    picture = torch.cat([torch.full_like(own[:, :1], at, dtype=torch.long) for at, own in enumerate(boxes_xyxy)])
    zero = picture.new_zeros(())  # Sums with it stay variable in an exported graph, where plain numbers would not.
    heights, widths = (torch.stack([zero + level.shape[axis] for level in levels]) for axis in (2, 3))
    starts = (heights * widths).cumsum(0) - heights * widths

    extent = sizes(boxes)
    level = (extent[:, :1] * extent[:, 1:] >= (boxes.new_tensor(strides[1:]) * _SIDE_IN_CELLS) ** 2).sum(1)
    left, top, right, bottom = (boxes / boxes.new_tensor(strides)[level, None]).split(1, 1)
    height, width, first = heights[level, None], widths[level, None], starts[level, None] + picture * table.shape[1]
    cells, side = table.flatten(0, 1), size * points
    corners = [
        cells.index_select(0, ((first + row * width)[:, :, None] + column[:, None]).flatten())
        * (down[:, :, None] * across[:, None]).reshape(-1, 1)
        for row, down in _neighbours(top, bottom, height.float(), side)
        for column, across in _neighbours(left, right, width.float(), side)
    ]
    pooled = sum(corners[1:], corners[0]).view(-1, side, side, table.shape[2]).permute(0, 3, 1, 2)
    return functional.avg_pool2d(pooled, points) if points > 1 else pooled
