"""Making the verifier: SigLIP teaches itself to work on few patches, and then its vectors are cleared of nuisance."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.core.boxes import as_boxes
from logoscope.recognition.name.verifier import DIMENSIONS, SIDE, square_crop
from logoscope.synthesis.chance import Rng, pick
from logoscope.synthesis.grounds import photo_cut
from logoscope.synthesis.views import loosened, view
from logoscope.training.loop import Phase, Task, make_accelerator
from logoscope.training.open_set.corpus import Corpus, Crop, on_paper
from logoscope.training.open_set.siglip import PATCH, WIDTH, Layer, Siglip


class VerifierNetwork(nn.Module):
    def __init__(self, tower: Siglip | None = None) -> None:
        super().__init__()
        self.tower = tower or Siglip(SIDE // PATCH)
        self.projection = nn.Linear(WIDTH, DIMENSIONS)

    def forward(self, crops: Tensor) -> Tensor:
        return functional.normalize(self.projection(self.tower(crops)))


def lessons(corpus: Corpus, count: int) -> list[Crop]:
    """Real logos, logos on made-up grounds and on paper, and bits of photos. No label is used."""
    rng, real = np.random.default_rng(0), [crop for crops in corpus.real_logos(16).values() for crop in crops]
    crops = [real[at] for at in rng.permutation(len(real))[: count * 3 // 10]]
    while len(crops) < count:
        draw = rng.random()
        if draw < 0.12:
            size = rng.integers(30, 130, 2).tolist()
            crops.append((photo_cut(rng, pick(rng, corpus.backgrounds), *size), as_boxes([0, 0, *size[::-1]])))
        else:
            mark = corpus.any_mark(rng)
            crops.append(on_paper(mark) if draw < 0.45 else view(mark, corpus.backgrounds, rng))
    return crops


def _squares(crops: Sequence[Crop], side: int) -> Tensor:
    return torch.from_numpy(np.stack([square_crop(pixels, box, side) for pixels, box in crops]))


@torch.no_grad()
def pooled(tower: Siglip, crops: Sequence[Crop]) -> Tensor:
    accelerator = make_accelerator()
    tower.to(accelerator.device)
    with accelerator.autocast():
        batches = (_squares(crops[at : at + 16], tower.side) for at in range(0, len(crops), 16))
        return torch.cat([tower(batch.to(accelerator.device)) for batch in batches]).cpu()


class Lesson(NamedTuple):
    crops: Tensor
    targets: Tensor


class _Imitation(nn.Module):
    def __init__(self, tower: Siglip, centre: Tensor) -> None:
        super().__init__()
        self.tower, self.centre = tower, nn.Buffer(centre, persistent=False)

    def forward(self, batch: Lesson) -> dict[str, Tensor]:
        likeness = functional.cosine_similarity(self.tower(batch.crops) - self.centre, batch.targets - self.centre)
        return {"imitation": 1 - likeness.mean()}


def imitation_task(tower: Siglip, crops: Sequence[Crop], targets: Tensor, batch_size: int = 16) -> Task:
    """The position table, the norms and the biases learn. Only the pupil's boxes are a little off."""
    tower.requires_grad_(False)
    small = [parameter.requires_grad_() for parameter in tower.parameters() if parameter.ndim == 1]
    groups = [{"params": [tower.positions.requires_grad_()], "lr": 4e-3}, {"params": small, "lr": 6e-4}]
    objective = _Imitation(tower, targets.mean(0))

    def batches(rng: Rng) -> Iterator[Lesson]:
        while True:
            for chosen in np.array_split(rng.permutation(len(crops)), max(1, len(crops) // batch_size)):
                shaken = [(crops[at][0], loosened(crops[at][1], rng, 0.04)) for at in chosen]
                yield Lesson(_squares(shaken, tower.side), targets[chosen])

    return Task(objective, [Phase(objective, torch.optim.Adam(groups, betas=(0.9, 0.99)), clip_norm=1)], batches)


def same_logo_groups(corpus: Corpus, count: int) -> list[list[Crop]]:
    """Threes of crops that show one logo: artwork on paper and on two grounds, or photos of a brand."""
    rng, groups = np.random.default_rng(1), []
    for crops in corpus.real_logos(20).values():
        alike = sorted(crops[:36], key=lambda crop: np.divide(*(crop[1][0, 2:] - crop[1][0, :2])))
        groups += [alike[at : at + 3] for at in range(0, len(alike) - 2, 3)]
    while len(groups) < count:
        mark = corpus.any_mark(rng)
        views = (view(mark, corpus.backgrounds, rng) for _ in range(2))
        groups.append([on_paper(mark), *((pixels, loosened(box, rng)) for pixels, box in views)])
    return groups[:count]


def fit_projection(projection: nn.Linear, vectors: Tensor, shrinkage: float = 1.0) -> None:
    """Discriminant analysis of (logos, views, width): damp what varies among one logo's views, such as the ground."""
    rows = vectors.flatten(0, 1).double()
    within = (vectors - vectors.mean(1, keepdim=True)).flatten(0, 1).double().T.cov()
    spreads, axes = torch.linalg.eigh(within)
    whitening = axes / (spreads + shrinkage * spreads.mean()).sqrt()
    kept = torch.linalg.eigh((rows @ whitening).T.cov()).eigenvectors[:, -projection.out_features :]
    weight = (whitening @ kept).T
    projection.load_state_dict({"weight": weight, "bias": -weight @ rows.mean(0)})


def even_out_ranges(tower: Siglip, run: Callable[[], object], strength: float = 0.5) -> None:
    """SmoothQuant (Xiao et al., 2023): a few channels dwarf the rest, so move part of their size into the weights.

    The tower computes the same as before. `run` passes examples through it.
    """
    peaks: dict[nn.Module, Tensor] = {}

    def note(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[module] = torch.maximum(inputs[0].abs().amax(0), peaks.get(module, torch.tensor(1e-3)))

    def rescaled(linear: nn.Linear) -> Tensor:
        scale = peaks[linear] ** strength / linear.weight.abs().amax(0).clamp(min=1e-5) ** (1 - strength)
        linear.weight *= scale
        return scale

    hooks = [module.register_forward_pre_hook(note) for module in tower.modules() if isinstance(module, nn.Linear)]
    with torch.no_grad():
        run()
        normed: list[tuple[Any, Any]] = [
            (tower.post_layernorm, tower.head.kv),
            (tower.head.layernorm, tower.head.mlp.fc1),
        ]
        layers = cast(list[Layer], tower.layers)
        for layer in layers:
            normed += [(layer.layer_norm1, layer.qkv), (layer.layer_norm2, layer.mlp.fc1)]
        for norm, linear in normed:
            scale = rescaled(linear)
            norm.weight /= scale
            norm.bias /= scale
        for mlp in (*(layer.mlp for layer in layers), tower.head.mlp):
            mlp.scale = 1 / rescaled(mlp.fc2)
    for hook in hooks:
        hook.remove()
