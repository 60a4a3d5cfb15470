"""Training the embedder contrastively."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.core.arrays import Pixels
from logoscope.recognition.network import EmbedderConfig, EmbedderNetwork
from logoscope.training.checkpoint import load_tensors, save_tensors
from logoscope.training.loop import Phase, Task, muon
from logoscope.training.open_set.corpus import Corpus
from logoscope.training.open_set.embedder_data import PairBatch, PairSampler

_SHARPNESS = 16
_MARGIN = 0.1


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


class PairObjective(nn.Module):
    memory: Tensor

    def __init__(self, network: nn.Module, marks: int, dimensions: int) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("memory", torch.zeros(marks, dimensions), persistent=False)

    def forward(self, batch: PairBatch) -> dict[str, Tensor]:
        embeddings, wholeness = self.network(batch.crops)
        pairs = len(batch.marks)
        with torch.autocast(embeddings.device.type, enabled=False):
            embeddings = embeddings.float()
            known = batch.marks >= 0
            means = functional.normalize(embeddings[:pairs] + embeddings[pairs : 2 * pairs]).detach()
            self.memory[batch.marks[known]] = means[known]
            is_logo = (torch.arange(len(wholeness), device=wholeness.device) < 2 * pairs).float()
            return {
                "pairs": pair_loss(embeddings, pairs),
                "wholeness": functional.binary_cross_entropy_with_logits(wholeness, is_logo),
            }


def embedder_task(
    network: EmbedderNetwork,
    corpus: Corpus,
    rate: float = 9e-4,
    pairs: int = 96,
    decoys: Pixels | tuple[()] = (),
    validate: Callable[[EmbedderNetwork], Mapping[str, float]] | None = None,
) -> Task:
    config = network.config
    network.to(memory_format=torch.channels_last)
    for stem in list(network.backbone.children())[:2]:  # Its gradient costs a fifth of a step and teaches little.
        stem.requires_grad_(False)
    objective = PairObjective(network, len(corpus.marks), config.dimensions)
    sampler = PairSampler(corpus, (config.crop_width, config.crop_height), pairs, decoys)
    return Task(
        model=objective,
        phases=[Phase(objective, muon(network, rate))],
        batches=lambda rng: sampler.batches(rng, objective.memory),
        facts={"network": config.model_dump()},
        at_checkpoint=validate and (lambda _: validate(network)),
    )


def save_embedder(network: EmbedderNetwork, path: Path) -> None:
    save_tensors(path, network.state_dict(), {"embedder": network.config.model_dump()}, half=True)


def load_embedder(path: Path) -> EmbedderNetwork:
    tensors, facts = load_tensors(path)
    network = EmbedderNetwork(EmbedderConfig(**facts["embedder"]))
    network.load_state_dict(tensors)
    return network.eval()
