"""LL-GAN's loss: regions of a fake logo should have the Gram matrix of a real one, in a frozen detector's features."""

from collections.abc import Sequence
from typing import Self

import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.detector.framing import GREY, SIDE_STEP
from logoscope.detector.geometry import iou
from logoscope.detector.network import Detector
from logoscope.detector.sampling import Thresholds
from logoscope.generator.config import PAPER_SIZE, StyleConfig

_NEGATIVE_IOU = 0.1


def gram(features: Tensor) -> Tensor:
    """(rois, channels, channels): the dot product of every two of a RoI's maps. The paper's equations 1 and 2."""
    vectors = features.flatten(2)
    return vectors @ vectors.transpose(1, 2)


def style_distance(real_features: Tensor, fake_features: Tensor) -> Tensor:
    """Equations 3 and 4, for one real RoI and the fake ones that are compared with it."""
    with torch.autocast(fake_features.device.type, enabled=False):
        error = (gram(real_features.float()) - gram(fake_features.float())).square().sum((1, 2))
    return error.mean() / (2 * fake_features[0, 0].numel()) ** 2


class StyleLoss(nn.Module):
    """Pairs each fake picture with the real one at its place in the batch."""

    def __init__(self, detector: Detector, config: StyleConfig) -> None:
        super().__init__()
        self.detector, self.config = detector.requires_grad_(False).eval(), config

    def train(self, mode: bool = True) -> Self:
        return super().train(False)

    def _levels(self, pictures: Tensor) -> list[Tensor]:
        height, width = pictures.shape[2:]
        pixels = (pictures.expand(-1, 3, -1, -1) + 1) * 127.5
        pixels = functional.pad(pixels, (0, -width % SIDE_STEP, 0, -height % SIDE_STEP), value=GREY)
        return self.detector.levels(pixels.permute(0, 2, 3, 1))

    def _positives(self, levels: Sequence[Tensor], gt_xyxy: Sequence[Tensor]) -> list[Tensor]:
        """The real box, which is always one of them, and the proposals that match it."""
        return [
            torch.cat([box, proposed[iou(proposed, box) >= self.config.positive_iou]])
            for (proposed, _), box in zip(self.detector.propose(levels), gt_xyxy, strict=True)
        ]

    def forward(self, real: Tensor, fake: Tensor, boxes_xyxy: Tensor) -> dict[str, Tensor]:
        height, width = real.shape[2:]
        grown = boxes_xyxy + boxes_xyxy.new_tensor([-1, -1, 1, 1]) * self.config.box_margin * width / PAPER_SIZE
        gt_xyxy = list(grown.clamp(min=0).minimum(grown.new_tensor([width, height] * 2)).split(1))
        with torch.no_grad():
            real_levels = self._levels(real)
            real_features = self.detector.roi_features(real_levels, gt_xyxy).split(1)
        levels = self._levels(fake)
        positives = self._positives(levels, gt_xyxy)
        fake_features = self.detector.roi_features(levels, positives).split([len(boxes) for boxes in positives])
        distances = torch.stack(list(map(style_distance, real_features, fake_features)))
        losses = {"style": distances.mean() * self.config.weight}
        if self.config.detection_loss:
            thresholds = Thresholds(self.config.positive_iou, _NEGATIVE_IOU)
            losses["detection"] = self.detector.box_loss(levels, gt_xyxy, thresholds)
        if self.config.backbone_loss:
            losses["backbone"] = torch.stack(list(map(functional.mse_loss, levels, real_levels))).sum()
        return losses
