"""A pretrained network's feature maps."""

from typing import Any, Self

import timm
import torch
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from torch import Tensor, nn

from logoscope.core.errors import LogoscopeError
from logoscope.detector.config import STAGE_STRIDES, DetectorConfig
from logoscope.runtime.hub import timm_model

_IMAGENET = {"mean": IMAGENET_DEFAULT_MEAN, "std": IMAGENET_DEFAULT_STD}


def _assume_imagenet(_: nn.Module, tensors: dict[str, Tensor], prefix: str, *__: Any) -> None:
    """Weights that state no mean and deviation learnt with ImageNet's, as all of 0.2.0's did."""
    for name, values in _IMAGENET.items():
        tensors.setdefault(prefix + name, torch.tensor(values) * 255)


class Backbone(nn.Module):
    """Takes pictures as bytes; gives one map for each of the config's strides up to 32."""

    mean: Tensor
    std: Tensor

    def __init__(self, config: DetectorConfig, pretrained: bool) -> None:
        super().__init__()
        if not timm.models.is_model_in_modules(config.backbone, ["resnet"]):
            raise LogoscopeError(f"'{config.backbone}' is not one of timm's ResNets, such as resnet34.tv_in1k")
        stages = [1 + STAGE_STRIDES.index(stride) for stride in config.strides if stride in STAGE_STRIDES]
        self.body = timm_model(config.backbone, pretrained, features_only=True, out_indices=stages)
        self.channels: list[int] = self.body.feature_info.channels()
        if config.last_stage_blocks:
            self.body.layer4 = self.body.layer4[: config.last_stage_blocks]
        names = [name for name, _ in self.body.named_children()]
        first_trained = names.index(f"layer{config.frozen_stages + 1}")
        self._frozen = [module.requires_grad_(False) for module in list(self.body.children())[:first_trained]]
        if config.frozen_norms:
            self._frozen += [module for module in self.body.modules() if isinstance(module, nn.BatchNorm2d)]
        own = {name: tuple(self.body.pretrained_cfg[name]) for name in _IMAGENET}
        for name, values in own.items():
            self.register_buffer(name, torch.tensor(values) * 255, persistent=own != _IMAGENET)
        if own != _IMAGENET:
            self.register_load_state_dict_pre_hook(_assume_imagenet)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        for module in self._frozen:
            module.eval()
        return self

    def forward(self, pictures: Tensor) -> list[Tensor]:
        return self.body((pictures.permute(0, 3, 1, 2).float() - self.mean[:, None, None]) / self.std[:, None, None])
