"""The choices that shape a set of scenes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args

from logoscope.core.errors import LogoscopeError

PresetName = Literal["real", "paper", "random"]

_RANGES = {
    "size": (64, 4096),
    "per_scene": (1, 50),
    "distractors": (0, 50),
    "own_colours": (0, 1),
    "mirrored": (0, 1),
    "other_forms": (0, 1),
}


@dataclass(frozen=True)
class SceneSettings:
    preset: PresetName = "real"
    size: int = 1024  # the longer side of a scene, at most
    per_scene: int = 2  # logos in a scene, at most
    own_colours: float = 0.45  # `real`: the share of logos that keep their colours, where those show
    mirrored: float = 0.2  # `real`: the share of symbols without lettering that face the other way
    keep_ground: bool = False  # use opaque artwork as it is, without cutting it out
    examples: Path | None = None  # `paper`: unlabelled photos in a sub-folder for each brand
    places: Path | None = None  # `paper`: photos in a sub-folder for each kind of place; by default the backgrounds
    distractors: int = 2  # `real`: unlabelled made-up logos in a scene, at most
    other_forms: float = 0  # `real`: the share of symbols that stand alone, or with a made-up, unlabelled name

    def __post_init__(self) -> None:
        if self.preset not in get_args(PresetName):
            raise LogoscopeError(f"there is no preset '{self.preset}'; choose from {', '.join(get_args(PresetName))}")
        for name, (low, high) in _RANGES.items():
            if not low <= getattr(self, name) <= high:
                raise LogoscopeError(f"{name} must lie between {low} and {high}, not at {getattr(self, name)}")
        if self.preset == "paper" and self.examples is None:
            raise LogoscopeError(
                "the preset 'paper' chooses backgrounds from example photos: give --examples, a folder with a "
                "sub-folder for each brand. The preset 'random' does the same on any background"
            )
        if self.preset != "paper" and (self.examples or self.places):
            raise LogoscopeError("only the preset 'paper' reads example photos and places")
