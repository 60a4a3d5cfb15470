"""Weights and training state as safetensors files. Nothing is ever unpickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from logoscope.core.errors import UnreadableFileError, refuse_newer
from logoscope.core.files import atomic_path
from logoscope.core.json_text import parse_json

FORMAT_VERSION = 1


def save_tensors(path: Path, tensors: Mapping[str, Tensor], facts: Mapping[str, Any], half: bool = False) -> None:
    """Write tensors with JSON `facts`. `half` stores matrices and kernels in 16 bits, for weights that are shipped."""
    stored = {
        name: tensor.detach().to("cpu", torch.float16 if half and tensor.ndim > 1 else None, copy=True).contiguous()
        for name, tensor in tensors.items()
    }
    with atomic_path(path) as partial:
        # `save_file` would make it unreadable to other users, whatever the umask.
        partial.write_bytes(save(stored, {"logoscope": json.dumps({"version": FORMAT_VERSION, **facts})}))


def load_tensors(path: Path) -> tuple[dict[str, Tensor], dict[str, Any]]:
    try:
        with safe_open(path, "pt") as file:
            facts = parse_json((file.metadata() or {})["logoscope"])
            refuse_newer(path, facts.pop("version"), FORMAT_VERSION)
            tensors = {name: file.get_tensor(name) for name in file.offset_keys()}
    except (OSError, SafetensorError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise UnreadableFileError(path, f"it is not a Logoscope checkpoint ({error})") from error
    return tensors, facts


def section(tensors: Mapping[str, Tensor], prefix: str) -> dict[str, Tensor]:
    """The tensors whose names start with `prefix`, without it."""
    return {name.removeprefix(prefix): tensor for name, tensor in tensors.items() if name.startswith(prefix)}


def optimizer_tensors(optimizer: torch.optim.Optimizer, prefix: str) -> dict[str, Tensor]:
    state = optimizer.state_dict()["state"]
    return {
        f"{prefix}{index}.{name}": value
        for index, values in state.items()
        for name, value in values.items()
        if isinstance(value, Tensor)
    }


def restore_optimizer(optimizer: torch.optim.Optimizer, tensors: Mapping[str, Tensor]) -> None:
    """Undo `optimizer_tensors`, given its result without the prefix."""
    parameters = [parameter for group in optimizer.param_groups for parameter in group["params"]]
    state: dict[int, dict[str, Tensor]] = {}
    for key, value in tensors.items():
        index, name = key.split(".", 1)
        parameter = parameters[int(index)]
        # Fused optimizers walk a parameter and its state in memory order, so both need the same layout.
        same_shape = value.shape == parameter.shape
        state.setdefault(int(index), {})[name] = torch.empty_like(parameter).copy_(value) if same_shape else value
    optimizer.load_state_dict({"state": state, "param_groups": optimizer.state_dict()["param_groups"]})
