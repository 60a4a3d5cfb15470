"""The one training loop: a budget, a rate schedule, a log and resumable checkpoints, on any device."""

import ctypes
import json
import math
import platform
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import DistributedDataParallelKwargs, broadcast, send_to_device
from timm.optim import Muon
from torch import nn

from logoscope.core.errors import LogoscopeError, UnreadableFileError
from logoscope.training.checkpoint import load_tensors, optimizer_tensors, restore_optimizer, save_tensors, section

CHECKPOINT = "checkpoint.safetensors"
LOG = "log.jsonl"

_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # glibc's malloc.h


@dataclass(frozen=True)
class Budget:
    """Training ends after `steps` or `minutes`, whichever is first. Time before a resume counts."""

    steps: int | None = None
    minutes: float | None = None

    def __post_init__(self) -> None:
        limits = [limit for limit in (self.steps, self.minutes) if limit is not None]
        if not limits or not all(0 < limit < math.inf for limit in limits):
            raise LogoscopeError("training needs a number of steps or minutes above 0")

    def share_used(self, step: int, seconds: float) -> float:
        return max(step / (self.steps or math.inf), seconds / 60 / (self.minutes or math.inf))


@dataclass(frozen=True)
class Phase:
    """One update of each step. `objective(batch)` returns named losses, which are summed."""

    objective: nn.Module
    optimizer: torch.optim.Optimizer
    clip_norm: float | None = None


@dataclass(frozen=True)
class Status:
    """Where training stands; `figures` are the mean losses since the last status."""

    step: int
    seconds: float
    share: float
    figures: Mapping[str, float] = field(default_factory=dict)


def warm_hold_decay(share: float) -> float:
    """The rate's factor: a short warm-up, a plateau, then a straight line to nearly zero."""
    return max(0.01, min(share / 0.015, 1, (1 - share) / 0.6))


@dataclass(frozen=True)
class Task:
    """What to train. `model` holds every tensor that a resume needs, apart from the optimizers'."""

    model: nn.Module
    phases: Sequence[Phase]
    batches: Callable[[np.random.Generator], Iterable[Any]]  # endless; each process gets its own generator
    facts: Mapping[str, Any] = field(default_factory=dict)  # JSON; a checkpoint with other facts is not resumed
    rate: Callable[[float], float] = warm_hold_decay
    after_step: Callable[[Status], None] | None = None
    at_checkpoint: Callable[[Status], Mapping[str, float]] | None = None  # main process only; figures go in the log


