"""The whole detector: the first stage proposes boxes, and the RoI head names and corrects them."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torchvision.ops import nms

from logoscope.detector.config import STAGE_STRIDES, DetectorConfig
from logoscope.detector.first_stage import FirstStage
from logoscope.detector.proposals import Proposals
from logoscope.detector.roi_align import roi_align
from logoscope.detector.roi_head import RoiHead, Rois, sample_rois
from logoscope.detector.sampled_matching import anchor_losses
from logoscope.detector.sampling import Thresholds

_PROPOSAL_NMS = 0.7
_FARTHEST = 1e6  # Keeps a diverged network's boxes finite, so that its loss is what stops the run.


class ScoredBoxes(NamedTuple):
    """One picture's boxes."""

    boxes_xyxy: Tensor  # (boxes, 4)
    scores: Tensor  # (boxes,) from the first stage; (boxes, brands) from the second


class Detector(nn.Module):
    """Pictures are (count, height, width, 3) RGB from 0 to 255, with sides that are multiples of 32.

    Boxes and labels are lists with a tensor for each picture. Every method but `forward` works on `levels`, so that
    the backbone runs once however they are combined. Gradients reach the pictures through features, not through boxes.
    """

    calibration: Tensor

    def __init__(self, config: DetectorConfig, brands: Sequence[str], pretrained: bool = False) -> None:
        super().__init__()
        self.config, self.brands = config, tuple(brands)
        self.first_stage = FirstStage(config, pretrained)
        self.roi_head = RoiHead(config, len(brands))
        self.register_buffer("calibration", torch.tensor([1.0, 0.0]))  # a slope and a shift for the scores' logits

    def levels(self, pictures: Tensor) -> list[Tensor]:
        """The pyramid: (count, channels, height / stride, width / stride) for each of the config's strides."""
        return self.first_stage.levels(pictures)

    def propose(self, levels: Sequence[Tensor]) -> list[ScoredBoxes]:
        """Each picture's best first-stage boxes, best first."""
        return self.best(self.first_stage.head(levels))

    @torch.no_grad()
    def best(self, proposals: Proposals) -> list[ScoredBoxes]:
        all_boxes, all_scores = proposals.boxes_xyxy(), proposals.scores()
        if self.training:
            all_boxes, all_scores = all_boxes.nan_to_num(0, _FARTHEST, -_FARTHEST), proposals.logits.sigmoid()
        best = []
        for index in range(len(all_boxes)):
            order = all_scores[index].argsort(descending=True)[: self.config.candidates]
            boxes, scores = all_boxes[index][order], all_scores[index][order]
            kept = nms(boxes, scores, _PROPOSAL_NMS)[: self.config.proposals]
            best.append(ScoredBoxes(boxes[kept], scores[kept]))
        return best

    def sample_rois(
        self,
        proposed: Sequence[ScoredBoxes],
        gt_xyxy: Sequence[Tensor],
        gt_labels: Sequence[Tensor],
        thresholds: Thresholds | None = None,
    ) -> list[Rois]:
        pictures = zip(proposed, gt_xyxy, gt_labels, strict=True)
        return [sample_rois(own.boxes_xyxy, boxes, labels, self.config, thresholds) for own, boxes, labels in pictures]

    def roi_features(self, levels: Sequence[Tensor], boxes_xyxy: Sequence[Tensor]) -> Tensor:
        """(boxes, channels, roi_size, roi_size) for each picture's boxes in turn."""
        strides = [stride for stride in self.config.strides if stride in STAGE_STRIDES]
        return roi_align(levels[: len(strides)], strides, boxes_xyxy, self.config.roi_size, self.config.roi_points)

    def roi_losses(self, levels: Sequence[Tensor], rois: Sequence[Rois]) -> dict[str, Tensor]:
        """The second stage's losses, `brand` and `box`."""
        return self.roi_head.losses(self.roi_features(levels, [own.boxes_xyxy for own in rois]), rois)

    def losses(self, levels: Sequence[Tensor], gt_xyxy: list[Tensor], gt_labels: list[Tensor]) -> dict[str, Tensor]:
        """The losses of both stages."""
        proposals = self.first_stage.head(levels)
        rois = self.sample_rois(self.best(proposals), gt_xyxy, gt_labels)
        return self.first_stage.losses(proposals, gt_xyxy) | self.roi_losses(levels, rois)

    def box_loss(self, levels: Sequence[Tensor], gt_xyxy: list[Tensor], thresholds: Thresholds) -> Tensor:
        """Both stages' box losses, with anchors and RoIs matched at `thresholds` however the detector learnt."""
        proposals = self.first_stage.head(levels)
        gt_labels = [own.new_zeros(len(own), dtype=torch.long) for own in gt_xyxy]
        rois = self.sample_rois(self.best(proposals), gt_xyxy, gt_labels, thresholds)
        first = anchor_losses(proposals, gt_xyxy, self.config, thresholds)
        return first["proposal_box"] + self.roi_losses(levels, rois)["box"]

    def predict(self, levels: Sequence[Tensor]) -> list[ScoredBoxes]:
        """Each proposal's corrected box and its probability for each brand. Duplicates are not yet suppressed."""
        predictions = []
        for index, (rois, first_scores) in enumerate(self.propose(levels)):
            features = self.roi_features([level[index : index + 1] for level in levels], [rois])
            logits, boxes = self.roi_head(features, rois)
            # Only dense matching teaches the first stage to score a box by how well it fits.
            fit = first_scores.sqrt() if self.config.matching == "dense" else (first_scores > 0).float()
            scores = (logits.softmax(1)[:, 1:] * fit[:, None]).clamp(1e-9, 1 - 1e-6)
            odds = (scores / (1 - scores)).log()
            predictions.append(ScoredBoxes(boxes, (odds * self.calibration[0] + self.calibration[1]).sigmoid()))
        return predictions

    def forward(self, pictures: Tensor) -> list[ScoredBoxes]:
        return self.predict(self.levels(pictures))
