"""The generator's switches, and named presets of them."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from logoscope.core.errors import LogoscopeError


class StyleConfig(BaseModel):
    """LL-GAN's style loss, and the paper's three additions to it."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    weight: float = Field(default=1, gt=0)
    positive_iou: float = 0.9
    detection_loss: bool = False
    box_margin: float = Field(default=0, ge=0)  # pixels at the paper's 282 px, by which the real boxes grow
    backbone_loss: bool = False


PAPER_SIZE = 282
PAPER_BOX_MARGIN = 20
STYLE_VARIANTS = {
    "style": StyleConfig(),
    "detection": StyleConfig(detection_loss=True),
    "enlarged": StyleConfig(box_margin=PAPER_BOX_MARGIN),
    "backbone": StyleConfig(backbone_loss=True),
    "full": StyleConfig(detection_loss=True, box_margin=PAPER_BOX_MARGIN, backbone_loss=True),
}


class NetworkConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    architecture: Literal["lite", "dcgan", "sagan", "stylegan2"]
    size: int = Field(ge=32, le=1024)  # a picture's side; for `lite`, the canvas's width
    channels: int = Field(ge=16, le=4096)  # of the widest layer
    latent_size: int
    attention: bool = False

    @model_validator(mode="after")
    def _reachable_size(self) -> Self:
        if self.architecture == "dcgan":
            fits, sizes = self.size % 32 == 26, "26 more than a multiple of 32, such as 122 or 282"
        elif self.architecture == "lite":
            fits, sizes = self.size % 80 == 0, "a multiple of 80"
        else:
            fits, sizes = self.size.bit_count() == 1, "a power of 2"
        if not fits:
            raise ValueError(f"the size of a {self.architecture} network is {sizes}")
        return self

    @property
    def draws_ink(self) -> bool:
        """Whether it draws one channel on the ink canvas, instead of a square RGB picture."""
        return self.architecture == "lite"

    @property
    def height(self) -> int:
        return self.size * 2 // 5 if self.draws_ink else self.size


class GanConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    network: NetworkConfig
    loss: Literal["logistic", "hinge"] = "logistic"  # logistic is binary cross-entropy, non-saturating
    batch_size: int = Field(default=16, ge=2, le=4096)
    generator_rate: float = Field(default=2e-4, gt=0, le=1)
    discriminator_rate: float = Field(default=2e-4, gt=0, le=1)
    betas: tuple[float, float] = (0.5, 0.999)
    weight_decay: float = 0
    rate_decay: bool = False  # whether the rates fall towards the end of the budget
    augment: float = 0  # the chance that a picture is augmented before the discriminator sees it
    average_pictures: int = 0  # the half-life of the averaged generator, which is the one published
    variety_weight: float = 0  # of a loss on batches whose fakes are more alike than their real logos
    gradient_penalty: float = 0  # StyleGAN2's R1
    path_penalty: float = 0  # StyleGAN2's path length regulariser
    style: StyleConfig | None = None


def _stylegan2(attention: bool) -> GanConfig:
    return GanConfig(
        network=NetworkConfig(architecture="stylegan2", size=128, channels=128, latent_size=128, attention=attention),
        batch_size=8,
        generator_rate=2e-3,
        discriminator_rate=2e-3,
        betas=(0.0, 0.99),
        augment=0.25,
        average_pictures=2000,
        gradient_penalty=1,
        path_penalty=2,
    )


PRESETS = {
    "lite": GanConfig(
        network=NetworkConfig(architecture="lite", size=160, channels=128, latent_size=64),
        loss="hinge",
        batch_size=8,
        generator_rate=5e-4,
        discriminator_rate=8e-4,
        betas=(0.0, 0.99),
        rate_decay=True,
        augment=0.8,
        variety_weight=3,
        average_pictures=2000,
    ),
    "paper": GanConfig(
        network=NetworkConfig(architecture="dcgan", size=PAPER_SIZE, channels=1024, latent_size=500),
        batch_size=128,
        generator_rate=1e-4,
        discriminator_rate=1e-4,
        betas=(0.9, 0.999),
        weight_decay=1e-3,
    ),
    "dcgan": GanConfig(
        network=NetworkConfig(architecture="dcgan", size=122, channels=256, latent_size=128), generator_rate=1e-3
    ),
    "sagan": GanConfig(
        network=NetworkConfig(architecture="sagan", size=128, channels=256, latent_size=128, attention=True),
        loss="hinge",
        generator_rate=1e-4,
        discriminator_rate=4e-4,
        betas=(0.0, 0.9),
    ),
    "stylegan2": _stylegan2(attention=False),
    "stylegan2-attention": _stylegan2(attention=True),
}


def customised(
    config: GanConfig,
    size: int | None = None,
    batch_size: int | None = None,
    rate_factor: float = 1,
    style: Mapping[str, object] | None = None,
) -> GanConfig:
    """A preset with changes. `style` switches the style loss on, with those fields of a `StyleConfig`."""
    fields = config.model_dump()
    fields["network"]["size"] = config.network.size if size is None else size
    fields["batch_size"] = config.batch_size if batch_size is None else batch_size
    fields["generator_rate"] *= rate_factor
    fields["discriminator_rate"] *= rate_factor
    try:
        return GanConfig.model_validate(fields | {"style": style})
    except ValidationError as error:
        problem = error.errors()[0]
        raise LogoscopeError(f"{problem['loc'][-1]}: {problem['msg'].removeprefix('Value error, ')}") from error
