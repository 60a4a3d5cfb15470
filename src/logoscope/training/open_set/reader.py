"""Training the reader with CTC (Graves et al., 2006), on made-up words and some real wordmarks."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.core.arrays import Floats, Pixels
from logoscope.core.boxes import as_boxes
from logoscope.core.lines import as_lines, directions, normals
from logoscope.media.artwork.marks import Mark
from logoscope.recognition.describe.straightening import FRAME, pack, straighten
from logoscope.recognition.spelling import classes_of, spelt
from logoscope.synthesis import invent, lettered
from logoscope.synthesis.camera import photograph
from logoscope.synthesis.chance import Rng, log_uniform, pick
from logoscope.synthesis.grounds import any_ground
from logoscope.synthesis.scene import draw_board, make_on
from logoscope.synthesis.warp import Pose, warp
from logoscope.training.loop import Phase, Task, muon
from logoscope.training.open_set.corpus import Corpus, MarkLibrary
from logoscope.training.open_set.networks import ReaderNetwork

_ROW = 1024


class StripBatch(NamedTuple):
    rows: Tensor
    frames: Tensor  # (longest, lines): the frames of each line, among those of all rows
    frame_counts: Tensor
    letters: Tensor  # of all lines, end to end
    letter_counts: Tensor


def _misjudged(line: Floats, rng: Rng) -> Floats:
    """A line as the finder gives it: its ends, its level and its height are a little off."""
    lines, tall = line[None], line[4]
    outwards, down = rng.normal(0.03, 0.16, 2).clip(-0.3, 0.6), rng.normal(0, 0.06) + rng.normal(0, 0.04, 2)
    shifts = directions(lines) * (outwards * [-1, 1])[:, None] + normals(lines) * down[:, None]
    return np.append(line[:4] + shifts.ravel() * tall, tall * math.exp(rng.normal(0, 0.12)))


def _restyled(mark: Mark, rng: Rng) -> Mark:
    """Some lines are made so heavy that their letters touch, and some hollow."""
    if (draw := rng.random()) > 0.12:
        return mark
    ink, side = np.pad(mark.ink, 2), int(rng.integers(2, 4))
    heavy = cv2.dilate(ink, np.ones((side, side + 1), np.uint8))
    ink = heavy if draw > 0.04 else cv2.subtract(heavy, cv2.erode(ink, np.ones((2, 2), np.uint8)))
    return Mark(Mark.from_mask(ink, invent.tint(rng)).rgba, mark.lettering)


class LineSampler:
    def __init__(self, corpus: Corpus, wordmarks: Sequence[tuple[Mark, str]] = ()) -> None:
        """`wordmarks` are real artwork, each with what its first line spells."""
        self._corpus, self._wordmarks = corpus, wordmarks
        self._symbols = MarkLibrary.invented(lambda rng: Mark.from_mask(invent.symbol(rng), invent.tint(rng)), 2000, 5)

    def _lettering(self, rng: Rng) -> tuple[Mark, str]:
        draw, fonts = rng.random(), self._corpus.fonts
        if draw < 0.02:
            return Mark(self._symbols.draw(rng).rgba, as_boxes([0, 0, 1, 1])), ""
        if draw < 0.14 and self._wordmarks:
            return pick(rng, self._wordmarks)
        text = lettered.phrase(rng, pick(rng, (1, 1, 1, 1, 1, 1, 2, 2, 3)))
        mark = _restyled(lettered.text_line(rng, text, pick(rng, fonts)), rng)
        if rng.random() < 0.22:
            mark = lettered.with_company(rng, mark, fonts, self._symbols.draw(rng))
        return (lettered.on_plate(rng, mark) if rng.random() < 0.04 and mark.aspect < 5 else mark), text

    def line(self, rng: Rng) -> tuple[Pixels, str]:
        """A straightened strip and its spelling, which is empty for clutter."""
        backgrounds = self._corpus.backgrounds
        if rng.random() < 0.04:
            width = int(rng.integers(40, 120))
            clutter = photograph(any_ground(rng, backgrounds, 30, width, 0.85), rng)
            return straighten(clutter, as_lines([8, 15, width - 8, 15, rng.uniform(8, 22)])[0]), ""
        mark, text = self._lettering(rng)
        pose = replace(
            Pose.random(rng, turned=0),
            turn=rng.normal(0, 0.04),
            stretch=log_uniform(rng, *pick(rng, ((0.75, 1.3), (0.75, 1.3), (0.35, 1.7)))),
            shear=rng.normal(0, pick(rng, (0.03, 0.25))),
        )
        if rng.random() < 0.08:
            pose = replace(pose, arc=rng.normal(0, 0.45) / mark.aspect)
        tall = log_uniform(rng, 8.5, 32) / min(1, pose.stretch) ** 0.7
        height, board = tall / (mark.lettering[0, 3] - mark.lettering[0, 1]), draw_board(rng)
        warped = warp(mark, height * max(1, mark.aspect * pose.stretch), pose, rng, 0.3)
        ground = any_ground(rng, backgrounds, warped.alpha.shape[0], warped.alpha.shape[1], 0.35)
        made, visible = make_on(ground, warped, rng, board, 0.35, calming=0.9)
        strip = straighten(photograph(made, rng), _misjudged(warped.lines(mark.lettering[:1])[0], rng))
        hidden = visible.sum() < 0.92 * (warped.alpha > 0.2).sum()
        if (
            hidden
            or cv2.absdiff(made, ground)[warped.alpha > 0.2].mean() < 14
            or strip.shape[1] < FRAME * 1.3 * len(text)
        ):
            return self.line(rng)
        return strip, spelt(text)

    def batches(self, rng: Rng, rows: int) -> Iterator[StripBatch]:
        while True:
            lines, room = [], 0.97 * rows * _ROW
            while room > 0:
                lines.append(self.line(rng))
                room -= lines[-1][0].shape[1] + 2 * FRAME
            lines.sort(key=lambda line: -line[0].shape[1])
            pixels, places = pack([strip for strip, _ in lines], _ROW)
            kept = [
                (place, text)
                for place, (_, text) in zip(places, lines, strict=True)
                if place.stop * FRAME <= rows * _ROW
            ]
            starts, counts = torch.tensor([[place.start, place.stop - place.start] for place, _ in kept]).T
            yield StripBatch(
                torch.from_numpy(pixels[:rows]),
                starts + torch.minimum(torch.arange(int(counts.max()))[:, None], counts - 1),
                counts,
                torch.tensor(classes_of("".join(text for _, text in kept)), dtype=torch.long),
                torch.tensor([len(text) for _, text in kept]),
            )


class ReaderObjective(nn.Module):
    def __init__(self, network: ReaderNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: StripBatch) -> dict[str, Tensor]:
        frames = self.network(batch.rows).flatten(0, 1)[batch.frames]
        losses = functional.ctc_loss(
            frames, batch.letters, batch.frame_counts, batch.letter_counts, reduction="none", zero_infinity=True
        )
        # Some lines come out illegible. The logarithm keeps them from drowning the rest.
        letters = batch.letter_counts + 1
        return {"spelling": (letters * (losses / letters).log1p()).sum() / letters.sum()}


def reader_task(network: ReaderNetwork, sampler: LineSampler, rate: float = 2.5e-3, rows: int = 12) -> Task:
    network.to(memory_format=torch.channels_last)
    objective = ReaderObjective(network)
    return Task(
        model=objective,
        phases=[Phase(objective, muon(network, rate), clip_norm=5)],
        batches=lambda rng: sampler.batches(rng, rows),
    )
