"""What the recipes of the search's networks share."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path

from torch import Tensor, nn

from logoscope.cli.training_progress import training_progress
from logoscope.training.checkpoint import load_tensors, save_tensors
from logoscope.training.loop import Budget, Task, fit
from logoscope.training.open_set.networks import save_network


def read_arguments(description: str | None, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--steps", type=int, default=steps)
    parser.add_argument("--start", type=Path, help="a trainable copy to go on from")
    return parser.parse_args()


def train(name: str, network: nn.Module, task: Task, arguments: argparse.Namespace) -> None:
    """Writes OUT/`name`.safetensors. A run that was stopped goes on from its checkpoint."""
    with training_progress() as report:
        fit(task, Budget(arguments.steps), arguments.out / name, report=report)
    save_network(network, arguments.out / f"{name}.safetensors")


def remembered(path: Path, compute: Callable[[], Sequence[Tensor]]) -> list[Tensor]:
    """A slow result that a run which was stopped need not compute again."""
    if not path.exists():
        save_tensors(path, {str(at): tensor for at, tensor in enumerate(compute())}, {})
    return [tensor for _, tensor in sorted(load_tensors(path)[0].items())]
