"""A detector together with how to train it: the `lite` and `paper` presets."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import ValidationError

from logoscope.core.errors import LogoscopeError
from logoscope.detector import config
from logoscope.detector.config import DetectorConfig
from logoscope.detector.framing import Framing
from logoscope.runtime.session import SHIPPED


@dataclass(frozen=True)
class TrainingPreset:
    """Change one with `dataclasses.replace`."""

    config: DetectorConfig
    start: Path | Literal["imagenet", "random"]  # a path names a first stage or a trained detector
    framing: Framing | None  # None chooses it by the size of the labelled logos
    mosaics: bool  # cuts around logos, in place of whole photos
    mirror: float  # the share of pictures that are mirrored
    batch_size: int  # for each process
    schedule: Literal["adamw", "paper"]  # the paper's is SGD, with a tenth of the rate after 8 and 11 of 20 parts
    rate: float
    average_weights: bool
    minutes: float | None = None  # the budget where none is given
    epochs: int | None = None


LITE = TrainingPreset(
    config.LITE,
    start=SHIPPED / "detector-start.safetensors",
    framing=None,
    mosaics=True,
    mirror=0.3,
    batch_size=6,
    schedule="adamw",
    rate=6e-4,
    average_weights=True,
    minutes=15,
)
PAPER = TrainingPreset(
    config.PAPER,
    start="imagenet",
    framing=Framing(long_side=1000, short_side=600),
    mosaics=False,
    mirror=0.5,
    batch_size=2,
    schedule="paper",
    rate=0.002,
    average_weights=False,
    epochs=60,  # The authors count 20, each over the set three times.
)
PRESETS = {"lite": LITE, "paper": PAPER}

# The paper's ablation, as switches for `customised`: plain Faster R-CNN, and then one more of its three parts a row.
ABLATION: dict[str, dict[str, Any]] = {
    row: {
        "pyramid": pyramid,
        "anchors": anchors,
        "feature_adaption": anchors == "guided",
        "matching": "sampled",
        "box_loss": box_loss,
    }
    for row, pyramid, anchors, box_loss in (
        ("plain", "fpn", "fixed", "smooth_l1"),
        ("dsfp", "dsfp", "fixed", "smooth_l1"),
        ("guided", "dsfp", "guided", "smooth_l1"),
        ("ciou", "dsfp", "guided", "ciou"),
    )
}


def customised(preset: TrainingPreset, start: Path | None = None, **switches: object) -> TrainingPreset:
    """`preset` with other values for fields of its `DetectorConfig`, and whatever must change with them."""
    follow: dict[str, object] = {}
    if switches.get("anchors") == "fixed":
        follow |= {"matching": "sampled", "feature_adaption": False}
    if switches.get("backbone", preset.config.backbone) != preset.config.backbone:
        follow |= {"last_stage_blocks": None}
        preset = replace(preset, start="imagenet")
    try:
        changed = DetectorConfig.model_validate(preset.config.model_dump() | follow | switches)
    except ValidationError as error:
        raise LogoscopeError(error.errors()[0]["msg"].removeprefix("Value error, ")) from error
    return replace(preset, config=changed, start=start or preset.start)
