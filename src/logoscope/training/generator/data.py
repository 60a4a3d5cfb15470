"""Batches of real logos, in the form that a generator draws."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from logoscope.core.boxes import as_boxes
from logoscope.generator.config import NetworkConfig
from logoscope.generator.ink import margin, to_canvas
from logoscope.generator.logos import Logo


class LogoBatch(NamedTuple):
    pictures: Tensor
    aspects: Tensor
    boxes_xyxy: Tensor  # (count, 4): one logo a picture


def logo_batch(logos: Sequence[Logo], config: NetworkConfig) -> LogoBatch:
    width, height = config.size, config.height
    if config.draws_ink:
        pictures = [to_canvas(logo.mask, width, height)[..., None] for logo in logos]
        rim = margin(height)
        boxes = as_boxes([[rim, rim, width - rim, height - rim]] * len(logos))
    else:
        pictures, boxes = [logo.square(width) for logo in logos], np.concatenate([logo.box(width) for logo in logos])
    return LogoBatch(
        torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 127.5 - 1,
        torch.tensor([logo.look.aspect for logo in logos]),
        torch.from_numpy(boxes),
    )


def logo_batches(
    logos: Sequence[Logo], config: NetworkConfig, batch_size: int, rng: np.random.Generator
) -> Iterator[LogoBatch]:
    while True:
        chosen = rng.choice(len(logos), batch_size, replace=batch_size > len(logos))
        yield logo_batch([logos[index] for index in chosen], config)


def logos_digest(logos: Sequence[Logo]) -> str:
    digest = hashlib.sha256()
    for logo in logos:
        digest.update(logo.pixels.tobytes())
    return digest.hexdigest()[:12]
