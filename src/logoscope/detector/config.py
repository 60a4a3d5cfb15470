"""The detector's switches, and named presets of them."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, model_validator

STAGE_STRIDES = (4, 8, 16, 32)


class DetectorConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    backbone: str = "resnet18.tv_in1k"  # a timm name from the ResNet family
    last_stage_blocks: int | None = 1  # how many blocks of a ResNet's last stage to keep; None keeps all
    frozen_stages: int = 1  # stages after the stem that keep their pretrained weights
    frozen_norms: bool = False  # keep the backbone's batch statistics, as batches of one or two pictures require
    strides: tuple[int, ...] = (8, 16, 32)
    channels: int = 64
    pyramid: Literal["fpn", "dsfp"] = "dsfp"

    tower_depth: int = 1  # 3×3 convolutions between the pyramid and the anchor branches
    anchors: Literal["fixed", "guided"] = "guided"
    anchor_scale: float = 4  # a level's typical box side, in strides
    feature_adaption: bool = False  # for guided anchors: a deformable 3×3 that follows the anchor's shape
    matching: Literal["dense", "sampled"] = "dense"  # how the first stage learns; the paper samples anchors
    candidates: int = 300  # the best first-stage boxes, before suppression
    proposals: int = 32  # those of them that reach the RoI head

    roi_size: int = 7
    roi_points: int = 1  # sampling points along each side of a RoI's bin
    roi_convs: int = 2  # 3×3 convolutions before the fully connected layers
    roi_widths: tuple[int, ...] = (256,)  # the fully connected layers
    roi_norm: bool = True  # batch normalisation in the head; without it, half its units die in the first steps of AdamW
    roi_iou: float = 0.55  # a RoI with this overlap is positive
    roi_samples: int = 32  # RoIs that a training picture contributes
    roi_positive_share: float = 0.5
    roi_jitter: int = 2  # shaken copies of each true box among the RoIs to sample from
    box_loss: Literal["smooth_l1", "ciou"] = "ciou"
    ciou_weight: float = 4

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.strides not in {(*STAGE_STRIDES[first:], *top) for first in range(4) for top in ((), (64,))}:
            raise ValueError("strides must double from 4, 8, 16 or 32 up to 32 or 64")
        if self.anchors == "fixed" and (self.feature_adaption or self.matching == "dense"):
            raise ValueError("fixed anchors need sampled matching and no feature adaption")
        return self


LITE = DetectorConfig()
PAPER = DetectorConfig(
    backbone="resnet50.tv_in1k",
    last_stage_blocks=None,
    frozen_norms=True,
    strides=(4, 8, 16, 32, 64),
    channels=256,
    anchor_scale=8,
    feature_adaption=True,
    matching="sampled",
    candidates=4000,
    proposals=300,
    roi_points=2,
    roi_convs=0,
    roi_widths=(1024, 1024),
    roi_norm=False,
    roi_iou=0.6,
    roi_samples=256,
    roi_positive_share=0.25,
    roi_jitter=0,
    ciou_weight=10,
)
