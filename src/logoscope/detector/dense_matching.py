"""Training the first stage on every cell: each box claims the cells that already predict it best.

It learns far more from a picture than the paper's sampled anchors do, and its scores estimate IoU, so they rank boxes
well enough to be used without a second stage.
"""

import torch
from torch import Tensor
from torchvision.ops import complete_box_iou_loss, sigmoid_focal_loss

from logoscope.detector.geometry import centres, iou, sizes
from logoscope.detector.losses import bounded_iou_loss, quality_focal_loss
from logoscope.detector.proposals import Proposals

_CELLS_PER_BOX = 7


@torch.no_grad()
def match(proposals: Proposals, gt_xyxy: Tensor, anchor_scale: float) -> tuple[Tensor, Tensor]:
    """For one picture: the box that each cell learns, and its target score, which is 0 for background."""
    strides, gt_wh = proposals.strides, sizes(gt_xyxy)[:, None]
    offset = (proposals.centres_xy - centres(gt_xyxy)[:, None]).abs() / torch.maximum(gt_wh, strides[:, None] * 1.2)
    ideal_stride = (gt_wh.prod(-1).sqrt() / anchor_scale).clamp(strides[0], strides[-1])
    eligible = (offset.amax(-1) < 0.5) & ((strides / ideal_stride).log2().abs() <= 1.1)
    overlap = iou(proposals.boxes_xyxy(), gt_xyxy[:, None])
    fitness = (proposals.logits.sigmoid().sqrt() * overlap**4 + 1e-9) * eligible
    cutoff = fitness.topk(min(_CELLS_PER_BOX, len(strides)), dim=1).values[:, -1:]
    claimed = eligible & (fitness >= cutoff)
    owner = (overlap + 1e-6).mul(claimed).argmax(0)
    claimed &= owner == torch.arange(len(gt_xyxy), device=owner.device)[:, None]
    fitness = (fitness * claimed).sqrt()
    quality = fitness / (fitness.amax(1, keepdim=True) + 1e-12) * (overlap * claimed).amax(1, keepdim=True)
    return gt_xyxy[owner], quality.amax(0)


def dense_losses(proposals: Proposals, gt_xyxy: list[Tensor], anchor_scale: float) -> dict[str, Tensor]:
    targets, quality = torch.zeros_like(proposals.deltas), torch.zeros_like(proposals.logits)
    for index, boxes in enumerate(gt_xyxy):
        if len(boxes):
            targets[index], quality[index] = match(proposals.of_picture(index), boxes, anchor_scale)
    positive = quality > 0
    weights, total = quality[positive], quality.sum().clamp(min=1)
    box_losses = complete_box_iou_loss(proposals.boxes_xyxy()[positive], targets[positive])
    return {
        "location": sigmoid_focal_loss(proposals.location_logits, positive.float(), reduction="sum") / total / 4,
        "shape": (bounded_iou_loss(proposals.anchor_wh[positive], sizes(targets[positive])) * weights).sum()
        / total
        / 2,
        "proposal_score": quality_focal_loss(proposals.logits, quality).sum() / total * 2,
        "proposal_box": (box_losses * weights).sum() / total * 2,
    }
