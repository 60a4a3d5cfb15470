"""SigLIP's picture tower (Zhai et al., 2023), for any grid of patches, in a form that exports to 8 bits well."""

from pathlib import Path

import torch
from safetensors import safe_open
from torch import Tensor, nn
from torch.nn import functional

PATCH = 16
WIDTH = 768
_HEADS = 12
_PUBLISHED_GRID = 14
# The published names of the tensors, and ours.
_RENAMED = {
    "vision_model.": "",
    "embeddings.patch_embedding": "patches",
    "embeddings.position_embedding.weight": "positions",
    "encoder.": "",
    "self_attn.": "",
    "attention.": "",
}


def _attend(queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """From (pictures, tokens, width) each, to a row for each query."""
    heads = (part.unflatten(2, (_HEADS, WIDTH // _HEADS)).transpose(1, 2) for part in (queries, keys, values))
    return functional.scaled_dot_product_attention(*heads).transpose(1, 2).reshape(-1, WIDTH)


class Mlp(nn.Module):
    scale: Tensor  # of each hidden unit, to even out their ranges before they are quantised

    def __init__(self) -> None:
        super().__init__()
        self.fc1, self.fc2 = nn.Linear(WIDTH, 4 * WIDTH), nn.Linear(4 * WIDTH, WIDTH)
        self.register_buffer("scale", None, persistent=False)

    def forward(self, rows: Tensor) -> Tensor:
        hidden = functional.gelu(self.fc1(rows), approximate="tanh")
        return self.fc2(hidden if self.scale is None else hidden * self.scale)


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.layer_norm1, self.layer_norm2 = nn.LayerNorm(WIDTH, 1e-6), nn.LayerNorm(WIDTH, 1e-6)
        self.qkv, self.out_proj, self.mlp = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH), Mlp()

    def forward(self, rows: Tensor, tokens: int) -> Tensor:
        """Every picture's tokens are rows of one matrix, so that each linear layer is one product."""
        parts = self.qkv(self.layer_norm1(rows)).view(-1, tokens, 3 * WIDTH).split(WIDTH, 2)
        rows = rows + self.out_proj(_attend(*parts))
        return rows + self.mlp(self.layer_norm2(rows))


class Pooling(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.query = nn.Parameter(torch.zeros(1, 1, WIDTH))
        self.kv, self.out_proj = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.layernorm, self.mlp = nn.LayerNorm(WIDTH, 1e-6), Mlp()

    def forward(self, rows: Tensor, tokens: int) -> Tensor:
        keys, values = self.kv(rows).view(-1, tokens, 2 * WIDTH).split(WIDTH, 2)
        pooled = self.out_proj(_attend(self.query.expand(keys.shape[0], -1, -1), keys, values))
        return pooled + self.mlp(self.layernorm(pooled))


class Siglip(nn.Module):
    """Takes (count, side, side, 3) bytes, where the side is `grid` patches, and gives (count, `WIDTH`)."""

    def __init__(self, grid: int, layers: int = 12) -> None:
        super().__init__()
        self.side = grid * PATCH
        self.patches = nn.Conv2d(3, WIDTH, PATCH, PATCH)
        self.positions = nn.Parameter(torch.zeros(grid * grid, WIDTH))
        self.layers = nn.ModuleList(Layer() for _ in range(layers))
        self.post_layernorm, self.head = nn.LayerNorm(WIDTH, 1e-6), Pooling()

    def forward(self, crops: Tensor) -> Tensor:
        patches = self.patches(crops.permute(0, 3, 1, 2).float() / 127.5 - 1)
        rows, tokens = (patches.flatten(2).transpose(1, 2) + self.positions).reshape(-1, WIDTH), len(self.positions)
        for layer in self.layers:
            rows = layer(rows, tokens)
        return self.head(self.post_layernorm(rows), tokens).float()


def published(path: Path, grid: int) -> Siglip:
    """From the hub's `model.safetensors`. The position table keeps evenly spaced entries, its corners among them."""
    state = {}
    with safe_open(path, "pt") as file:
        for key in file.offset_keys():
            if key.startswith("vision_model."):
                name = key
                for theirs, ours in _RENAMED.items():
                    name = name.replace(theirs, ours)
                state[name] = file.get_tensor(key)
    with torch.device("meta"):
        network = Siglip(grid)
    for kind in ("weight", "bias"):
        for number in range(len(network.layers)):
            parts = [state.pop(f"layers.{number}.{part}_proj.{kind}") for part in "qkv"]
            state[f"layers.{number}.qkv.{kind}"] = torch.cat(parts)
        state[f"head.kv.{kind}"] = state[f"head.in_proj_{kind}"][WIDTH:]
    query = (state.pop(f"head.in_proj_{kind}")[:WIDTH] for kind in ("weight", "bias"))
    state["head.query"] = functional.linear(state.pop("head.probe"), *query)
    kept = torch.linspace(0, _PUBLISHED_GRID - 1, grid).round().long()
    state["positions"] = state["positions"][(kept[:, None] * _PUBLISHED_GRID + kept).flatten()]
    network.load_state_dict(state, assign=True)
    return network.eval()
