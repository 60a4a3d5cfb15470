"""The score that the embedder's training logs, on brands that it never sees."""

from collections.abc import Callable

import numpy as np
import torch

from logoscope.recognition.describe.embedder import Embedder
from logoscope.training.open_set.corpus import Corpus, LabelledPhoto
from logoscope.training.open_set.networks import EmbedderNetwork


def retrieval(held_out: Corpus) -> Callable[[EmbedderNetwork], dict[str, float]]:
    """Scores a network on real crops of held-out brands: each crop ranks the others, by mean average precision."""

    def gather(photos: list[LabelledPhoto]) -> tuple[torch.Tensor, np.ndarray]:
        crops = np.concatenate([Embedder.cut(photo.pixels, photo.boxes) for photo in photos])
        return torch.from_numpy(crops), np.array([brand for photo in photos for brand in photo.brands])

    cars = {brand for photo in held_out.crops for brand in photo.brands}
    sets = {
        "clothes": gather([photo for photo in held_out.photos if cars.isdisjoint(photo.brands)]),
        "cars": gather([photo for photo in held_out.photos if not cars.isdisjoint(photo.brands)]),
        "emblems": gather(list(held_out.crops)),
    }

    def validate(network: EmbedderNetwork) -> dict[str, float]:
        scores = {}
        for name, (crops, brands) in sets.items():
            embeddings = network(crops.to(next(network.parameters()).device))[0].cpu().numpy()
            right = brands[np.argsort(-embeddings @ embeddings.T)[:, 1:]] == brands[:, None]
            precision = right.cumsum(1) / np.arange(1, len(brands))
            scores[name] = round(float(((precision * right).sum(1) / right.sum(1).clip(1)).mean()), 4)
        return scores

    return validate
