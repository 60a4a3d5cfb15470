"""Choosing which anchors or RoIs a picture teaches."""

from typing import NamedTuple

import torch
from torch import Tensor


class Thresholds(NamedTuple):
    """Overlaps with a true box. What lies between them teaches nothing."""

    positive: float
    negative: float


def sample(positive: Tensor, negative: Tensor, count: int, positive_share: float) -> tuple[Tensor, Tensor]:
    """Random indices from two masks: positives up to their share of `count`, and negatives for the rest."""

    def some(mask: Tensor, limit: int) -> Tensor:
        indices = mask.nonzero()[:, 0]
        return indices[torch.randperm(len(indices), device=mask.device)[:limit]]

    positives = some(positive, int(count * positive_share))
    return positives, some(negative, count - len(positives))
