"""Box arithmetic on tensors. The last axis is the box; other axes broadcast."""

import math

import torch
from torch import Tensor

_MAX_GROWTH = math.log(1000 / 16)


def centres(boxes_xyxy: Tensor) -> Tensor:
    return (boxes_xyxy[..., :2] + boxes_xyxy[..., 2:]) / 2


def sizes(boxes_xyxy: Tensor) -> Tensor:
    return boxes_xyxy[..., 2:] - boxes_xyxy[..., :2]


def around(centres_xy: Tensor, sizes_wh: Tensor) -> Tensor:
    return torch.cat([centres_xy - sizes_wh / 2, centres_xy + sizes_wh / 2], -1)


def decode(anchors_xyxy: Tensor, deltas: Tensor) -> Tensor:
    """Move and resize anchors by Faster R-CNN's deltas: a shift in anchor sizes and the logarithm of a growth."""
    size = sizes(anchors_xyxy)
    return around(centres(anchors_xyxy) + deltas[..., :2] * size, size * deltas[..., 2:].clamp(max=_MAX_GROWTH).exp())


def encode(anchors_xyxy: Tensor, gt_xyxy: Tensor) -> Tensor:
    """The deltas with which `decode` turns the anchors into the boxes."""
    size = sizes(anchors_xyxy)
    return torch.cat([(centres(gt_xyxy) - centres(anchors_xyxy)) / size, (sizes(gt_xyxy) / size).log()], -1)


def iou(first_xyxy: Tensor, second_xyxy: Tensor) -> Tensor:
    low = torch.maximum(first_xyxy[..., :2], second_xyxy[..., :2])
    high = torch.minimum(first_xyxy[..., 2:], second_xyxy[..., 2:])
    shared = (high - low).clamp(min=0).prod(-1)
    return shared / (sizes(first_xyxy).prod(-1) + sizes(second_xyxy).prod(-1) - shared + 1e-7)
