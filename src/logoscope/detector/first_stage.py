"""Backbone, pyramid and proposal head."""

from torch import Tensor, nn

from logoscope.detector.backbone import Backbone
from logoscope.detector.config import DetectorConfig
from logoscope.detector.dense_matching import dense_losses
from logoscope.detector.proposals import ProposalHead, Proposals
from logoscope.detector.pyramid import Pyramid
from logoscope.detector.sampled_matching import sampled_losses


class FirstStage(nn.Module):
    """Pictures are (count, height, width, 3) RGB from 0 to 255, with sides that are multiples of 32."""

    def __init__(self, config: DetectorConfig, pretrained: bool = False) -> None:
        super().__init__()
        self.config = config
        self.backbone = Backbone(config, pretrained)
        self.pyramid = Pyramid(self.backbone.channels, config.channels, dense=config.pyramid == "dsfp")
        self.head = ProposalHead(config)

    def levels(self, pictures: Tensor) -> list[Tensor]:
        """One map for each of the config's strides. The map of stride 64 is every other cell of the one below."""
        levels = self.pyramid(self.backbone(pictures))
        return [*levels, levels[-1][:, :, ::2, ::2]] if len(self.config.strides) > len(levels) else levels

    def losses(self, proposals: Proposals, gt_xyxy: list[Tensor]) -> dict[str, Tensor]:
        if self.config.matching == "sampled":
            return sampled_losses(proposals, gt_xyxy, self.config)
        return dense_losses(proposals, gt_xyxy, self.config.anchor_scale)

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """Every cell's box (count, cells, 4) and score (count, cells)."""
        proposals = self.head(self.levels(pictures))
        return proposals.boxes_xyxy(), proposals.scores()
