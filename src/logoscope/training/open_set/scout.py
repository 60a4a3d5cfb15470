"""Training the scout to give the embedder's vectors."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.media.artwork.marks import Mark
from logoscope.recognition.describe.embedder import WHOLENESS, Embedder
from logoscope.recognition.describe.finder import Finder
from logoscope.recognition.describe.scout import Scout
from logoscope.synthesis import invent
from logoscope.synthesis.chance import Rng, pick
from logoscope.synthesis.lettered import chromed
from logoscope.synthesis.views import loosened, misplaced, view
from logoscope.training.loop import Phase, Task, muon
from logoscope.training.open_set.corpus import Corpus, Crop, MarkLibrary
from logoscope.training.open_set.embedder_data import varied
from logoscope.training.open_set.finder_data import SceneSampler
from logoscope.training.open_set.networks import ScoutNetwork

_SHARPNESS = 12


class Lessons(NamedTuple):
    crops: Tensor
    answers: Tensor  # the embedder's wholeness, and then its vector


def logo_views(corpus: Corpus, rng: Rng, count: int) -> Iterator[Crop]:
    """Each with three boxes, of which one is well off."""
    symbols = MarkLibrary.invented(lambda rng: invent.plain_symbol(rng, corpus.fonts), count // 16 + 1, seed=4)
    real = list(chain(*corpus.real_logos(14).values()))
    for _ in range(count):
        if real and rng.random() < 0.12:
            pixels, box = varied(*pick(rng, real), rng)
        else:
            mark = pick(rng, (symbols, corpus.marks, corpus.marks)).draw(rng).within(128)
            mark = Mark(np.ascontiguousarray(pick(rng, (np.fliplr(mark.rgba), np.rot90(mark.rgba), *[mark.rgba] * 5))))
            chrome = rng.random() < 0.05 and mark.ink.max() > 128
            pixels, box = view(chromed(rng, mark) if chrome else mark, corpus.backgrounds, rng, 0.25)
        yield pixels, np.concatenate([loosened(box, rng), loosened(loosened(box, rng), rng), misplaced(box, rng)])


def _proposals(corpus: Corpus, finder: Finder, rng: Rng, scenes: int) -> Iterator[Crop]:
    sampler = SceneSampler(corpus)
    for pixels in (*corpus.backgrounds, *(photo.pixels for photo in corpus.photos)):
        yield pixels, finder.propose(pixels).boxes
    for pixels, _, _ in (sampler.scene(rng) for _ in range(scenes)):
        yield pixels, finder.propose(pixels).boxes[:20]


def gather_lessons(corpus: Corpus, finder: Finder, embedder: Embedder, logos: int) -> Lessons:
    """Views of so many logos, and what the finder proposes in photos and scenes."""
    rng, crops, answers = np.random.default_rng(0), [], []
    for crop in chain(logo_views(corpus, rng, logos), _proposals(corpus, finder, rng, logos // 40)):
        crops.append(Scout.cut(*crop))
        vectors, wholeness = embedder.embed(embedder.cut(*crop))
        answers.append(np.column_stack([wholeness, vectors]).astype(np.float16))
    return Lessons(torch.from_numpy(np.concatenate(crops)), torch.from_numpy(np.concatenate(answers)))


def _batches(lessons: Lessons, rng: Rng, size: int) -> Iterator[Lessons]:
    """The embedder cares little for colour, so a lesson holds with its channels swapped or in negative."""
    while True:
        rows = torch.from_numpy(rng.integers(len(lessons.crops), size=size))
        crops = lessons.crops[rows]
        crops[: size // 2] = crops[: size // 2, ..., rng.permutation(3)]
        crops[::3] = 255 - crops[::3]
        yield Lessons(crops, lessons.answers[rows].float())


class ScoutObjective(nn.Module):
    def __init__(self, network: ScoutNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Lessons) -> dict[str, Tensor]:
        (vectors, wholeness), gt_wholeness, gt_vectors = self.network(batch.crops), *batch.answers.tensor_split([1], 1)
        with torch.autocast(vectors.device.type, enabled=False):
            pupil, teacher = (own @ gt_vectors.T * _SHARPNESS for own in (vectors, gt_vectors))
            return {
                "likeness": 4 * (1 - (vectors * gt_vectors).sum(1)).mean(),
                "ranking": functional.kl_div(pupil.log_softmax(1), teacher.softmax(1), reduction="batchmean") / 2,
                "wholeness": functional.smooth_l1_loss(wholeness, gt_wholeness[:, 0].clamp(*WHOLENESS)) / 6,
            }


def scout_task(network: ScoutNetwork, lessons: Lessons, rate: float = 2.5e-3, batch_size: int = 512) -> Task:
    objective = ScoutObjective(network.to(memory_format=torch.channels_last))
    return Task(objective, [Phase(objective, muon(network, rate))], lambda rng: _batches(lessons, rng, batch_size))
