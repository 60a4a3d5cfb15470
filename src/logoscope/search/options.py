"""The choices that shape a search."""

import math
from dataclasses import dataclass

from logoscope.core.choices import choose
from logoscope.core.detections import DEFAULT_FPS, DEFAULT_MIN_SCORE
from logoscope.core.effort import DEFAULT_EFFORT, Effort
from logoscope.core.errors import LogoscopeError
from logoscope.runtime.device import Device


@dataclass(frozen=True)
class Options:
    """Each is an argument of `find`, which describes it."""

    min_score: float = DEFAULT_MIN_SCORE
    fps: float = DEFAULT_FPS  # video frames sampled a second
    explain: bool = False  # keep each photo's nearest candidates, however far they are
    pictures: bool = True  # draw the hits into the run's folder
    annotate_video: bool = False
    effort: str = DEFAULT_EFFORT
    device: str = Device.CPU
    ray: str | None = None  # "local", or the address of a cluster
    expand: bool = False
    every_sample: bool = False  # search each sampled frame in full

    def __post_init__(self) -> None:
        choose(Effort, self.effort)
        if choose(Device, self.device) != Device.CPU and self.ray is not None:
            raise LogoscopeError("a search on Ray uses the processors; for several GPUs, run a search on each")
        if not 0 <= self.min_score <= 1:
            raise LogoscopeError(f"the minimum score is a probability from 0 to 1, not {self.min_score:g}")
        if not 0 < self.fps < math.inf:
            raise LogoscopeError(f"the frames a second must be a number above 0, not {self.fps:g}")
