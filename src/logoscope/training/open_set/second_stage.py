"""Starting a detector's RoI head from the embedder.

The embedder reads pixels and the head reads the pyramid, so no weights can be copied. The head is taught instead: to
tell logos from background, to correct their boxes, and to give the embedder's vector for each.
"""

from collections.abc import Iterator

import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.detector.network import Detector
from logoscope.detector.roi_head import BACKGROUND
from logoscope.recognition.describe.embedder import DIMENSIONS, Embedder
from logoscope.synthesis.chance import Rng
from logoscope.training.loop import Phase, Task, muon
from logoscope.training.open_set.corpus import Corpus
from logoscope.training.open_set.finder import SceneBatch, lenient, scene_batches
from logoscope.training.open_set.finder_data import SceneSampler

_LIKENESS = 4.0  # the weight of its loss


class _Objective(nn.Module):
    _hidden: Tensor

    def __init__(self, network: Detector) -> None:
        super().__init__()
        self.network, self.project = network, nn.Linear(network.config.roi_widths[-1], DIMENSIONS)
        network.roi_head.body.register_forward_hook(lambda _, __, hidden: setattr(self, "_hidden", hidden))

    def forward(self, lesson: tuple[SceneBatch, Tensor]) -> dict[str, Tensor]:
        (batch, vectors), network = lesson, self.network
        levels = network.levels(batch.pictures)
        proposals = network.first_stage.head(levels)
        numbers = torch.arange(len(vectors), device=vectors.device).split([len(own) for own in batch.gt_xyxy])
        rois = network.sample_rois(network.best(proposals), batch.gt_xyxy, numbers)
        losses = network.roi_losses(levels, [own._replace(gt_labels=own.gt_labels.clamp(max=0)) for own in rois])
        owners = torch.cat([own.gt_labels for own in rois])
        logos = owners != BACKGROUND
        unlike = 1 - functional.cosine_similarity(self.project(self._hidden[logos]).float(), vectors[owners[logos]])
        losses["likeness"] = _LIKENESS * unlike.sum() / max(len(unlike), 1)
        return losses | network.first_stage.losses(lenient(proposals, batch), batch.gt_xyxy)


def second_stage_task(
    network: Detector, corpus: Corpus, embedder: Embedder, rate: float = 9e-4, batch_size: int = 24
) -> Task:
    """`network` has one brand, which stands for any. Its first stage learns along."""
    objective, sampler = _Objective(network.to(memory_format=torch.channels_last)), SceneSampler(corpus)

    def lessons(rng: Rng) -> Iterator[tuple[SceneBatch, Tensor]]:
        for batch in scene_batches(sampler, rng, batch_size):
            scenes = zip(batch.pictures.numpy(), batch.gt_xyxy, strict=True)
            crops = torch.cat([torch.from_numpy(embedder.cut(pixels, boxes.numpy())) for pixels, boxes in scenes])
            yield batch, torch.from_numpy(embedder.embed(crops.numpy())[0])

    return Task(objective, [Phase(objective, muon(objective, rate), clip_norm=10)], lessons)
