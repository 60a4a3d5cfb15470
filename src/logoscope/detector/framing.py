"""From a photo to the detector's input, and from its output to detections. Needs no PyTorch."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import area, clip, iou, suppress
from logoscope.core.detections import Detection
from logoscope.media.crops import fit, resize
from logoscope.media.photos import Photo

GREY = 114
SIDE_STEP = 32
_FINAL_NMS = 0.5
_LOWEST_SCORE = 0.001
_MAX_CANDIDATES = 1000
_MAX_DETECTIONS = 100
_COARSE = 3  # times smaller
_LEAST_COARSE_SIDE = 32  # Smaller logos are seen better at the full size.

Network: TypeAlias = Callable[[Pixels], Sequence[Floats]]  # a batch of one picture to its boxes and scores


class Framing(BaseModel):
    """The size at which a detector sees photos: as large as fits both limits, whichever way the photo is turned."""

    model_config = ConfigDict(frozen=True)

    long_side: int = Field(ge=SIDE_STEP, le=8192)
    short_side: int | None = Field(default=None, ge=SIDE_STEP)
    coarse_look: bool = False  # also at a third of that size, for logos larger than those that it learnt from

    @model_serializer(mode="wrap")
    def _stated_where_on(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """Other models' cards stay the same, and with them the fingerprints by which a search is resumed."""
        return {key: value for key, value in serialize(self).items() if value is not False}

    def fit(self, pixels: Pixels) -> Pixels:
        height, width = pixels.shape[:2]
        scale = min(self.long_side / max(width, height), (self.short_side or self.long_side) / min(width, height))
        return resize(pixels, max(1, round(width * scale)), max(1, round(height * scale)))


def stack_padded(pictures: Sequence[Pixels]) -> Pixels:
    """One batch whose sides the network accepts, with grey to the right of and below each picture."""
    height, width = (-(-max(pixels.shape[axis] for pixels in pictures) // SIDE_STEP) * SIDE_STEP for axis in (0, 1))
    batch = np.full((len(pictures), height, width, 3), GREY, np.uint8)
    for padded, pixels in zip(batch, pictures, strict=True):
        padded[: pixels.shape[0], : pixels.shape[1]] = pixels
    return batch


def select(boxes: Boxes, scores: Floats, brands: Sequence[str]) -> list[Detection]:
    """From each box's score for each brand: the detections, best first, without a brand's duplicates."""
    rows, labels = np.nonzero((scores >= _LOWEST_SCORE) & (area(boxes) > 0)[:, None])
    best = np.argsort(-scores[rows, labels], kind="stable")[:_MAX_CANDIDATES]
    boxes, labels, scores = boxes[rows[best]], labels[best], scores[rows[best], labels[best]]
    kept = suppress((iou(boxes, boxes) > _FINAL_NMS) & (labels[:, None] == labels), scores, _MAX_DETECTIONS)
    return [Detection(brands[labels[at]], round(float(scores[at]), 5), tuple(boxes[at].tolist())) for at in kept]


def _look(network: Network, pixels: Pixels, width: int, height: int) -> tuple[Boxes, Floats]:
    boxes, scores = network(stack_padded([pixels]))
    scale = np.array([width / pixels.shape[1], height / pixels.shape[0]] * 2, np.float32)
    return clip(boxes * scale, width, height), scores


def detect_fitted(network: Network, brands: Sequence[str], pixels: Pixels) -> list[Detection]:
    """Detections in a picture that has the right size already."""
    return select(*_look(network, pixels, pixels.shape[1], pixels.shape[0]), brands)


def detect(network: Network, framing: Framing, brands: Sequence[str], photo: Photo) -> list[Detection]:
    """Detections in the photo's full-size pixels."""
    pixels = framing.fit(photo.pixels)
    boxes, scores = _look(network, pixels, photo.width, photo.height)
    if framing.coarse_look:
        side = max(pixels.shape[:2]) // _COARSE
        more, their_scores = _look(network, fit(pixels, side), photo.width, photo.height)
        large = area(more) >= (_LEAST_COARSE_SIDE * max(photo.width, photo.height) / side) ** 2
        boxes, scores = np.concatenate([boxes, more[large]]), np.concatenate([scores, their_scores[large]])
    return select(boxes, scores, brands)