def _reuse_freed_memory() -> None:
    """glibc hands every large tensor back to the system, and the page faults then cost a CPU a tenth of each step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**30)


def make_accelerator(cpu: bool = False) -> Accelerator:
    """The best device there is, in bfloat16 where it has instructions for that."""
    on_gpu = torch.cuda.is_available() and not cpu
    if not on_gpu:
        _reuse_freed_memory()
    fast_bf16 = torch.cuda.is_bf16_supported(False) if on_gpu else torch.cpu._is_avx512_bf16_supported()
    return Accelerator(
        cpu=not on_gpu,
        mixed_precision="bf16" if fast_bf16 else "no",
        kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
    )


def _decay_groups(model: nn.Module, decay: float) -> list[dict[str, Any]]:
    """The trainable parameters, without decay on biases and norms."""
    trainable = [parameter for parameter in model.parameters() if parameter.requires_grad]
    return [
        {"params": [parameter for parameter in trainable if parameter.ndim > 1], "weight_decay": decay},
        {"params": [parameter for parameter in trainable if parameter.ndim <= 1], "weight_decay": 0.0},
    ]


def adamw(model: nn.Module, rate: float, decay: float = 0.05) -> torch.optim.Optimizer:
    return torch.optim.AdamW(_decay_groups(model, decay), rate, betas=(0.9, 0.99), fused=True)


def muon(model: nn.Module, rate: float, decay: float = 0.05) -> torch.optim.Optimizer:
    """Orthogonalised updates for matrices, and AdamW for the rest. A step costs more, so it suits large batches."""
    return Muon(_decay_groups(model, decay), rate, momentum=0.9, nesterov=True, ns_steps=4, betas=(0.9, 0.99))


def _diverged(what: str, step: int) -> LogoscopeError:
    return LogoscopeError(f"{what} is not finite at step {step}. Any earlier checkpoint is kept; try a lower rate")


def _save(task: Task, status: Status, path: Path) -> None:
    tensors = {f"model.{name}": tensor for name, tensor in task.model.state_dict().items()}
    if not all(parameter.isfinite().all() for parameter in task.model.parameters()):
        raise _diverged("a weight", status.step)
    for index, phase in enumerate(task.phases):
        tensors |= optimizer_tensors(phase.optimizer, f"optimizer{index}.")
    save_tensors(path, tensors, {"step": status.step, "seconds": status.seconds, "facts": task.facts})


def _resume(task: Task, path: Path) -> tuple[int, float]:
    if not path.exists():
        return 0, 0.0
    tensors, stored = load_tensors(path)
    if "step" not in stored:
        raise UnreadableFileError(path, "it holds weights, not a training's state")
    facts = json.loads(json.dumps(task.facts))
    if changed := sorted(key for key in facts | stored["facts"] if facts.get(key) != stored["facts"].get(key)):
        raise LogoscopeError(f"{path.parent} holds a run with another {', '.join(changed)}; choose a new folder")
    task.model.load_state_dict(section(tensors, "model."))
    for index, phase in enumerate(task.phases):
        restore_optimizer(phase.optimizer, section(tensors, f"optimizer{index}."))
    return stored["step"], stored["seconds"]


def fit(
    task: Task,
    budget: Budget,
    out: Path,
    seed: int = 0,
    report: Callable[[Status], None] | None = None,
    checkpoint_seconds: float = 120,
    accelerator: Accelerator | None = None,
) -> Status:
    """Train until the budget is used, going on from the checkpoint in `out` if there is one."""
    accelerator = accelerator or make_accelerator()
    task.model.to(accelerator.device).train()
    step, seconds = _resume(task, out / CHECKPOINT)
    objectives = [accelerator.prepare_model(phase.objective) for phase in task.phases]
    base_rates = [(group, group["lr"]) for phase in task.phases for group in phase.optimizer.param_groups]
    rng = np.random.default_rng([seed, step, accelerator.process_index])
    torch.manual_seed(int(rng.integers(2**31)))
    batches = iter(task.batches(rng))
    status = Status(step, seconds, budget.share_used(step, seconds))
    history: dict[str, list[float]] = defaultdict(list)
    started, saved_at = time.monotonic() - seconds, seconds

    while status.share < 1:
        for group, base_rate in base_rates:
            group["lr"] = base_rate * task.rate(status.share)
        batch = send_to_device(next(batches), accelerator.device)
        figures: dict[str, float] = {}
        for phase, objective in zip(task.phases, objectives, strict=True):
            figures |= _update(accelerator, phase, objective, batch, status.step + 1)
        for name, value in figures.items():
            history[name].append(value)
        # Every process follows the first one's clock, so that all take the same number of steps.
        seconds = float(broadcast(torch.tensor(time.monotonic() - started, device=accelerator.device)))
        status = Status(status.step + 1, seconds, budget.share_used(status.step + 1, seconds), figures)
        if task.after_step:
            task.after_step(status)
        if not accelerator.is_main_process:
            continue
        if report:
            report(status)
        if status.share >= 1 or seconds - saved_at >= checkpoint_seconds:
            _checkpoint(task, status, {name: float(np.mean(values)) for name, values in history.items()}, out)
            history.clear()
            saved_at = seconds
    accelerator.wait_for_everyone()
    return status


def _update(accelerator: Accelerator, phase: Phase, objective: nn.Module, batch: Any, step: int) -> dict[str, float]:
    phase.optimizer.zero_grad()
    losses = objective(batch)
    values = accelerator.reduce(torch.stack([loss.detach().float() for loss in losses.values()]), "mean").tolist()
    figures = dict(zip(losses, values, strict=True))
    if broken := [name for name, value in figures.items() if not math.isfinite(value)]:
        raise _diverged(f"the loss '{broken[0]}'", step)
    accelerator.backward(sum(losses.values()))
    if phase.clip_norm:
        parameters = [parameter for group in phase.optimizer.param_groups for parameter in group["params"]]
        nn.utils.clip_grad_norm_(parameters, phase.clip_norm, foreach=True)
    phase.optimizer.step()
    return figures


def _checkpoint(task: Task, status: Status, mean_losses: Mapping[str, float], out: Path) -> None:
    _save(task, status, out / CHECKPOINT)
    scores: Mapping[str, float] = {}
    if task.at_checkpoint:
        task.model.eval()
        with torch.no_grad():
            scores = task.at_checkpoint(status)
        task.model.train()
    line = {"step": status.step, "seconds": round(status.seconds, 1), "losses": mean_losses, "scores": scores}
    with (out / LOG).open("a", encoding="utf-8") as log:
        log.write(json.dumps(line) + "\n")
