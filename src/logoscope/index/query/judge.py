"""Naming what an index holds of one picture, from that alone or with the picture at hand."""

from dataclasses import replace

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import iou
from logoscope.core.detections import Detection
from logoscope.core.effort import Effort
from logoscope.index.described import placed
from logoscope.index.store.shard import Shard
from logoscope.media.photos import Photo
from logoscope.recognition.describe import Regions
from logoscope.recognition.describe.embedder import DIMENSIONS, Embedder
from logoscope.recognition.name.namer import Namer
from logoscope.recognition.name.senses import Senses
from logoscope.recognition.plans import PLANS
from logoscope.search.open_set import GallerySpotter, Look

_SAME_BOX = 0.6  # IoU


class _Absent(np.ndarray):
    """In place of a picture: it has the shape, and the regions that were stored."""

    regions: Regions


class _Recall(Embedder):
    """A box in an absent picture gets the vector of the stored region at that place, or one that is like nothing."""

    def __init__(self) -> None:
        pass

    @staticmethod
    def cut(pixels: Pixels, boxes: Boxes) -> Pixels:
        assert isinstance(pixels, _Absent)
        regions = pixels.regions
        stored = np.concatenate(
            [np.zeros((1, DIMENSIONS + 1)), np.column_stack([regions.embeddings, regions.wholeness])]
        )
        overlaps = np.column_stack([np.full(len(boxes), _SAME_BOX), iou(boxes, regions.boxes)])
        return stored[overlaps.argmax(axis=1)].astype(np.float32)

    def embed(self, crops: Pixels) -> tuple[Floats, Floats]:
        return (crops[:, :-1], crops[:, -1])


class Judge:
    """Both ways give what `Spotter.spot` does. `effort` is that of the index."""

    def __init__(self, spotter: GallerySpotter, effort: Effort) -> None:
        self._spotter, self._plan = spotter, PLANS[spotter.effort][-1]
        self._looks_again = self._plan.boxes > PLANS[effort][-1].boxes
        senses = Senses.of(spotter.networks)._replace(scout=_Recall(), embedder=_Recall())
        self._namer = Namer(spotter.gallery, spotter.calibration, senses)

    def recall(self, shard: Shard, row: int) -> list[Detection]:
        description, (width, height) = shard.description(row), shard.packed.pictures["size"][row].tolist()
        pixels = np.broadcast_to(np.uint8(0), (height, width, 3)).view(_Absent)
        pixels.regions = description.regions
        found = self._namer.name(pixels, description, replace(self._plan, verified=0, grown=0, further=0, embeds=False))
        return [replace(one, box=tuple(np.round(one.box, 1).tolist())) for one in found]

    def check(self, shard: Shard, row: int, photo: Photo) -> list[Detection]:
        if self._looks_again or shard.packed.pictures["abridged"][row]:
            return self._spotter.spot(photo)
        height, width = photo.pixels.shape[:2]
        description = placed(shard.description(row), (width / photo.width, height / photo.height))
        return self._spotter.name(photo, [Look((0, 0, width, height), self._plan, description)])
