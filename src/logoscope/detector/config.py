"""The detector's switches, and named presets of them."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class DetectorConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    backbone: str = "resnet18.tv_in1k"  # a timm name
    last_stage_blocks: int | None = 1  # how many blocks of a ResNet's last stage to keep; None keeps all
    frozen_stages: int = 1  # stages after the stem that keep their pretrained weights
    strides: tuple[int, ...] = (8, 16, 32)
    channels: int = 64
    pyramid: Literal["fpn", "dsfp"] = "dsfp"
    tower_depth: int = 1  # 3×3 convolutions between the pyramid and the anchor branches
    anchor_scale: float = 4  # a level's typical box side, in strides


FINDER = DetectorConfig()
