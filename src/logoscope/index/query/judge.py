"""Naming what an index holds of one picture, from that alone."""

from dataclasses import replace

import numpy as np

from logoscope.core.arrays import Boxes, Floats, Pixels
from logoscope.core.boxes import iou
from logoscope.core.detections import Detection
from logoscope.index.store.shard import Shard
from logoscope.recognition.describe import Regions
from logoscope.recognition.describe.embedder import DIMENSIONS, Embedder
from logoscope.recognition.name.namer import Namer
from logoscope.recognition.name.senses import Senses
from logoscope.recognition.plans import PLANS
from logoscope.search.open_set import GallerySpotter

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
    def __init__(self, spotter: GallerySpotter) -> None:
        self._plan = replace(PLANS[spotter.effort][-1], verified=0, grown=0, further=0, embeds=False)
        recalled = _Recall()
        senses = Senses.of(spotter.networks)._replace(scout=recalled, embedder=recalled)
        self._namer = Namer(spotter.gallery, spotter.calibration, senses)

    def recall(self, shard: Shard, row: int) -> list[Detection]:
        """As `Spotter.spot` does, without the steps that look at the picture again."""
        description, (width, height) = shard.description(row), shard.packed.pictures["size"][row].tolist()
        pixels = np.broadcast_to(np.uint8(0), (height, width, 3)).view(_Absent)
        pixels.regions = description.regions
        found = self._namer.name(pixels, description, self._plan)
        return [replace(one, box=tuple(np.round(one.box, 1).tolist())) for one in found]
