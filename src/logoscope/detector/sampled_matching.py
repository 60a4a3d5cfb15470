"""Training the first stage as the paper does: on 256 anchors a picture, chosen by their overlap with the true boxes."""

import torch
from torch import Tensor
from torch.nn import functional
from torchvision.ops import sigmoid_focal_loss

from logoscope.detector.config import DetectorConfig
from logoscope.detector.geometry import around, centres, encode, iou, sizes
from logoscope.detector.losses import bounded_iou_loss
from logoscope.detector.proposals import GUIDED_DELTA_UNITS, Proposals
from logoscope.detector.sampling import Thresholds, sample

_SAMPLES = 256
_USUAL = Thresholds(0.7, 0.3)
_CENTRE, _IGNORED = 0.2, 0.5  # shares of a box's sides
_BACKGROUND_WEIGHT = 0.1
_CELLS_PER_LOGO = 200  # The location loss is divided by the number of logos that this rate predicts.


def _assign(overlap: Tensor, thresholds: Thresholds = _USUAL) -> tuple[Tensor, Tensor, Tensor]:
    """From (boxes, anchors) IoUs: each anchor's box, and the masks of positive and negative anchors."""
    best, owner = overlap.max(0)
    peak = overlap.amax(1, keepdim=True)
    rescued = (overlap == peak) & (peak >= thresholds.negative)  # A box that no anchor fits well gets its best ones.
    owner = torch.where(rescued.any(0), (overlap * rescued).argmax(0), owner)
    positive = rescued.any(0) | (best >= thresholds.positive)
    return owner, positive, ~positive & (best < thresholds.negative)


def _levels_away(strides: Tensor, gt_xyxy: Tensor, anchor_scale: float) -> Tensor:
    """(boxes, cells): how many levels lie between a cell and the level whose anchors are nearest the box's size."""
    levels = strides.log2().round()
    own = (sizes(gt_xyxy).prod(-1).sqrt() / anchor_scale).log2().round().clamp(levels[0], levels[-1])
    return (levels - own[:, None]).abs()


def location_targets(proposals: Proposals, gt_xyxy: Tensor, anchor_scale: float) -> tuple[Tensor, Tensor]:
    """Masks of the cells that touch a box's central part on its level, and of the cells around those."""
    away = _levels_away(proposals.strides, gt_xyxy, anchor_scale)
    gap = (proposals.centres_xy - centres(gt_xyxy)[:, None]).abs() - proposals.strides[:, None] / 2
    share = (2 * gap / sizes(gt_xyxy)[:, None]).amax(-1)
    central = ((share <= _CENTRE) & (away == 0)).any(0)
    return central, ((share <= _IGNORED) & (away <= 1)).any(0) & ~central


def best_possible_iou(centres_xy: Tensor, gt_xyxy: Tensor) -> Tensor:
    """(boxes, cells): the highest IoU that an anchor of any shape, centred on the cell, can have with the box.

    IoU is a ratio of linear functions of either side, so the best anchor ends on the box's near or far edge.
    """
    gt_xyxy = gt_xyxy[:, None]
    offset = 2 * (centres_xy - centres(gt_xyxy)).abs()
    near, far = (sizes(gt_xyxy) - offset).clamp(min=0), sizes(gt_xyxy) + offset
    shapes = [torch.stack([across[..., 0], down[..., 1]], -1) for across in (near, far) for down in (near, far)]
    return torch.stack([iou(around(centres_xy, shape), gt_xyxy) for shape in shapes]).amax(0)


def _guide_losses(proposals: Proposals, gt_xyxy: list[Tensor], anchor_scale: float) -> dict[str, Tensor]:
    central, ignored = (torch.zeros_like(proposals.location_logits, dtype=torch.bool) for _ in range(2))
    shape_losses = [proposals.anchor_wh[0, :0, 0]]
    for index, boxes in enumerate(gt_xyxy):
        if len(boxes):
            central[index], ignored[index] = location_targets(proposals, boxes, anchor_scale)
            on_level = _levels_away(proposals.strides, boxes, anchor_scale) == 0
            owner, positive, _ = _assign(best_possible_iou(proposals.centres_xy, boxes) * on_level)
            shape_losses.append(bounded_iou_loss(proposals.anchor_wh[index, positive], sizes(boxes)[owner[positive]]))
    weights = torch.where(central, 1, _BACKGROUND_WEIGHT) * ~ignored
    location, shape = sigmoid_focal_loss(proposals.location_logits, central.float()), torch.cat(shape_losses)
    return {"location": (location * weights).mean() * _CELLS_PER_LOGO, "shape": shape.sum() / max(len(shape), 1)}


def anchor_losses(
    proposals: Proposals, gt_xyxy: list[Tensor], config: DetectorConfig, thresholds: Thresholds = _USUAL
) -> dict[str, Tensor]:
    """The losses of the anchors' scores and corrections."""
    anchors = proposals.anchors_xyxy()
    targets = torch.zeros_like(proposals.deltas)
    positive, negative = (torch.zeros_like(proposals.logits, dtype=torch.bool) for _ in range(2))
    for index, boxes in enumerate(gt_xyxy):
        boxes = boxes if len(boxes) else anchors.new_zeros(1, 4)  # A box without area matches nothing.
        owner, *masks = _assign(iou(anchors[index], boxes[:, None]), thresholds)
        positives, negatives = sample(masks[0], masks[1], _SAMPLES, 0.5)
        positive[index, positives] = negative[index, negatives] = True
        targets[index, positives] = encode(anchors[index, positives], boxes[owner[positives]])
    chosen = positive | negative
    units, beta = (GUIDED_DELTA_UNITS, 1.0) if config.anchors == "guided" else ((1.0,) * 4, 1 / 9)
    error = (proposals.deltas[positive] - targets[positive]) / targets.new_tensor(units)
    box = functional.smooth_l1_loss(error, torch.zeros_like(error), reduction="sum", beta=beta)
    return {
        "proposal_score": functional.binary_cross_entropy_with_logits(
            proposals.logits[chosen], positive[chosen].float()
        ),
        "proposal_box": box / chosen.sum(),
    }


def sampled_losses(proposals: Proposals, gt_xyxy: list[Tensor], config: DetectorConfig) -> dict[str, Tensor]:
    guide = _guide_losses(proposals, gt_xyxy, config.anchor_scale) if config.anchors == "guided" else {}
    return guide | anchor_losses(proposals, gt_xyxy, config)
