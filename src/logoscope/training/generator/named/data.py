"""Windows on real logos, and on made-up names that take after them."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from logoscope.core.arrays import Floats
from logoscope.generator.logos import Logo
from logoscope.generator.named.card import Muse
from logoscope.generator.named.design import Design, thorniness
from logoscope.generator.named.fields import drawn_field, real_cells
from logoscope.generator.named.names import name_lines
from logoscope.synthesis.chance import Rng, pick
from logoscope.synthesis.invent import word

_ROWS, _COLUMNS = 64, 112  # of a window, in cells
_RECENT = 200  # Drawing a name takes as long as learning from it, so each serves in several batches.
_FIELD_SIDE = 800
_FAR = -10.0  # the distance outside a field


class Windows(NamedTuple):
    real: Tensor  # distances, (count, 1, rows, columns)
    drawn: Tensor
    textures: Tensor  # of the real logos


def made_up_name(rng: Rng) -> tuple[str, ...]:
    text = ""
    while sum(map(str.isalpha, text)) < 4:
        text = " ".join(word(rng) for _ in range(pick(rng, (1, 1, 2))))
    return name_lines(pick(rng, (str.title, str.title, str.title, str.lower))(text))


def _window(cells: Floats, rng: Rng) -> Floats:
    """Around some ink, a little stretched and slanted. Never mirrored: these are letters."""
    sides, window = np.array(cells.shape[::-1]), np.array([_COLUMNS, _ROWS])
    ink = np.argwhere(cells >= min(cells.max(), 0))
    slack = np.maximum(sides - window, 0) / 2
    centre = np.clip(ink[rng.integers(len(ink))][::-1], sides / 2 - slack, sides / 2 + slack) + rng.uniform(-6, 6, 2)
    axes = np.diag(np.exp(rng.uniform(-0.15, 0.1) + rng.uniform(-0.08, 0.08, 2))) + rng.uniform(-0.04, 0.04, (2, 2))
    matrix, flags = np.column_stack([axes, centre - axes @ window / 2]), cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    rim = cv2.copyMakeBorder(cells[1:-1, 1:-1], 1, 1, 1, 1, cv2.BORDER_CONSTANT, value=_FAR)
    return cv2.warpAffine(rim, matrix, (_COLUMNS, _ROWS), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def windows(logos: Sequence[Logo], muses: Sequence[Muse], batch_size: int, rng: Rng) -> Iterator[Windows]:
    genre = thorniness(muses)

    def pair() -> tuple[Floats, Floats, Muse]:
        at, lines = int(rng.integers(len(logos))), made_up_name(rng)
        design = Design.draw(muses[at], genre, set("".join(lines)), rng)
        field = drawn_field(lines, design.face, design.traits(rng.uniform(0.1, 0.55)), design.dice, _FIELD_SIDE)
        return real_cells(logos[at].mask, logos[at].look.aspect), field.cells(), muses[at]

    recent = deque((pair() for _ in range(2 * batch_size)), _RECENT)
    while True:
        recent.append(pair())
        real, drawn, chosen = zip(*(recent[at] for at in rng.integers(len(recent), size=batch_size)), strict=True)
        stacks = (
            torch.from_numpy(np.stack([_window(cells, rng) for cells in side]))[:, None] for side in (real, drawn)
        )
        yield Windows(next(stacks), next(stacks), torch.tensor([muse.texture for muse in chosen]))
