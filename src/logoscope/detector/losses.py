"""Losses, one value for each element or box."""

import torch
from torch import Tensor
from torch.nn import functional


def bounded_iou_loss(pred_wh: Tensor, gt_wh: Tensor, beta: float = 0.2) -> Tensor:
    """The size terms of the bounded IoU loss. An anchor's centre is fixed, so the other two teach nothing."""
    shortfall = 1 - torch.minimum(gt_wh / pred_wh, pred_wh / gt_wh)
    return functional.smooth_l1_loss(shortfall, torch.zeros_like(shortfall), reduction="none", beta=beta).sum(-1)


def quality_focal_loss(logits: Tensor, quality: Tensor) -> Tensor:
    """Cross-entropy towards a target between 0 and 1, weighted to the scores that are far from it."""
    entropy = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    return entropy * (logits.sigmoid() - quality).square()
