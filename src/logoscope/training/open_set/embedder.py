"""Training the embedder contrastively, with the verifier as a teacher on real crops."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.recognition.describe.embedder import DIMENSIONS
from logoscope.recognition.name.verifier import Verifier, square_crop
from logoscope.training.loop import Phase, Task, muon
from logoscope.training.open_set.corpus import Corpus, Crop
from logoscope.training.open_set.embedder_data import PairBatch, PairSampler, Taught
from logoscope.training.open_set.networks import EmbedderNetwork

_SHARPNESS = 16
_MARGIN = 0.1
_TEACHING_SHARPNESS = 10


def pair_loss(embeddings: Tensor, pairs: int) -> Tensor:
    """Each view must be nearer to its partner than to anything else.

    Half of the loss compares it with its own row of the batch, as InfoNCE does. The other half compares it with every
    wrong pair in the batch, which is what makes one threshold hold for all brands.
    """
    rows = torch.arange(2 * pairs, device=embeddings.device)
    partners = rows.roll(pairs)
    logits = embeddings[rows] @ embeddings.T * _SHARPNESS
    right = logits[rows, partners] - _MARGIN * _SHARPNESS
    wrong = logits.scatter(1, torch.stack([rows, partners], 1), -math.inf).logsumexp(1)
    pooled = wrong.logsumexp(0) - math.log(len(rows))
    return (functional.softplus(wrong - right) + functional.softplus(pooled - right)).mean() / 2


def imitation_loss(embeddings: Tensor, teachers: Tensor) -> Tensor:
    """Each crop should rank the others as the teacher's vectors do."""
    others = ~torch.eye(len(embeddings), dtype=torch.bool, device=embeddings.device)
    pupil, teacher = ((own @ own.T)[others].view(len(own), -1) * _TEACHING_SHARPNESS for own in (embeddings, teachers))
    return functional.kl_div(pupil.log_softmax(1), teacher.softmax(1), reduction="batchmean")


class PairObjective(nn.Module):
    def __init__(self, network: nn.Module, marks: int, teachers: Tensor | None) -> None:
        super().__init__()
        self.network = network
        self.memory = nn.Buffer(torch.zeros(marks, DIMENSIONS), persistent=False)
        self.teachers = None if teachers is None else nn.Buffer(teachers, persistent=False)

    def forward(self, batch: PairBatch) -> dict[str, Tensor]:
        embeddings, wholeness = self.network(batch.crops)
        pairs, labelled = len(batch.marks), len(embeddings) - len(batch.taught)
        with torch.autocast(embeddings.device.type, enabled=False):
            embeddings = embeddings.float()
            known = batch.marks >= 0
            means = functional.normalize(embeddings[:pairs] + embeddings[pairs : 2 * pairs]).detach()
            self.memory[batch.marks[known]] = means[known]
            is_logo = (torch.arange(labelled, device=wholeness.device) < 2 * pairs).float()
            losses = {
                "pairs": pair_loss(embeddings[:labelled], pairs),
                "wholeness": functional.binary_cross_entropy_with_logits(wholeness[:labelled], is_logo),
            }
            if self.teachers is not None:
                losses["imitation"] = imitation_loss(embeddings[labelled:], self.teachers[batch.taught])
            return losses


def taught_by(verifier: Verifier, corpus: Corpus, decoys: Sequence[Crop]) -> Taught:
    """The real logos that are large enough for the verifier to know, and half as many decoys."""
    crops = [crop for own in corpus.real_logos(22).values() for crop in own]
    large = [decoy for decoy in decoys if (decoy[1][0, 2:] - decoy[1][0, :2]).min() >= 22]
    crops += large[:: max(1, 2 * len(large) // len(crops))]
    return Taught(crops, torch.from_numpy(verifier.embed(np.stack([square_crop(*crop) for crop in crops]))))


def embedder_task(
    network: EmbedderNetwork,
    corpus: Corpus,
    rate: float = 6e-4,
    pairs: int = 72,
    decoys: Sequence[Crop] = (),
    taught: Taught | None = None,
    validate: Callable[[EmbedderNetwork], Mapping[str, float]] | None = None,
) -> Task:
    network.to(memory_format=torch.channels_last)
    for stem in list(network.backbone.children())[:2]:  # Its gradient costs a fifth of a step and teaches little.
        stem.requires_grad_(False)
    objective = PairObjective(network, len(corpus.marks), taught.vectors if taught else None)
    sampler = PairSampler(corpus, pairs, decoys, taught)
    return Task(
        model=objective,
        phases=[Phase(objective, muon(network, rate))],
        batches=lambda rng: sampler.batches(rng, objective.memory),
        at_checkpoint=validate and (lambda _: validate(network)),
    )
