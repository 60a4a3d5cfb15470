"""Trains the eye, which reads fonts and traits from a logo: python recipes/lettering_eye.py DATA OUT

It learns on our own letterings, whose fonts and traits are known, after they are worn and blurred as real ones are.
Real logos only set the axes of its texture code. OUT then holds eye.onnx for src/logoscope/weights/named.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from logoscope.cli.training_progress import training_progress
from logoscope.core.arrays import Floats
from logoscope.core.boxes import mask_box
from logoscope.generator.logos import read_logos
from logoscope.generator.named.card import EYE, TEXTURE_SIZE
from logoscope.generator.named.eye import eye_inputs
from logoscope.generator.named.faces import FACES
from logoscope.generator.named.fields import drawn_field
from logoscope.generator.named.traits import COUNT, SWITCHES, Dice, any_traits
from logoscope.training.export import export_onnx, quantize
from logoscope.training.generator.named.data import made_up_name
from logoscope.training.generator.named.features import shipped_features
from logoscope.training.loop import Budget, Phase, Task, adamw, fit

POOLED, FINE, SHAPE = 2 * (64 + 128 + 256), 2 * (64 + 128), 129
HIDDEN, BATCH = 256, 256


def example(rng: np.random.Generator) -> tuple[tuple[Floats, Floats], list[float]]:
    face, traits = int(rng.integers(len(FACES))), any_traits(rng)
    field = drawn_field(made_up_name(rng), FACES[face], traits, Dice(rng.standard_normal(Dice.SIZE)), 0).distances
    grain = rng.uniform(2, 9)
    noise = rng.standard_normal((int(len(field) / grain), int(field.shape[1] / grain)), np.float32)
    wear = cv2.resize(noise, field.shape[::-1], interpolation=cv2.INTER_CUBIC) * max(rng.uniform(-0.7, 0.7), 0)
    worn = np.where(field > -1.5, field + wear + rng.uniform(-0.15, 0.6), field)
    mask = (cv2.GaussianBlur((2 * worn + 0.5).clip(0, 1), (0, 0), rng.uniform(0.3, 1.4)) * 1.6 - 0.3).clip(0, 1)
    left, top, right, bottom = mask_box(mask > mask.max() / 2)
    mask = (mask[top:bottom, left:right] * 255).astype(np.uint8)
    return eye_inputs(mask, (right - left) / (bottom - top)), [face, *traits]


class Eye(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.features = shipped_features()
        self.head = nn.Sequential(
            nn.BatchNorm1d(POOLED + SHAPE, affine=False),
            nn.Dropout(0.1),
            nn.Linear(POOLED + SHAPE, HIDDEN),
            nn.GELU(),
            nn.Dropout(0.3),
            nn.Linear(HIDDEN, len(FACES) + COUNT),
        )
        self.texture = nn.Linear(FINE, TEXTURE_SIZE).requires_grad_(False)

    def pooled(self, ink: Tensor, shape: Tensor) -> Tensor:
        """The mean and the spread of each map."""
        parts = []
        for maps in self.features(ink):
            parts += [maps.float().mean((2, 3)).sqrt(), maps.float().square().mean((2, 3)) ** 0.25]
        return torch.cat([*parts, shape], 1)

    def forward(self, ink: Tensor, shape: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        pooled = self.pooled(ink, shape)
        faces, traits = self.head(pooled).split([len(FACES), COUNT], 1)
        traits = torch.cat([traits[:, : SWITCHES.start], traits[:, SWITCHES].sigmoid()], 1)
        return faces.softmax(1), traits, self.texture(pooled[:, :FINE])


class Lesson(nn.Module):
    def __init__(self, head: nn.Module) -> None:
        super().__init__()
        self.head = head

    def forward(self, batch: tuple[Tensor, Tensor]) -> dict[str, Tensor]:
        faces, traits = self.head(batch[0]).float().split([len(FACES), COUNT], 1)
        face, truth, amounts = batch[1][:, 0].long(), batch[1][:, 1:], slice(SWITCHES.start)
        return {
            "face": functional.cross_entropy(faces, face, label_smoothing=0.05),
            "amounts": 30 * functional.smooth_l1_loss(traits[:, amounts], truth[:, amounts], beta=0.3),
            "switches": 3 * functional.binary_cross_entropy_with_logits(traits[:, SWITCHES], truth[:, SWITCHES]),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--examples", type=int, default=12_000)
    options = parser.parse_args()
    torch.manual_seed(0)
    rng, eye = np.random.default_rng(0), Eye().eval().to(memory_format=torch.channels_last)

    @torch.no_grad()
    def pooled(inputs: tuple[Floats, Floats]) -> Tensor:
        return eye.pooled(*map(torch.from_numpy, inputs))[0]

    real = [eye_inputs(logo.mask, logo.look.aspect) for logo in read_logos(options.data / "bands")]
    fine = torch.stack([pooled(inputs)[:FINE] for inputs in real])
    _, spreads, axes = torch.linalg.svd(fine - fine.mean(0), full_matrices=False)
    eye.texture.weight.copy_((axes / spreads[:, None])[:TEXTURE_SIZE] * len(fine) ** 0.5)
    eye.texture.bias.copy_(-eye.texture.weight @ fine.mean(0))

    rows = [(pooled(inputs), torch.tensor(truth)) for inputs, truth in (example(rng) for _ in range(options.examples))]
    features, truths = (torch.stack(column) for column in zip(*rows, strict=True))

    def batches(rng: np.random.Generator) -> Iterator[tuple[Tensor, Tensor]]:
        while True:
            chosen = rng.integers(len(features), size=BATCH)
            yield features[chosen], truths[chosen]

    task = Task(eye.head, [Phase(Lesson(eye.head), adamw(eye.head, 3e-3, 0.2))], batches)
    with training_progress() as report:
        print(fit(task, Budget(steps=3000), options.out, report=report).figures)
    names, whole = ("ink", "shape"), options.out / "float.onnx"
    inputs = dict(zip(names, map(torch.from_numpy, real[0]), strict=True))
    export_onnx(eye, inputs, ["faces", "traits", "texture"], {"ink": {2: "rows", 3: "columns"}}, whole)
    examples = (dict(zip(names, inputs, strict=True)) for inputs in real[::20])
    quantize(whole, options.out / EYE, examples, keep_float=lambda name: "Gemm" in name)


if __name__ == "__main__":
    main()
