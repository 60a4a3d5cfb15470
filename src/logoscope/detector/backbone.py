"""A pretrained network's feature maps."""

from typing import Any, Self, cast

import timm
import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from logoscope.core.errors import LogoscopeError
from logoscope.detector.config import STAGE_STRIDES, DetectorConfig


class Backbone(nn.Module):
    """Takes pictures as bytes; gives one map for each of the config's strides up to 32."""

    mean: Tensor
    std: Tensor

    def __init__(self, config: DetectorConfig, pretrained: bool) -> None:
        super().__init__()
        if not timm.models.is_model_in_modules(config.backbone, ["resnet"]):
            raise LogoscopeError(f"'{config.backbone}' is not one of timm's ResNets, such as resnet34.tv_in1k")
        stages = [1 + STAGE_STRIDES.index(stride) for stride in config.strides if stride in STAGE_STRIDES]
        self.body = cast(Any, timm.create_model(config.backbone, pretrained, features_only=True, out_indices=stages))
        self.channels: list[int] = self.body.feature_info.channels()
        if config.last_stage_blocks:
            self.body.layer4 = self.body.layer4[: config.last_stage_blocks]
        names = [name for name, _ in self.body.named_children()]
        first_trained = names.index(f"layer{config.frozen_stages + 1}")
        self._frozen = [module.requires_grad_(False) for module in list(self.body.children())[:first_trained]]
        if config.frozen_norms:
            self._frozen += [module for module in self.body.modules() if isinstance(module, nn.BatchNorm2d)]
        self.register_buffer("mean", torch.tensor(IMAGENET_DEFAULT_MEAN).view(3, 1, 1) * 255, persistent=False)
        self.register_buffer("std", torch.tensor(IMAGENET_DEFAULT_STD).view(3, 1, 1) * 255, persistent=False)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    def forward(self, pictures: Tensor) -> list[Tensor]:
        return self.body((pictures.permute(0, 3, 1, 2).float() - self.mean) / self.std)
