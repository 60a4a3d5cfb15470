"""The choice between speed and accuracy that a search with a gallery offers."""

from enum import StrEnum


class Effort(StrEnum):
    FAST = "fast"
    BALANCED = "balanced"
    THOROUGH = "thorough"


DEFAULT_EFFORT = Effort.BALANCED
