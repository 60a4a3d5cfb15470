"""Losses, one value for each element or box."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from logoscope.detector.geometry import centres, iou, sizes


def ciou_loss(pred_xyxy: Tensor, gt_xyxy: Tensor) -> Tensor:
    """1 − IoU, plus penalties for the distance between the centres and for a different aspect ratio."""
    overlap = iou(pred_xyxy, gt_xyxy)
    hull = torch.maximum(pred_xyxy[..., 2:], gt_xyxy[..., 2:]) - torch.minimum(pred_xyxy[..., :2], gt_xyxy[..., :2])
    distance = (centres(pred_xyxy) - centres(gt_xyxy)).square().sum(-1) / (hull.square().sum(-1) + 1e-7)
    angles = [torch.atan2(*sizes(boxes).unbind(-1)) for boxes in (pred_xyxy, gt_xyxy)]
    aspect = 4 / math.pi**2 * (angles[0] - angles[1]).square()
    trade_off = (aspect / (1 - overlap + aspect + 1e-7)).detach()
    return 1 - overlap + distance + trade_off * aspect


def bounded_iou_loss(pred_wh: Tensor, gt_wh: Tensor, beta: float = 0.2) -> Tensor:
    """The size terms of the bounded IoU loss. An anchor's centre is fixed, so the other two teach nothing."""
    shortfall = 1 - torch.minimum(gt_wh / pred_wh, pred_wh / gt_wh)
    return functional.smooth_l1_loss(shortfall, torch.zeros_like(shortfall), reduction="none", beta=beta).sum(-1)


def quality_focal_loss(logits: Tensor, quality: Tensor) -> Tensor:
    """Cross-entropy towards a target between 0 and 1, weighted to the scores that are far from it."""
    entropy = functional.binary_cross_entropy_with_logits(logits, quality, reduction="none")
    return entropy * (logits.sigmoid() - quality).square()
