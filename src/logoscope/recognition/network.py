"""The embedder's network. Needs PyTorch; searching runs its exported copy."""

import timm
import torch
from pydantic import BaseModel, ConfigDict
from torch import Tensor, nn


class EmbedderConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    backbone: str = "resnet18.tv_in1k"
    crop_width: int = 96
    crop_height: int = 64
    dimensions: int = 192


class EmbedderNetwork(nn.Module):
    """Maps crops to unit vectors that are close for the same logo, and judges whether a crop is a whole logo."""

    def __init__(self, config: EmbedderConfig, pretrained: bool = False) -> None:
        super().__init__()
        self.config = config
        self.backbone = timm.create_model(config.backbone, pretrained, features_only=True, out_indices=(4,))
        channels = self.backbone.feature_info.channels()[0]  # type: ignore[operator,union-attr]
        cells = (config.crop_width // 32) * (config.crop_height // 32)
        # The map is flattened, not pooled: where a stroke lies tells one logo from another.
        self.head = nn.Sequential(nn.Flatten(), nn.Linear(channels * cells, config.dimensions + 1))
        self.centre = nn.BatchNorm1d(config.dimensions)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        """(count, height, width, 3) bytes to embeddings (count, dimensions) and wholeness logits (count,)."""
        pixels = crops.permute(0, 3, 1, 2).float()
        pixels = pixels - pixels.mean((2, 3), keepdim=True)
        pixels = pixels * torch.rsqrt((pixels * pixels).mean((1, 2, 3), keepdim=True) + 36)
        output = self.head(self.backbone(pixels)[0]).float()
        return nn.functional.normalize(self.centre(output[:, 1:])), output[:, 0]
