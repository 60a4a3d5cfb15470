"""A search's results, counted by brand as they pass."""

from collections.abc import Iterable
from dataclasses import dataclass

from logoscope.core.detections import Result


@dataclass
class BrandCount:
    photos: int = 0
    frames: int = 0
    boxes: int = 0
    best_score: float = 0.0
    mentions: int = 0


class Summary:
    def __init__(self, brands: Iterable[str]) -> None:
        self.brands = {brand: BrandCount() for brand in brands}
        self.photos = self.frames = self.errors = self.unchecked = 0

    def add(self, result: Result) -> None:
        if result.error is not None:
            self.errors += 1
            return
        self.unchecked += result.unchecked
        is_frame = result.time is not None
        self.frames += is_frame
        self.photos += not is_frame
        for brand in {found.brand for found in result.detections}:
            self.brands[brand].frames += is_frame
            self.brands[brand].photos += not is_frame
        for found in result.mentions:
            self.brands[found.brand].mentions += 1
        for found in result.detections:
            count = self.brands[found.brand]
            count.boxes += 1
            count.best_score = max(count.best_score, found.score)
