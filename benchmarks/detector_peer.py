"""torchvision's Faster R-CNN with its default pyramid and heads, on `lite`'s backbone and training loop."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import torch
from torch import Tensor, nn
from torchvision.models.detection import FasterRCNN
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.ops import FeaturePyramidNetwork, MultiScaleRoIAlign
from torchvision.ops.feature_pyramid_network import LastLevelMaxPool

from logoscope.core.detections import Detection
from logoscope.detector.backbone import Backbone
from logoscope.detector.config import LITE, STAGE_STRIDES
from logoscope.detector.framing import Framing, stack_padded
from logoscope.media.photos import Photo
from logoscope.synthesis.chance import Rng
from logoscope.training.checkpoint import load_tensors, section
from logoscope.training.detector.batches import Batch, mosaic_batch, whole_batch
from logoscope.training.detector.data import Source
from logoscope.training.detector.presets import TrainingPreset
from logoscope.training.loop import Budget, Phase, Status, Task, adamw, fit, make_accelerator

RATE = 2e-4  # AdamW; its heads have no normalisation, and need a lower rate than `lite`'s


class _Pyramid(nn.Module):
    out_channels = 256

    def __init__(self, start: Path) -> None:
        super().__init__()
        self.body = Backbone(LITE.model_copy(update={"strides": STAGE_STRIDES}), pretrained=False)
        self.body.load_state_dict(section(load_tensors(start)[0], "backbone."))
        self.fpn = FeaturePyramidNetwork(self.body.channels, self.out_channels, LastLevelMaxPool())

    def forward(self, pictures: Tensor) -> dict[str, Tensor]:
        return self.fpn({str(index): level for index, level in enumerate(self.body(pictures.permute(0, 2, 3, 1)))})


class FasterRcnn(nn.Module):
    def __init__(self, brands: Sequence[str], framing: Framing, start: Path) -> None:
        super().__init__()
        self.brands, self.framing = brands, framing
        self.network = FasterRCNN(
            _Pyramid(start),
            1 + len(brands),
            image_mean=[0, 0, 0],  # The backbone normalises.
            image_std=[1, 1, 1],
            rpn_anchor_generator=AnchorGenerator(((32,), (64,), (128,), (256,), (512,)), ((0.5, 1, 2),) * 5),
            box_roi_pool=MultiScaleRoIAlign(["0", "1", "2", "3"], 7, 2),
            rpn_post_nms_top_n_test=300,
            box_score_thresh=0.001,
        ).to(memory_format=torch.channels_last)
        self.network.transform.resize = lambda picture, target: (picture, target)  # Pictures come at their size.

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        targets = [{"boxes": boxes, "labels": labels + 1} for boxes, labels in zip(*batch[1:], strict=True)]
        return self.network(list(batch.pictures.permute(0, 3, 1, 2).float()), targets)

    def train_on(
        self,
        source: Source,
        preset: TrainingPreset,
        budget: Budget,
        out: Path,
        report: Callable[[Status], None] | None = None,
    ) -> Status:
        """On the preset's kind of batches, in the same precision as `lite`."""

        def batches(rng: Rng) -> Iterator[Batch]:
            while True:
                yield (mosaic_batch if preset.mosaics else whole_batch)(source, rng, preset.batch_size, preset.mirror)

        return fit(Task(self, [Phase(self, adamw(self, RATE), clip_norm=10)], batches), budget, out, report=report)

    @torch.no_grad()
    def spot(self, photo: Photo) -> list[Detection]:
        pixels = self.framing.fit(photo.pixels)
        with make_accelerator().autocast():
            (found,) = self.network.eval()(list(torch.from_numpy(stack_padded([pixels])).permute(0, 3, 1, 2).float()))
        boxes = (found["boxes"].float() * photo.width / pixels.shape[1]).tolist()
        rows = zip(found["labels"].tolist(), found["scores"].tolist(), boxes, strict=True)
        return [Detection(self.brands[label - 1], score, tuple(box)) for label, score, box in rows]
