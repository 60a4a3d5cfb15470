"""The second stage: a brand and a better box for each region of interest (RoI)."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torchvision.ops import complete_box_iou_loss

from logoscope.detector.config import DetectorConfig
from logoscope.detector.geometry import decode, encode, iou
from logoscope.detector.sampling import Thresholds, sample

BACKGROUND = -1
_DELTA_UNITS = (0.1, 0.1, 0.2, 0.2)
_JITTER = 0.1


class Rois(NamedTuple):
    """One picture's regions, and what each should predict."""

    boxes_xyxy: Tensor  # (rois, 4)
    gt_xyxy: Tensor  # (rois, 4); meaningless for background
    gt_labels: Tensor  # (rois,): a brand's index, or BACKGROUND


def sample_rois(
    proposals_xyxy: Tensor,
    gt_xyxy: Tensor,
    gt_labels: Tensor,
    config: DetectorConfig,
    thresholds: Thresholds | None = None,
) -> Rois:
    """A training sample of one picture's proposals and true boxes, positives first."""
    copies = gt_xyxy.repeat(config.roi_jitter, 1)
    boxes = torch.cat([gt_xyxy, decode(copies, torch.randn_like(copies) * _JITTER), proposals_xyxy])
    gt_xyxy, gt_labels = functional.pad(gt_xyxy, (0, 0, 0, 1)), functional.pad(gt_labels, (0, 1))  # never empty
    overlap, owner = iou(boxes, gt_xyxy[:, None]).max(0)
    thresholds = thresholds or Thresholds(config.roi_iou, config.roi_iou)
    positive, negative = overlap >= thresholds.positive, overlap < thresholds.negative
    chosen = torch.cat(sample(positive, negative, config.roi_samples, config.roi_positive_share))
    return Rois(boxes[chosen], gt_xyxy[owner[chosen]], torch.where(positive, gt_labels[owner], BACKGROUND)[chosen])


class RoiHead(nn.Module):
    """The box correction is shared by all brands, so that a rare brand's boxes are as good as a common one's."""

    def __init__(self, config: DetectorConfig, brand_count: int) -> None:
        super().__init__()
        self.config = config
        layers: list[nn.Module] = []
        channels, side = config.channels, config.roi_size
        for index in range(config.roi_convs):
            stride = 2 if index == config.roi_convs - 1 else 1
            conv = nn.Conv2d(channels, 2 * config.channels, 3, stride, 1, bias=not config.roi_norm)
            channels, side = conv.out_channels, -(-side // stride)
            layers += [conv, nn.BatchNorm2d(channels) if config.roi_norm else nn.Identity(), nn.ReLU(inplace=True)]
        layers.append(nn.Flatten())
        widths = (channels * side**2, *config.roi_widths)
        for inputs, outputs in pairwise(widths):
            norm = nn.BatchNorm1d(outputs) if config.roi_norm else nn.Identity()
            layers += [nn.Linear(inputs, outputs, bias=not config.roi_norm), norm, nn.ReLU(inplace=True)]
        self.body = nn.Sequential(*layers)
        self.classify = nn.Linear(widths[-1], 1 + brand_count)
        self.regress = nn.Linear(widths[-1], 4)
        for layer, spread in ((self.classify, 0.01), (self.regress, 0.001)):
            nn.init.normal_(layer.weight, std=spread)
            nn.init.zeros_(layer.bias)

    def forward(self, features: Tensor, rois_xyxy: Tensor) -> tuple[Tensor, Tensor]:
        """Logits (rois, 1 + brands), background first, and the corrected boxes."""
        hidden = self.body(features)
        deltas = self.regress(hidden).float() * rois_xyxy.new_tensor(_DELTA_UNITS)
        return self.classify(hidden).float(), decode(rois_xyxy, deltas)

    def losses(self, features: Tensor, rois: Sequence[Rois]) -> dict[str, Tensor]:
        boxes, gt_xyxy, gt_labels = (torch.cat(field) for field in zip(*rois, strict=True))
        logits, pred_xyxy = self(features, boxes)
        positive = gt_labels != BACKGROUND
        boxes, gt_xyxy, pred_xyxy = boxes[positive], gt_xyxy[positive], pred_xyxy[positive]
        if self.config.box_loss == "ciou":
            box = complete_box_iou_loss(pred_xyxy, gt_xyxy).sum() * self.config.ciou_weight
        else:
            error = (encode(boxes, pred_xyxy) - encode(boxes, gt_xyxy)) / boxes.new_tensor(_DELTA_UNITS)
            box = functional.smooth_l1_loss(error, torch.zeros_like(error), reduction="sum")
        return {"brand": functional.cross_entropy(logits, gt_labels + 1), "box": box / len(logits)}
