"""Choosing which anchors or RoIs a picture teaches."""

import torch
from torch import Tensor


def sample(positive: Tensor, negative: Tensor, count: int, positive_share: float) -> tuple[Tensor, Tensor]:
    """Random indices from two masks: positives up to their share of `count`, and negatives for the rest."""

    def some(mask: Tensor, limit: int) -> Tensor:
        indices = mask.nonzero()[:, 0]
        return indices[torch.randperm(len(indices), device=mask.device)[:limit]]

    positives = some(positive, int(count * positive_share))
    return positives, some(negative, count - len(positives))
